// The shipped models against data that were computed from the papers' equations without Ensue.
#include <doctest/doctest.h>

#include <cmath>
#include <fstream>
#include <sstream>

#include "resolve/load.hpp"
#include "support/outcome.hpp"

namespace ensue::testing {
namespace {

using ColumnAtoms = std::map<std::string, std::string>;

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream stream(line);
  for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
  return cells;
}

void check_against_data(const Outcome& outcome, const std::string& data, const ColumnAtoms& atoms) {
  std::ifstream file(ENSUE_SOURCE_DIR "/tests/papers/" + data);
  std::string line;
  REQUIRE(std::getline(file, line));
  const std::vector<std::string> header = cells_of(line);
  int rows = 0;
  for (; std::getline(file, line); ++rows) {
    const std::vector<std::string> cells = cells_of(line);
    for (std::size_t i = 1; i < header.size(); ++i) {
      const double ours = outcome.number(atoms.at(header[i]), std::stoll(cells[0]));
      REQUIRE_MESSAGE(std::abs(ours - std::stod(cells[i])) <= 1e-9, header[i], " at ", cells[0]);
    }
  }
  CHECK(rows > 60);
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
    check_against_data(outcome, data, atoms);
  }
}

TEST_CASE("the induced-feelings models give the reference data on each engine") {
  const ColumnAtoms atoms{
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
  const std::string folder = "models/induced_feelings/";
  check_paper_model(folder + "hebbian.ens", {}, "lp-hebbian.csv", atoms);
  check_paper_model(folder + "discounting.ens", {}, "lp-discounting.csv", atoms);
  check_paper_model(folder + "memory.ens", {}, "lp-memory.csv", atoms);
  check_paper_model(folder + "memory_printed.ens", {}, "lp-memory-printed.csv", atoms);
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
