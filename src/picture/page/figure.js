// Makes the figure answer to the pointer. The program has drawn it; this only stretches the drawing
// along its time axis, and looks values up in the data that comes with it.

const byId = (id) => document.getElementById(id);
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
/** Without the noise that arithmetic on doubles leaves in the last digits. */
const tidy = (x) => Number(x.toPrecision(14));

const MOST_ZOOM = 1000;
const MOST_TIP_LINES = 8;

function element(name, text, className = "") {
  return Object.assign(document.createElement(name), { textContent: text, className });
}

function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function position({ low, high, from, to }, x) {
  return from + (high > low ? (x / 2 - low / 2) / (high / 2 - low / 2) : 0.5) * (to - from);
}

/** The index of the last time that is not after this one. */
function indexAt(times, time) {
  let [low, high] = [0, times.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle;
  }
  return low;
}

class Figure {
  /** `shown` is the stretch of time to zoom in on, if any. */
  constructor(section, shown) {
    Object.assign(this, JSON.parse(section.querySelector("script").textContent));
    this.svg = section.querySelector("svg");
    this.view = this.time;
    this.marks = new Map([...this.svg.querySelectorAll(".marks")].map((g) => [g, [...g.children]]));
    this.band = this.addOverlay("rect", { height: "100%", fill: "#0072b2", opacity: 0.15 });
    this.cursor = this.addOverlay("rect", { height: "100%", width: 0.7, fill: "#333" });
    this.dot = this.addOverlay("circle", { r: 3.5, stroke: "#fff" });
    this.listen();
    if (shown) this.zoom(shown.low, shown.high);
  }

  get isZoomed() {
    return this.view !== this.time;
  }

  addOverlay(name, attributes) {
    const node = this.svg.appendChild(document.createElementNS(this.svg.namespaceURI, name));
    return setAttributes(node, { ...attributes, class: "overlay", display: "none" });
  }

  listen() {
    const on = (type, handle) => this.svg.addEventListener(type, handle, { passive: false });
    on("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.pressedAt = this.pointOf(event).x;
      this.svg.setPointerCapture(event.pointerId);
    });
    on("pointermove", (event) => this.move(event));
    on("pointerup", (event) => this.release(event));
    on("pointercancel", () => this.endDrag());
    on("pointerleave", () => this.hideReadings());
    on("dblclick", () => this.zoom(-Infinity, Infinity));
    on("wheel", (event) => this.wheel(event));
    byId("whole").onclick = () => this.zoom(-Infinity, Infinity);
  }

  pointOf({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  timeAt(x) {
    const { low, high, from, to } = this.view;
    return low + clamp((x - from) / (to - from), 0, 1) * (high - low);
  }

  isDraggedTo(x) {
    return this.pressedAt !== undefined && Math.abs(x - this.pressedAt) > 4;
  }

  endDrag() {
    this.pressedAt = undefined;
    this.band.setAttribute("display", "none");
  }

  move(event) {
    const point = this.pointOf(event);
    this.showReadings(this.readingsAt(point), event);
    if (!this.isDraggedTo(point.x)) return;
    const ends = [this.pressedAt, point.x].map((x) => clamp(x, this.view.from, this.view.to));
    const width = Math.abs(ends[1] - ends[0]);
    setAttributes(this.band, { x: Math.min(...ends), width, display: "inline" });
  }

  release(event) {
    const point = this.pointOf(event);
    if (this.isDraggedTo(point.x)) {
      const times = [this.timeAt(this.pressedAt), this.timeAt(point.x)];
      this.zoom(Math.min(...times), Math.max(...times));
    } else if (this.pressedAt !== undefined) {
      const [detail] = this.readingsAt(point);
      if (detail) document.dispatchEvent(new CustomEvent("pick", { detail }));
    }
    this.endDrag();
  }

  // A plain wheel is left to scroll the page. A pinch arrives as a wheel with Ctrl.
  wheel(event) {
    const { low, high, from, to } = this.view;
    const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
    if (event.ctrlKey || event.metaKey) {
      const pivot = this.timeAt(this.pointOf(event).x);
      const factor = Math.exp(clamp(event.deltaY, -40, 40) / 100);
      this.zoom(pivot - (pivot - low) * factor, pivot + (high - pivot) * factor);
    } else if (this.isZoomed && (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY))) {
      const shift = (sideways / (to - from)) * (high - low);
      this.zoom(low + shift, high + shift);
    } else {
      return;
    }
    event.preventDefault();
  }

  zoom(from, to) {
    const whole = this.time.high - this.time.low;
    const length = Math.max(to - from, whole / MOST_ZOOM);
    const low = clamp((from + to - length) / 2, this.time.low, this.time.high - length);
    this.view = length < whole ? { ...this.time, low, high: low + length } : this.time;
    const stretch = whole / (this.view.high - this.view.low);
    const shift = position(this.view, this.time.low) - this.time.from * stretch;
    for (const path of this.svg.querySelectorAll(".timed")) {
      path.setAttribute("transform", `matrix(${stretch} 0 0 1 ${shift} 0)`);
    }
    for (const node of this.svg.querySelectorAll(".placed")) this.place(node);
    this.renewMarks();
    this.hideReadings();
    byId("whole").hidden = !this.isZoomed;
  }

  /** Zooms in on a time, and scrolls to the figure. */
  reveal(time) {
    const reach = Math.max((this.time.high - this.time.low) / 20, 10 * this.runs[0].step);
    this.zoom(time - reach, time + reach);
    this.svg.parentNode.scrollIntoView({ block: "start" });
    scrollBy(0, -document.querySelector("header").offsetHeight);
  }

  place(node) {
    const { at, from, to, needs } = node.dataset;
    const { low, high } = this.view;
    if (at !== undefined) {
      const transform = `translate(${position(this.view, at)})`;
      setAttributes(node, { transform, display: low <= at && at <= high ? "inline" : "none" });
      return;
    }
    const [left, right] = [from, to].map((time) => position(this.view, clamp(time, low, high)));
    const display = right - left >= needs ? "inline" : "none";
    setAttributes(node, { x: (left + right) / 2, display });
  }

  roundTimes() {
    const { low, high } = this.view;
    const least = (high - low) / (Math.max(-low, high) < 1e6 ? 12 : 7);
    const power = 10 ** Math.floor(Math.log10(least));
    const stride = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    const first = Math.ceil(low / stride);
    const length = Math.floor(high / stride) - first + 1;
    return Array.from({ length }, (_, i) => tidy((first + i) * stride));
  }

  renewMarks() {
    const times = this.roundTimes();
    for (const [group, drawn] of this.marks) {
      const y = drawn[0].transform.baseVal[0].matrix.f;
      const markAt = (time) => {
        const mark = drawn[0].cloneNode(true);
        mark.querySelector("text")?.replaceChildren(time);
        return setAttributes(mark, { transform: `translate(${position(this.view, time)} ${y})` });
      };
      group.replaceChildren(...(this.isZoomed ? times.map(markAt) : drawn));
    }
  }

  /** What a series holds at a time. Where it was thinned, the nearest time that was kept stands in. */
  read(series, pointed) {
    const run = this.runs[series.run];
    if (pointed < run.start || pointed > run.end) return undefined;
    const { times, values } = series;
    let index = indexAt(times, pointed);
    let time = times[index];
    if (!(times[index + 1] - time < series.blur)) {
      const steps = Math.floor((Math.min(pointed, run.end - run.step / 1e6) - run.start) / run.step);
      time = Math.max(time, tidy(run.start + steps * run.step));
    } else if (series.isCurve && times[index + 1] - pointed < pointed - time) {
      time = times[++index];
    }
    const value = values[index];
    const { from, to } = series.height;
    const y = series.isCurve && value !== null ? position(series.height, value) : (from + to) / 2;
    const text = value === null ? "unknown" : series.isCurve ? `${value}` : series.names[value];
    return { series, run, time, y, text };
  }

  /** Of the row or panel under a point, the nearest first. */
  readingsAt({ x, y }) {
    if (x < this.view.from - 2 || x > this.view.to + 2) return [];
    const isUnder = ({ height, isCurve }) => {
      const margin = isCurve ? 6 : 0;
      return height.to - margin <= y && y < height.from + margin;
    };
    return this.series
      .filter(isUnder)
      .flatMap((series) => this.read(series, this.timeAt(x)) ?? [])
      .sort((a, b) => Math.abs(a.y - y) - Math.abs(b.y - y));
  }

  showReadings(readings, { clientX, clientY }) {
    if (readings.length === 0) return this.hideReadings();
    const [nearest] = readings;
    const x = clamp(position(this.view, nearest.time), this.view.from, this.view.to);
    setAttributes(this.cursor, { x: x - 0.35, display: "inline" });
    setAttributes(this.dot, { cx: x, cy: nearest.y, fill: nearest.series.colour, display: "inline" });
    const lineOf = (reading) => {
      const { series, run, time, text } = reading;
      const where = this.runs.length > 1 ? ` in ${run.name}` : "";
      const when = time === nearest.time ? "" : ` at ${time}`;
      const line = element("div", `${series.atom} = ${text}${when}${where}`);
      line.classList.toggle("nearest", reading === nearest);
      line.style.borderColor = series.colour;
      return line;
    };
    const listed = readings.length > MOST_TIP_LINES ? [nearest] : readings;
    const tip = byId("tip");
    tip.replaceChildren(`time ${nearest.time}`, ...listed.toSorted((a, b) => a.y - b.y).map(lineOf));
    tip.hidden = false;
    tip.style.left = "0";
    const fitsRight = clientX + tip.offsetWidth + 40 < innerWidth;
    tip.style.left = `${fitsRight ? clientX + 16 : Math.max(clientX - tip.offsetWidth - 16, 0)}px`;
    tip.style.top = `${Math.min(clientY + 12, innerHeight - tip.offsetHeight - 4)}px`;
  }

  hideReadings() {
    byId("tip").hidden = true;
    for (const node of [this.cursor, this.dot]) node.setAttribute("display", "none");
  }
}

let figure;

/** Takes up the figure that the page now holds, keeping the zoom of the one before. */
function adoptFigure() {
  const section = byId("figure");
  const shown = figure?.isZoomed ? figure.view : undefined;
  figure = section.querySelector("script") ? new Figure(section, shown) : undefined;
}

adoptFigure();

document.addEventListener("click", ({ target }) => {
  if (target.matches("button[data-time]")) figure?.reveal(Number(target.dataset.time));
});
