// Runs that share their machine code must give what each gives alone. For a longer hunt:
//   ENSUE_FIRST_SEED=1000 ENSUE_MODELS=2000 ensue_tests -tc='random models in lanes*'
#include "experiment/runner.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "model/functions.hpp"
#include "resolve/load.hpp"
#include "support/random_models.hpp"
#include "support/random_phrases.hpp"

namespace ensue::testing {
namespace {

experiment::Study study_of_text(const std::string& text, std::vector<std::string> varied) {
  experiment::Study study{.path = "lanes.ens", .engine = Engine::native, .runs = 100};
  study.sources.add(study.path, text);
  study.varied = std::move(varied);
  const Model model = load_ens(study.sources, study.path);
  for (const Measure& measure : model.measures) study.measures.push_back(measure.name);
  for (const Property& property : model.properties) study.properties.push_back(property.name);
  return study;
}

std::string outcomes_text(const experiment::Outcomes& outcomes) {
  std::string text;
  for (const Value value : outcomes.values) {
    const bool has_text = value.is_number() || value.is(Kind::term);
    text += has_text ? outcomes.words.text(canonical(value)) : value.is_true() ? "true" : "-";
    text += value.is_false() ? "false " : " ";
  }
  for (const Verdict verdict : outcomes.verdicts) text += fmt::format("{} ", name_of(verdict));
  for (const auto& [run, message] : outcomes.failures)
    text += fmt::format("\n{}: {}", run, message);
  return text;
}

// Returns how many of the runs were made together.
std::uint64_t check_like_alone(experiment::Study study, const experiment::Batch& batch) {
  experiment::Runner runner(study, 1);
  const std::string together = outcomes_text(runner.run(batch));
  study.engine = Engine::events;
  CHECK(together == outcomes_text(experiment::Runner(study, 1).run(batch)));
  experiment::Outcomes loaded_anew;
  loaded_anew.reset(study, batch.size());
  for (std::size_t run = 0; run < batch.size(); ++run) run_alone(study, batch, run, 1, loaded_anew);
  CHECK(together == outcomes_text(loaded_anew));
  return batch.size() - runner.made_alone();
}

experiment::Batch batch_of(const std::vector<Value>& values) {
  experiment::Batch batch{values, {}};
  for (std::size_t run = 0; run < values.size(); ++run) batch.seeds.push_back(run / 2);
  return batch;
}

TEST_CASE("random models in lanes give what they give alone") {
  const auto [first, count] = seeds_to_try("ENSUE_MODELS", 30);
  std::uint64_t together = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    std::string text = as_file(random_model(seed));
    Sources sources;
    sources.add("lanes.ens", text);
    const Model model = load_ens(sources, "lanes.ens");
    if (!runs_natively(Plan(model))) continue;
    Dice dice(seed);
    std::vector<std::string> atoms;
    for (const State& state : model.states) {
      const std::size_t size = model.sorts.count(state.arguments);
      if (state.role == State::Role::memory || size == 0 || dice.percent(60)) continue;
      const auto place = static_cast<std::size_t>(dice.between(0, static_cast<int>(size) - 1));
      atoms.push_back(model.terms.text(state.name, model.sorts.tuple(state.arguments, place)));
      if (state.type == Type::term || dice.percent(50)) continue;
      const std::string_view form =
          state.type == Type::truth
              ? dice.one_of({"measure m{} = duration({})", "measure m{} = first_time({})",
                             "property p{}: eventually {}", "property p{}: always not {}"})
              : dice.one_of({"measure m{} = highest({})", "measure m{} = 1 / lowest({})",
                             "measure m{} = average({})", "measure m{} = final({})",
                             "property p{}: always {} < 1 + rate"});
      text += fmt::format(fmt::runtime(form), atoms.size(), atoms.back()) + '\n';
      if (seed % 3 != 0) continue;
      text += fmt::format("property history{0}: always ({1}{2} => eventually[1, 2] {1}{2})\n",
                          atoms.size(), atoms.back(), state.type == Type::truth ? "" : " > rate");
    }
    INFO("seed ", seed, ":\n", text);
    experiment::Study study = study_of_text(text, {"rate"});
    study.atoms = atoms;
    if (seed % 2 == 0) study.times = {Time(-1), Time(0), Time(5, 2), Time(3), Time(7), Time(900)};
    std::vector<Value> rates{Value::integer(0), Value::integer(1), Value::real(1e300)};
    while (rates.size() < 11) rates.push_back(Value::real(dice.between(1, 99) / 100.0));
    together += check_like_alone(std::move(study), batch_of(rates));
  }
  MESSAGE(together, " runs were made together");
  CHECK(together >= count);
}

TEST_CASE("runs are sorted into families by whatever shapes the model") {
  const std::string text = R"(
    param gain = 0.5 within [0, 1]
    param count = 2
    param length = 3
    param size = 2
    sort Cell = 1..size
    time from 0 to 20
    state on
    state level(Cell): real default 1
    input from 0 to length every 7: on
    rule: level(C, V) -> level(C, V * gain + C / count + (if on then count else 0))
    measure total = final(sum(level(C) for C in Cell))
    property small: always level(1) < 5
  )";
  const auto whole = [](std::vector<int> numbers) {
    std::vector<Value> values(numbers.size());
    std::ranges::transform(numbers, values.begin(), Value::integer);
    return values;
  };
  const auto together = [&](const char* name, const std::vector<Value>& values) {
    INFO(std::string(name));
    experiment::Study study = study_of_text(text, {name});
    study.atoms = {"level(3)"};  // Only some families have it.
    return check_like_alone(std::move(study), batch_of(values));
  };
  CHECK(together("length", whole({1, 2, 3, 2, 3})) == 4);
  CHECK(together("size", whole({1, 2, 3, 2, 3})) == 4);
  // Neither a value out of bounds nor a division by zero spoils the runs beside it.
  CHECK(together("gain", {Value::real(0.1), Value::integer(1), Value::integer(2), Value::real(0.3),
                          Value::real(-0.0)}) == 3);
  CHECK(together("count", {Value::integer(1), Value::integer(3), Value::integer(0),
                           Value::real(2.5), Value::real(4)}) == 3);
}

TEST_CASE("runs share their machine code although the properties need history") {
  const std::string text = R"(
    param gain = 0.5
    param bar = 2.0
    time from 0 to 40 step 0.5
    sort Mood = {low, high}
    state near(1..3, 1..3)
    state level(1..3): real default 0
    fact near(1, 2) & near(2, 3)
    define mood = if level(1) > bar then high else low
    rule: level(C, V) -> level(C, V * gain + uniform(0, C))
    run calm = this with gain = 0.1
    measure late = level(2) @ 30
    measure ending = final(mood)
    measure share = 1 / count(T for T in time & (level(1) > bar) @ T)
    property recovers: always (mood = high => eventually[0, 2] mood = low)
    property ordered: always forall A, B: near(A, B) => once level(A) <= level(B) + gain
    property above: always level(3) >= level(3) @ calm + gain - 0.3
  )";
  experiment::Study study = study_of_text(text, {"gain"});
  study.atoms = {"level(1)"};
  study.times = {Time(3), Time(20)};
  std::vector<Value> gains(20);
  for (int i = 0; i < 20; ++i) gains[i] = Value::real(i == 9 ? 1e300 : i / 20.0);
  CHECK(check_like_alone(std::move(study), batch_of(gains)) >= 6);
}

TEST_CASE("an overflow in lanes is noticed, whether or not the state recovers") {
  for (const std::string next :
       {"V * 0.5 + burst", "burst", "min(V, 1) + burst", "1 / V + burst"}) {
    INFO(next);
    experiment::Study study = study_of_text(
        "param gain = 0.5\ntime from 0 to 9\nstate x: real default 1\n"
        "function burst = if time = 3 then gain * gain else 1\nrule: x(V) -> x(" +
            next + ')',
        {"gain"});
    study.atoms = {"x"};
    CHECK(check_like_alone(std::move(study), batch_of({Value::real(0.1), Value::real(1e300),
                                                       Value::real(0.2)})) == 1);
  }
}

TEST_CASE("a model with too many states for registers runs alike alone, in lanes and on events") {
  constexpr int states = 90;
  std::string text = "param gain = 0.5\ntime from 0 to 30\nmeasure top = highest(sum3)\n";
  for (int i = 0; i < states; ++i) {
    text += fmt::format(
        "state x{0}: real default {1}\n"
        "define sum{0} = x{0} + prev(sum{0}, 0)\n"
        "rule: x{0}(V) & x{2}(W) ->[{3}] x{0}(V + gain * (exp(-W) - V) + uniform(0, 0.1))\n",
        i, i / 100.0, (i * 7 + 1) % states, 1 + (i % 3));
  }
  experiment::Study study = study_of_text(text, {"gain"});
  study.atoms = {"x0", "x89", "sum50"};
  study.times = {Time(0), Time(7), Time(29)};
  const std::vector gains{Value::real(0.1), Value::real(0.2), Value::real(1e300), Value::real(0.7)};
  CHECK(check_like_alone(std::move(study), batch_of(gains)) == 2);
}

TEST_CASE("every function gives the same bits in lanes, over its whole range") {
  std::vector<std::string> calls{"X ^ 0.3", "1.7 ^ X", "X ^ time", "X ^ -1", "normal(X, 2)"};
  for (const RealFunction& function : real_functions()) {
    calls.push_back(fmt::format("{}(X{})", function.name, function.arity() == 2 ? ", 0.3" : ""));
  }
  std::vector<Value> scales{Value::real(1)};
  for (const double scale : {0.0, 1e-310, 1e-20, 0.1, 0.99, 3.0, 20.0, 750.0, 1e9, 1e20, 1e300}) {
    scales.insert(scales.end(), {Value::real(scale), Value::real(-scale)});
  }
  for (const std::string& call : calls) {
    INFO(call);
    const std::string text = fmt::format(
        "param scale = 0.5\ntime from 0 to 40\nfunction f(X) = {}\n"
        "define result = f(scale * uniform(0, 1))\n",
        call);
    experiment::Study study = study_of_text(text, {"scale"});
    study.atoms = {"result"};
    for (int time = 0; time < 40; ++time) study.times.emplace_back(time);
    CHECK(check_like_alone(std::move(study), batch_of(scales)) >= 8);
  }
}

}  // namespace
}  // namespace ensue::testing
