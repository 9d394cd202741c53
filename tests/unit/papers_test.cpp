// The shipped models against data that were computed from the papers' equations without Ensue.
#include <doctest/doctest.h>

#include <cmath>

#include "legacy/lt/run.hpp"
#include "resolve/load.hpp"
#include "support/leadsto.hpp"
#include "support/outcome.hpp"

namespace ensue::testing {
namespace {

using ColumnAtoms = std::map<std::string, std::string>;

const ColumnAtoms feeling_columns{
    {"world", "world_state(w)"},
    {"sensor", "sensor_state(w)"},
    {"srs_w", "srs(w)"},
    {"preparation", "preparation(b)"},
    {"srs_b", "srs(b)"},
    {"feeling", "feeling(b)"},
    {"omega1", "has_connection_strength(srs(w),preparation(b))"},
    {"X", "memory_traces_including(srs(w))"},
    {"Y", "memory_traces_including_both(srs(w),preparation(b))"},
};

void check_against_data(const std::string& data, const ColumnAtoms& atoms,
                        const std::function<double(const std::string&, Tick)>& ours) {
  const Lines rows = split(contents_of(ENSUE_SOURCE_DIR "/tests/papers/" + data), '\n');
  REQUIRE(rows.size() > 61);
  const Lines header = split(rows.front(), ',');
  for (const std::string& row : std::span(rows).subspan(1)) {
    const Lines cells = split(row, ',');
    for (std::size_t i = 1; i < header.size(); ++i) {
      const double error = ours(atoms.at(header[i]), std::stoll(cells[0])) - std::stod(cells[i]);
      REQUIRE_MESSAGE(std::abs(error) <= 1e-9, header[i], " at ", cells[0]);
    }
  }
}

void check_paper_model(const std::string& path, const Overrides& overrides, const std::string& data,
                       const ColumnAtoms& atoms) {
  Sources sources;
  const Model model = load_ens(sources, ENSUE_SOURCE_DIR "/" + path, overrides);
  CHECK(model.warnings.empty());
  const Plan plan(model);
  for (const Engine engine : {Engine::events, Engine::native}) {
    INFO(data, engine == Engine::native ? ", natively" : ", by events");
    const Outcome outcome = run_on(plan, {.engine = engine});
    REQUIRE(outcome.error == "");
    check_against_data(data, atoms,
                       [&](const auto& atom, Tick at) { return outcome.number(atom, at); });
  }
}

TEST_CASE("the induced-feelings models give the reference data on each engine") {
  const std::string folder = "models/induced_feelings/";
  check_paper_model(folder + "hebbian.ens", {}, "lp-hebbian.csv", feeling_columns);
  check_paper_model(folder + "discounting.ens", {}, "lp-discounting.csv", feeling_columns);
  check_paper_model(folder + "memory.ens", {}, "lp-memory.csv", feeling_columns);
  check_paper_model(folder + "memory_printed.ens", {}, "lp-memory-printed.csv", feeling_columns);
}

// By atom without its value: the value at each whole time.
std::map<std::string, std::vector<double>> curves_of(const legacy::History& trace) {
  std::map<std::string, std::vector<double>> curves;
  const Terms& terms = trace.terms();
  for (const legacy::History::Atom& atom : trace.atoms()) {
    const Values parts = terms.arguments(atom.term);
    auto& curve = curves[terms.text(terms.functor(atom.term), parts.first(parts.size() - 1))];
    curve.resize(trace.clock.end, NAN);
    trace.for_each_range(atom, [&](const legacy::History::Range& range) {
      std::fill(curve.begin() + range.from, curve.begin() + range.to, parts.back().as_real());
    });
  }
  return curves;
}

TEST_CASE("the induced-feelings paper's own files give the reference data") {
  const auto files = leadsto_files("paper");
  REQUIRE(files.size() == 3);
  for (const std::filesystem::path& path : files) {
    CAPTURE(path.filename().string());
    Sources sources;
    const legacy::Leadsto file = legacy::load_lt(sources, path);
    const auto curves = curves_of(legacy::run_all(file, {}).traces.front());
    check_against_data(path.stem().string() + ".csv", feeling_columns,
                       [&](const auto& atom, Tick at) { return curves.at(atom).at(at); });
  }
}

TEST_CASE("the valence equations give the reference data under each reading, on each engine") {
  ColumnAtoms atoms{{"loss", "Loss"}, {"A", "A"}, {"beta_eff", "beta_eff"}};
  for (const std::string name : {"UV", "a", "e", "EMA", "recovery", "EMS"}) {
    for (const char perceptron : {'p', 'q', 'r', 'n'}) {
      atoms[name + '_' + perceptron] = name + '(' + perceptron + ')';
    }
  }
  for (const std::string reading : {"printed", "lossy", "leaky"}) {
    check_paper_model("tests/papers/valence.ens", {.parameters = {{"reading", reading}}},
                      "valence-" + reading + ".csv", atoms);
  }
}

}  // namespace
}  // namespace ensue::testing
