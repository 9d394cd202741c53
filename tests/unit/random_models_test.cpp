// The engines, and a reference evaluator, must agree on random models. For a longer hunt:
//   ENSUE_FIRST_SEED=1000 ENSUE_MODELS=5000 ensue_tests -tc='random models*'
#include "support/random_models.hpp"

#include <doctest/doctest.h>

#include <cstdlib>

#include "resolve/load.hpp"
#include "support/random_phrases.hpp"
#include "support/reference.hpp"

namespace ensue::testing {
namespace {

std::uint64_t from_environment(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoull(text);
}

std::string as_file(const std::vector<std::string>& statements) {
  std::string text;
  for (const std::string& statement : statements) text += statement + '\n';
  return text;
}

Model load_statements(const std::vector<std::string>& statements) {
  Sources sources;
  sources.add("random.ens", as_file(statements));
  return load_ens(sources, "random.ens");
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

  const auto against_events = [&](const Outcome& other) {
    const std::string difference = first_difference(events, other);
    return difference.empty() && other.error != events.error ? events.error + "\n" + other.error
                                                             : difference;
  };
  if (runs_natively(plan)) {
    ++census.native;
    found = against_events(run_on(plan, {.seed = seed, .engine = Engine::native}));
    if (!found.empty()) return "events, native: " + found;
  }

  Dice dice(seed);
  for (int i = static_cast<int>(statements.size()) - 1; i > 0; --i) {
    std::swap(statements[i], statements[dice.between(0, i)]);
  }
  const Model shuffled = load_statements(statements);
  found = against_events(run_on(Plan(shuffled), {.seed = seed, .engine = Engine::events}));
  return found.empty() ? "" : "as written, shuffled: " + found + "\n" + as_file(statements);
}

TEST_CASE("random models run alike on every engine, in any order of statements") {
  const std::uint64_t first = from_environment("ENSUE_FIRST_SEED", 1);
  const std::uint64_t count = from_environment("ENSUE_MODELS", 100);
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
  if (count < 100) return;
  // Agreement on models that do nothing would show nothing.
  CHECK(census.lively >= count / 2);
  CHECK(census.failed >= count / 12);
}

}  // namespace
}  // namespace ensue::testing
