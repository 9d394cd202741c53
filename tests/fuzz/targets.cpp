#include "fuzz/targets.hpp"

#include <algorithm>
#include <functional>

#include "base/render.hpp"
#include "inquiry/inquiry.hpp"
#include "legacy/convert/convert.hpp"
#include "legacy/fm/fm.hpp"
#include "legacy/lt/run.hpp"
#include "report/csv.hpp"
#include "report/verdicts.hpp"
#include "resolve/load.hpp"
#include "table/term_text.hpp"
#include "trace/recorder.hpp"

namespace ensue::fuzz {
namespace {

const char* const reader_of_traces = R"(
  sort Person = {ann, bob}
  param gain = 1
  state heating
  state alarm open
  state level(Person): real
  state at(Person): {home, shop} persistent
  define is_high = level(ann) > gain
  property p: always (heating => eventually[0, 2] is_high | alarm)
  measure m = count(T for T in time & at(bob, shop) @ T))";

const char* const small_trace = R"(
  atom_trace(heating, heating, [range(6, 12, false), range(2, 6, true), range(0, 2, false)]).
  atom_trace(level(ann, 3), level(ann, 3), [range(0, 5, true)]).
  times(0, 12, 12).)";

// A model may run for as long as it likes, so that would be no fault.
void stop(double /*share*/) { throw Error({}, "long enough"); }
const RunOptions briefly{.engine = Engine::events, .progress = stop};

bool is_small(const Model& model) {
  const auto is_large = [&](const Variable& variable) {
    return model.sorts[variable.sort].size > 50;
  };
  return std::ranges::none_of(model.variables, is_large) &&
         (model.end.real() - model.start.real()) / model.step.real() < 500;
}

void attempt(const Sources& sources, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    render(sources, error.diagnostics());
  }
}

void show(const Sources& sources, const Model& model, const Results& results) {
  results_text(sources, model, results, false);
  render(sources, errors_in(results));
}

void run_and_check(Sources& sources, const std::string& path, const std::string& text) {
  sources.add(path, text);
  attempt(sources, [&] {
    const Model model = load_ens(sources, path);
    render(sources, model.warnings);
    if (!is_small(model)) return;
    StringOutput output;
    CsvWriter writer(output);
    Recorder recorder({}, {&writer});
    Observer& observer = recorder.observe({Selection(Plan(model), {}, {}, 50)});
    show(sources, model, check_model(sources, path, model, {}, briefly, &observer));
    recorder.finish();
  });
}

// Loading it for each input would take longer than the input does. It must be the first source.
Model reader_in(Sources& sources) {
  sources.add("reader.ens", reader_of_traces);
  static const Model model = load_ens(sources, "reader.ens");
  return model;
}

void check_trace(Sources& sources, const std::string& path, const std::string& text) {
  const Model model = reader_in(sources);
  sources.add(path, text);
  attempt(sources, [&] {
    Runs runs(sources, "reader.ens", model, {}, briefly);
    runs.replace({}, path);
    runs.trace(none);
    show(sources, model, check(model, runs.evidence()));
  });
}

void check_fm(Sources& sources, const std::string& text) {
  sources.add("input.fm", text);
  sources.add("small.tr", small_trace);
  attempt(sources, [&] {
    legacy::FmCheck fm(sources, "input.fm", {{"", "small.tr"}});
    render(sources, fm.errors());
    Evidence evidence = fm.evidence();
    evidence.progress = stop;
    show(sources, fm.model(), check(fm.model(), evidence));
  });
}

void run_lt(Sources& sources, const std::string& text) {
  sources.add("input.lt", text);
  attempt(sources, [&] {
    const legacy::Leadsto file = legacy::load_lt(sources, "input.lt");
    if (file.runs.size() > 4 || !is_small(file.runs[0].model)) return;
    write_tr(run_all(file, briefly), [](std::string_view /*piece*/) {});
    convert_to_ens(sources, file);
  });
}

bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

}  // namespace

void ens(Sources& sources, const std::string& text) {
  // It may name files, but none outside the working folder.
  if (has(text, "\"/") || has(text, "`/") || has(text, "../")) return;
  run_and_check(sources, "input.ens", text);
}

void prolog(Sources& sources, const std::string& text) {
  if (has(text, "denotes")) {
    check_fm(sources, text);
  } else if (has(text, "atom_trace")) {
    check_trace(sources, "input.tr", text);
  } else {
    run_lt(sources, text);
  }
}

void table(Sources& sources, const std::string& text) {
  const bool is_json = text.starts_with('{');
  check_trace(sources, is_json ? "input.json" : "input.csv", text);
  if (is_json) return;
  run_and_check(sources, "data.ens", R"(
    time from 0 to 3
    state weight(term, integer): real
    load weight from "input.csv")");
  run_and_check(sources, "edges.ens", R"(
    time from 0 to 3
    state edge(0..9, {a, b, 7, "07"})
    load edge from "input.csv")");
  run_and_check(sources, "sort.ens", R"(sort Person from "input.csv")");
}

void word(Sources& sources, const std::string& text) {
  const Model model = reader_in(sources);
  sources.add("gain.ens", "param gain = 1");
  attempt(sources, [&] { Selection(Plan(model), {parse_pattern(model, text)}); });
  attempt(sources, [&] { model.terms.text(term_from_text(text, model.terms)); });
  attempt(sources, [&] { load_ens(sources, "gain.ens", {{{"gain", text}}, text}); });
}

}  // namespace ensue::fuzz
