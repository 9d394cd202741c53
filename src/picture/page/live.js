
// The live page. It follows figure.js in one module. The page holds all that the user has chosen and
// sends it with each request, so several pages can look at one model, each with its own sliders.

const POLL_MS = 200;
/** A run that has taken this long is slow: it can be cancelled, and a newer one does not wait. */
const PATIENCE_MS = 250;

const pageId = Math.random().toString(36).slice(2);
/** By name: the slider's value, and the file's. An edit of that value in the file wins. */
const moved = new Map();
/** By section, as the server last sent it. */
const received = new Map();
let serial = 0;
let running;
let isOutdated = false;
let stamp;
let question;

function parametersFor(fields) {
  const body = new URLSearchParams({ page: pageId, serial: ++serial, ...fields });
  for (const [name, { value, written }] of moved) {
    body.set(`set ${name}`, value);
    body.set(`written ${name}`, written);
  }
  return body;
}

/** The answer's text; undefined if the request was cancelled or the server is gone. */
async function post(path, fields = {}) {
  try {
    const response = await fetch(path, { method: "POST", body: parametersFor(fields) });
    return response.status === 200 ? await response.text() : undefined;
  } catch {
    return undefined;
  }
}

function showStatus(text, { canCancel = false, canRepeat = false } = {}) {
  byId("status").textContent = text;
  byId("progress").hidden = byId("cancel").hidden = !canCancel;
  byId("again").hidden = !canRepeat;
}

// Sliders that are still the same stay in the page, or one would be torn from under the pointer.
function updateParameters(section, fresh) {
  const slidersOf = (parent) => [...parent.querySelectorAll(".slider")];
  const keyOf = (row) => {
    const { min, max } = row.querySelector("input");
    return [row.dataset.written, min, max, row.querySelector("span").textContent];
  };
  const [rows, freshRows] = [slidersOf(section), slidersOf(fresh)];
  if (rows.length === 0 || JSON.stringify(rows.map(keyOf)) !== JSON.stringify(freshRows.map(keyOf))) {
    section.replaceChildren(...fresh.childNodes);
    const kept = slidersOf(section).filter((row) => row.matches(".moved"));
    for (const name of moved.keys()) {
      if (!kept.some((row) => row.dataset.name === name)) moved.delete(name);
    }
    return;
  }
  rows.forEach((row, i) => {
    if (!moved.has(row.dataset.name)) showValue(row, freshRows[i].querySelector("input").value);
  });
  for (const row of section.querySelectorAll(".row:not(.slider)")) row.remove();
  section.append(...fresh.querySelectorAll(".row:not(.slider)"));
}

// After an error, what could not be made again stays, faded.
function updateSections(html) {
  const fresh = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  const hasFailed = fresh.querySelector("#messages .error") !== null;
  for (const next of fresh.querySelectorAll("section")) {
    const section = byId(next.id);
    const isMissing = hasFailed && !next.hasChildNodes();
    section.classList.toggle("stale", isMissing && next.id !== "parameters");
    if (isMissing) continue;
    if (next.id === "parameters") {
      updateParameters(section, next);
    } else if (next.id === "figure") {
      section.replaceChildren(...next.childNodes);
      adoptFigure();
    } else if (received.get(next.id) !== next.innerHTML) {
      received.set(next.id, next.innerHTML);
      section.replaceChildren(...next.childNodes);
    }
  }
  return !hasFailed;
}

async function run() {
  if (running && performance.now() - running.since < PATIENCE_MS) {
    isOutdated = true;
    return;
  }
  isOutdated = false;
  const own = (running = { since: performance.now() });
  const html = await post("run");
  if (running !== own) return;
  running = undefined;
  if (html === undefined) {
    byId("figure").classList.add("stale");
    showStatus("Cancelled", { canRepeat: true });
  } else if (updateSections(html)) {
    showStatus(`Ran in ${Math.round(performance.now() - own.since)} ms`);
    if (question && !isOutdated) ask(question);
  } else {
    showStatus("The model has an error", { canRepeat: true });
  }
  if (isOutdated) run();
}

async function poll() {
  const text = await post("status");
  if (text === undefined) {
    stamp = undefined;
    showStatus("Not connected: is ensue view still running?");
  } else {
    const status = JSON.parse(text);
    if (status.stamp !== stamp || isOutdated) run();
    stamp = status.stamp;
    if (running && performance.now() - running.since > PATIENCE_MS) {
      showStatus("Running", { canCancel: true });
      byId("progress").value = status.progress;
    }
  }
  setTimeout(poll, POLL_MS);
}

async function ask(asked) {
  const own = (question = { ...asked });
  const panel = byId("why");
  const body = panel.querySelector("div");
  panel.querySelector("h2").textContent = `Why ${own.what}${own.at === "" ? "" : ` at ${own.at}`}`;
  panel.hidden = false;
  const waiting = setTimeout(() => {
    if (question === own) body.replaceChildren("Working it out. Close this to cancel.");
  }, PATIENCE_MS);
  const html = await post("why", own);
  clearTimeout(waiting);
  if (question === own) body.innerHTML = html ?? "There was no answer.";
}

function closeWhy() {
  question = undefined;
  byId("why").hidden = true;
  post("cancel", { job: "why" });
}

function showValue(row, value, except) {
  for (const input of row.querySelectorAll("input")) {
    if (input !== except) input.value = value;
  }
}

// A thousand stops are all that a hand can tell apart, and they make for numbers that can be quoted.
function sliderValue({ min, max, value }) {
  const stride = 10 ** Math.floor(Math.log10((max - min) / 1000));
  return clamp(tidy(Math.round(value / stride) * stride), min, max);
}

byId("parameters").addEventListener("input", ({ target }) => {
  if (target.value === "" || !target.checkValidity()) return;
  const row = target.closest(".slider");
  const value = target.type === "range" ? sliderValue(target) : target.valueAsNumber;
  showValue(row, value, target);
  row.classList.add("moved");
  moved.set(row.dataset.name, { value, written: row.dataset.written });
  run();
});

byId("parameters").addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  const row = target.closest(".slider");
  row.classList.remove("moved");
  moved.delete(row.dataset.name);
  run();
});

byId("verdicts").addEventListener("click", ({ target }) => {
  if (target.dataset.why !== undefined) ask({ what: target.dataset.why, at: "", run: "" });
});
byId("why").addEventListener("click", ({ target }) => {
  const { ask: what, at } = target.dataset;
  if (what !== undefined) ask({ what, at, run: question.run });
});
document.addEventListener("pick", ({ detail: { series, run: { name }, time } }) => {
  ask({ what: series.atom, at: time, run: name });
});
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") closeWhy();
});
byId("why").querySelector("button").onclick = closeWhy;
byId("again").onclick = run;
byId("cancel").onclick = () => {
  isOutdated = false;
  post("cancel", { job: "run" });
};
addEventListener("pagehide", () => {
  for (const job of ["run", "why"]) navigator.sendBeacon("cancel", parametersFor({ job }));
});

poll();
