// Seeded random properties on random traces, against an evaluator that tries every time and every
// binding. ENSUE_PROPERTIES sets how many seeds are tried, and ENSUE_FIRST_SEED the first.
#include <doctest/doctest.h>

#include <cstdlib>

#include "check/monitor.hpp"
#include "resolve/load.hpp"
#include "support/brute_force.hpp"
#include "support/random_claims.hpp"

namespace ensue::testing {
namespace {

void for_each_claim_seed(int usual, const std::function<void(std::uint64_t)>& test) {
  const auto setting = [](const char* name, int otherwise) {
    const char* text = std::getenv(name);
    return text == nullptr ? otherwise : std::stoi(text);
  };
  const int first = setting("ENSUE_FIRST_SEED", 1);
  for (int seed = first; seed < first + setting("ENSUE_PROPERTIES", usual); ++seed) test(seed);
}

Model model_with(const std::string& claim) {
  Sources sources;
  sources.add("claim.ens", RandomClaims::declarations + claim);
  return load_ens(sources, "claim.ens");
}

Results check_on(const Model& model, const Trace& trace) {
  return check(model, {[only = &trace](std::uint32_t) -> const Trace& { return *only; }});
}

// Plays a stored trace to an observer, a tick at a time.
void replay(const Trace& trace, Observer& observer) {
  const Model& model = trace.model();
  observer.begin(trace.clock);
  for (Tick tick = trace.clock.start; tick < trace.clock.end; ++tick) {
    for (StateId state = 0; state < model.states.size(); ++state) {
      if (!observer.follows(state)) continue;
      for (const Column* column : trace.columns_of(state)) {
        const Values stored = model.terms.arguments(column->atom());
        observer.set(observer.column(state, std::vector(stored.begin(), stored.end())),
                     column->value(column->find(tick)));
      }
    }
    observer.hold(tick, tick + 1);
  }
  observer.finish();
}

TEST_CASE("random properties get the verdict that brute force gives") {
  std::array<int, 4> seen{};
  for_each_claim_seed(1500, [&](std::uint64_t seed) {
    RandomClaims random(seed);
    const std::string claim = random.property();
    INFO("seed ", seed, ": ", claim);
    const Model model = model_with(claim);
    for (int i = 0; i < 4; ++i) {
      const Trace trace = random.trace(model, 1 + random.below(i == 0 ? 24 : 9));
      const Finding finding = check_on(model, trace).findings.at(0);
      REQUIRE(name_of(finding.verdict) == name_of(BruteForce(trace).verdict(model.properties[0])));
      REQUIRE(finding.time.has_value() == (finding.verdict != Verdict::holds));
      ++seen[static_cast<std::size_t>(finding.verdict)];
    }
  });
  CHECK(std::min({seen[0], seen[1], seen[2]}) > 0);
}

TEST_CASE("random bounded properties keep a definite verdict when the run goes on") {
  for_each_claim_seed(400, [](std::uint64_t seed) {
    RandomClaims random(seed);
    const std::string claim = random.bounded_property();
    INFO("seed ", seed, ": ", claim);
    const Model model = model_with(claim);
    Trace trace = random.trace(model, 30);
    Verdict so_far = Verdict::undecided;
    for (trace.clock.end = 1; trace.clock.end <= 30; ++trace.clock.end) {
      const Verdict verdict = check_on(model, trace).findings.at(0).verdict;
      if (so_far != Verdict::undecided) REQUIRE(name_of(verdict) == name_of(so_far));
      so_far = verdict;
    }
    CHECK(so_far != Verdict::undecided);
  });
}

TEST_CASE("random invariants and measures come out the same while a run goes") {
  for_each_claim_seed(200, [](std::uint64_t seed) {
    RandomClaims random(seed);
    const std::string claims = random.streamed_claims();
    INFO("seed ", seed, ": ", claims);
    const Model model = model_with(claims);
    const Trace trace = random.trace(model, 1 + random.below(40));
    Monitor monitor(model, 1);
    replay(trace, monitor.observer());
    const Results streamed = monitor.results({});
    const Results stored = check_on(model, trace);
    for (std::size_t i = 0; i < stored.findings.size(); ++i) {
      REQUIRE(name_of(streamed.findings[i].verdict) == name_of(stored.findings[i].verdict));
      REQUIRE(streamed.findings[i].is_vacuous == stored.findings[i].is_vacuous);
      REQUIRE(streamed.findings[i].time == stored.findings[i].time);
    }
    for (std::size_t i = 0; i < stored.measurements.size(); ++i) {
      REQUIRE(streamed.measurements[i].value == stored.measurements[i].value);
    }
  });
}

}  // namespace
}  // namespace ensue::testing
