#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#include <unistd.h>

#include <ensue/ensue.hpp>
#include <filesystem>
#include <fstream>

using namespace ensue::api;

namespace {

const char* const tank = R"(
  time from 0 to 4
  param gain = 2
  param wet = true
  param place: {home, shop} = home
  state level: real
  state alarm open
  initially: level(1)
  input from 1.5 to 2: alarm
  rule fill: level(V) -> level(V * gain)
  define tick = floor(time)
  define site = if time < 1 then shop else place
  measure top = max(level @ T for T in time)
  property small: forall X in {3, 100}: always level < X
  refuted property still: always level = 1)";

}  // namespace

TEST_CASE("api: both engines give the same trace, and say which ran") {
  Model model = Model::load(ENSUE_SOURCE_DIR "/models/examples/rumour.ens", {{{"people", 30}}});
  const auto reached = [&](std::uint64_t seed, Engine engine) {
    const Trace trace = model.run({seed, engine});
    CHECK(trace.engine == engine);
    std::vector<std::pair<double, Value>> changes;
    for (const auto& [time, value] : trace["reached"].changes) changes.emplace_back(time, value);
    return changes;
  };
  CHECK(reached(1, Engine::events) == reached(1, Engine::native));
  CHECK(reached(1, Engine::events) != reached(2, Engine::events));
}

TEST_CASE("api: a trace has each kind of value, and changes between steps") {
  const Trace trace = Model::parse(tank).run();
  CHECK(trace.end == 4);
  CHECK(trace["level"].at(2.5) == Value(4.0));
  CHECK(trace["tick"].last() == Value(3));
  CHECK(trace["site"].last() == Value("home"));
  CHECK(trace["alarm"].at(1) == Value());
  CHECK(trace["alarm"].at(1.5) == Value(true));
  CHECK(trace["alarm"].changes.size() == 3);
  CHECK_THROWS_WITH_AS(trace["levl"], "there is no recorded atom `levl`; did you mean `level`?",
                       Error);
  CHECK_THROWS_AS(trace["level"].at(-1), Error);
  CHECK_THROWS_AS(number(trace["site"].last()), Error);
}

TEST_CASE("api: settings and recording") {
  Model model = Model::parse(tank, {{{"gain", 0.5}, {"wet", false}, {"place", "shop"}}, 5});
  CHECK(model.parameters() ==
        std::map<std::string, Value>{{"gain", 0.5}, {"wet", false}, {"place", "shop"}});
  const Trace last = model.run({}, {.patterns = {"level"}, .only_last = true});
  REQUIRE(last.series.size() == 1);
  CHECK(last["level"].changes.size() == 1);
  CHECK(number(last["level"].at(4)) == 0.0625);
  CHECK(model.run({}, {.every = 2})["level"].changes.size() == 3);
}

TEST_CASE("api: verdicts, counterexamples and measures") {
  const Report report = Model::parse(tank).check();
  CHECK_FALSE(report.passed());
  CHECK(report["small"].verdict == Verdict::fails);
  CHECK(report["small"].time == 2);
  CHECK(report["small"].bindings.at("X") == Value(3));
  CHECK(report["small"].reasons.at(0).starts_with("`level < X` is false"));
  CHECK(report["still"].is_as_expected);
  CHECK(number(report.measures.at("top")) == 8);
  CHECK(Model::parse(tank, {{{"gain", 0.5}}}).check().passed());
  CHECK_THROWS_AS(Model::parse("state a").check(), Error);

  const Report broken = Model::parse("define x = time\nmeasure m = 1 mod floor(x)").check();
  CHECK_FALSE(broken.passed());
  CHECK(broken.errors.starts_with("model.ens:2:13: error: division by zero"));
}

TEST_CASE("api: a stored trace is read anew by each check") {
  Model model = Model::parse("state hot\nproperty p: always hot");
  const std::string path =
      std::filesystem::temp_directory_path() / ("ensue-" + std::to_string(getpid()) + ".tr");
  for (const std::string truth : {"true", "false"}) {
    std::ofstream(path) << "atom_trace(hot, hot, [range(0, 2, " << truth << ")]). times(0, 2, 2).";
    CHECK(model.check_trace(path).passed() == (truth == "true"));
  }
  std::filesystem::remove(path);
  CHECK_THROWS_AS(model.check_trace(path), Error);
}

TEST_CASE("api: a .json trace is checked under the settings that made it") {
  const std::string text = "param limit = 1\nstate x: real\nproperty p: always x < limit";
  const std::string path =
      std::filesystem::temp_directory_path() / ("ensue-" + std::to_string(getpid()) + ".json");
  std::ofstream(path) << R"json({"format": "ensue-trace", "version": 1,
    "model": {"path": "model.ens"}, "options": {"set": {"limit": "5"}},
    "atoms": [{"name": "x", "form": "x(_)", "type": "real", "default": null}],
    "time": {"ticks_per_unit": 1, "start": 0, "end": 2, "step": 1},
    "changes": [[0, [[0, 3]]]]})json";
  CHECK(Model::parse(text).check_trace(path).passed());
  CHECK_FALSE(Model::parse(text, {{{"limit", 2}}}).check_trace(path).passed());
  const char* const other = "define x = 0\nrun r = this\nproperty p: x @ r = 0";
  CHECK_THROWS_WITH_AS(Model::parse(other).check_trace(path),
                       doctest::Contains("read only named runs"), Error);
  std::filesystem::remove(path);
}

TEST_CASE("api: errors and warnings are the program's") {
  CHECK_THROWS_WITH_AS(Model::parse("define x = y", {}, "m.ens"),
                       doctest::Contains("m.ens:1:12: error: `y` is not declared"), Error);
  CHECK_THROWS_AS(Model::load("nowhere.ens"), Error);
  CHECK_THROWS_WITH_AS(Model::parse(tank, {{{"gian", 1}}}), doctest::Contains("`gain`"), Error);
  CHECK_THROWS_AS(Model::parse("define x = 1 / (2 - time)").run(), Error);
  CHECK(Model::parse("state a\ndefine b = a").warnings().starts_with("model.ens:2:12: warning"));
}

TEST_CASE("api: progress can stop a run") {
  struct Stop {};
  Model model = Model::parse("time from 0 to 1000000000000\ndefine x = time / 7");
  for (const Engine engine : {Engine::events, Engine::native}) {
    CHECK_THROWS_AS(model.run({.engine = engine, .progress = [](double) { throw Stop(); }},
                              {.only_last = true}),
                    Stop);
  }
}

TEST_CASE("api: an .lt file, and one of its runs") {
  const char* const text = "end_time(5). model(m(n:between(1, 2))). interval([], range(0, n), a).";
  CHECK_THROWS_WITH_AS(Model::parse(text, {}, "old.lt"), doctest::Contains("makes 2 runs"), Error);
  const Trace trace = Model::parse(text, {{{"n", 2}}}, "old.lt").run();
  CHECK(trace["a"].at(1.5) == Value(true));
  CHECK(trace["a"].at(2) == Value());
}

TEST_CASE("api: patterns and settings mean in an .lt file what they do in a command") {
  const char* const text = R"(end_time(2). constant(n, 1).
    interval([], range(0, 2), price(tea, 3)).)";
  Model model = Model::parse(text, {{{"n", 2.0}}}, "old.lt");
  CHECK(number(model.run({}, {{"price(tea)"}})["price(tea)"].last()) == 3);
  CHECK(model.parameters().at("n") == Value(2.0));
  CHECK_THROWS_AS(model.run({}, {.every = 2, .only_last = true}), Error);
  CHECK_THROWS_WITH_AS(Model::load("trace.csv"), doctest::Contains("is not a model"), Error);
}
