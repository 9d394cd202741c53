// The engines, and a reference evaluator, must agree on random models. For a longer hunt:
//   ENSUE_FIRST_SEED=1000 ENSUE_MODELS=5000 ENSUE_NETWORKS=100 ensue_tests -tc='random *'
#include "support/random_models.hpp"

#include <doctest/doctest.h>

#include "engine/native/lower/blueprint.hpp"
#include "resolve/load.hpp"
#include "support/random_phrases.hpp"
#include "support/reference.hpp"

namespace ensue::testing {
namespace {

Model load_statements(const std::vector<std::string>& statements, const Overrides& overrides = {}) {
  Sources sources;
  sources.add("random.ens", as_file(statements));
  return load_ens(sources, "random.ens", overrides);
}

struct Census {
  std::uint64_t lively = 0;
  std::uint64_t failed = 0;
  std::uint64_t native = 0;
};

bool is_lively(const Outcome& outcome) {
  std::size_t changes = 0;
  for (const auto& [atom, course] : outcome.atoms) {
    if (course.changes.size() > 1) changes += course.changes.size();
  }
  return outcome.error.empty() && changes >= 10;
}

// Engines word their errors alike too.
std::string difference_or_error(const Outcome& a, const Outcome& b) {
  const std::string difference = first_difference(a, b);
  return difference.empty() && a.error != b.error ? a.error + "\n" + b.error : difference;
}

// Empty if all agree.
std::string disagreement(std::vector<std::string> statements, std::uint64_t seed, Census& census) {
  const Model model = load_statements(statements);
  const Plan plan(model);
  const Outcome events = run_on(plan, {.seed = seed, .engine = Engine::events});
  census.lively += is_lively(events) ? 1 : 0;
  census.failed += events.error.empty() ? 0 : 1;

  const Outcome reference = run_reference(plan, seed);
  std::string found = first_difference(reference, events);
  if (!found.empty()) return "reference, events: " + found;
  const char* kind = events.error.find("conflict:") == std::string::npos ? "failure" : "conflict";
  if (!events.error.empty() && reference.error.find(kind) == std::string::npos) {
    return "the reference finds a " + reference.error + ", and events say: " + events.error;
  }

  const Sight sight = seed % 2 == 0 ? Sight::last_step : Sight::every_other_state;
  const Outcome glimpse = run_on(plan, {.seed = seed, .engine = Engine::events}, sight);
  if (glimpse.error != events.error) return "with less recorded: " + glimpse.error;
  if (runs_natively(plan)) {
    ++census.native;
    const RunOptions natively{.seed = seed, .engine = Engine::native};
    found = difference_or_error(events, run_on(plan, natively));
    if (!found.empty()) return "events, native: " + found;
    found = difference_or_error(glimpse, run_on(plan, natively, sight));
    if (!found.empty()) return "events, native, with less recorded: " + found;
  }

  Dice dice(seed);
  for (int i = static_cast<int>(statements.size()) - 1; i > 0; --i) {
    std::swap(statements[i], statements[dice.between(0, i)]);
  }
  const Model shuffled = load_statements(statements);
  found =
      difference_or_error(events, run_on(Plan(shuffled), {.seed = seed, .engine = Engine::events}));
  return found.empty() ? "" : "as written, shuffled: " + found + "\n" + as_file(statements);
}

TEST_CASE("random models run alike on every engine, in any order of statements") {
  const auto [first, count] = seeds_to_try("ENSUE_MODELS", 60);
  Census census;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const std::vector<std::string> statements = random_model(seed);
    INFO("seed ", seed, ", for the model and its run:\n", as_file(statements));
    std::string found;
    CHECK_NOTHROW(found = disagreement(statements, seed, census));
    CHECK_MESSAGE(found.empty(), found);
  }
  MESSAGE(count, " models: ", census.lively, " lively to the end, ", census.failed,
          " stopped by an error, ", census.native, " run natively");
  if (count < 60) return;
  // Agreement on models that do nothing would show nothing.
  CHECK(census.lively >= count / 2);
  CHECK(census.failed >= count / 12);
}

TEST_CASE("a small group with ties between all pairs becomes loops, and not pages of code") {
  for (const char* size : {"12", "16", "30"}) {
    const Model model = load_statements(
        {"time from 0 to 20", "param size = 2", "sort Agent = 1..size",
         "state mood(Agent): real default 0.25", "state tie(Agent, Agent)",
         "rule: mood(I, V) -> mood(I, V / 2 + uniform(0, 1) + sum(uniform(0, 0.1) for tie(I, _J)))",
         "rule: I in Agent & J in Agent & mood(I) > mood(J) -> tie(I, J)"},
        {.parameters = {{"size", size}}});
    const Plan plan(model);
    World world(plan, 0);
    CHECK(native::lower_model(world, prepare(world), nullptr).kernel.weight < 4'000);
    const Outcome events = run_on(plan, {.engine = Engine::events});
    CHECK(is_lively(events));
    CHECK(difference_or_error(events, run_on(plan, {.engine = Engine::native})).empty());
  }
}

// Too large for the reference evaluator, but sums span blocks and threads have work to share.
TEST_CASE("random networks run alike on every engine, on any number of threads") {
  const auto [first, count] = seeds_to_try("ENSUE_NETWORKS", 2);
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const std::vector<std::string> statements = random_network(seed);
    const std::string cells = std::to_string(8'190 + (seed % 13));
    INFO("seed ", seed, ", with cells = ", cells, ":\n", as_file(statements));
    const Model model = load_statements(statements, {.parameters = {{"cells", cells}}});
    const Plan plan(model);
    if (!runs_natively(plan)) continue;
    const Outcome events = run_on(plan, {.seed = seed, .engine = Engine::events}, Sight::last_step);
    for (const unsigned threads : {1U, 3U}) {
      const RunOptions natively{.seed = seed, .engine = Engine::native, .threads = threads};
      const std::string found =
          difference_or_error(events, run_on(plan, natively, Sight::last_step));
      CHECK_MESSAGE(found.empty(), "events, native on ", threads, " threads: ", found);
    }
  }
}

}  // namespace
}  // namespace ensue::testing
