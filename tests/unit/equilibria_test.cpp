// `ensue equilibria`, on the paper's rule files and on maps whose fixed points are known.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "model/functions.hpp"
#include "support/leadsto.hpp"
#include "support/program.hpp"

using namespace ensue::testing;

namespace {

const std::string checkout = ENSUE_SOURCE_DIR;
const std::string learnt_strength = "has_connection_strength(srs(w),preparation(b))";

nlohmann::json equilibria_of(Lines command, const std::string& text = {}) {
  command.insert(command.begin(), {"equilibria", "--format", "json"});
  const Reply reply = run_ensue(command, {{"m.ens", text}});
  INFO(reply.err);
  REQUIRE(reply.status == 0);
  return nlohmann::json::parse(reply.out)["equilibria"];
}

std::string rule_file(const std::string& name) {
  return checkout + "/models/induced_feelings/" + name + ".ens";
}

std::string map_model(const std::string& next, const std::string& arrow = "->") {
  return "state x: real\ninitially: x(0.3)\nrule step: x(V) " + arrow + " x(" + next + ')';
}

/// Such as "stable 1", or "neutral continuum".
Lines fixed_points(const std::string& model, Lines options = {}) {
  options.emplace_back("m.ens");
  Lines found;
  for (const auto& point : equilibria_of(options, model)) {
    std::ostringstream text;
    text << point["stability"].get<std::string>() << ' ';
    if (point["dimension"] > 0) {
      text << "continuum";
    } else {
      text << point["values"]["x"].get<double>();
    }
    found.push_back(text.str());
  }
  return found;
}

bool rests_at(const nlohmann::json& point, double strength, double response) {
  const auto is = [&](const std::string& atom, double value) {
    return std::abs(point["values"][atom].get<double>() - value) < 1e-9;
  };
  return is(learnt_strength, strength) && is("preparation(b)", response) &&
         is("feeling(b)", response);
}

}  // namespace

TEST_CASE("equilibria: every row of the induced-feelings table, and the unstable zero") {
  struct Setting {
    std::array<std::string, 4> values;
    std::array<double, 2> hebbian;
    std::array<double, 2> discounting;
    double memory;
  };
  const std::array<Setting, 4> table{{
      {{"0.6", "0.9", "1", "0.0005"},
       {0.916666667, 0.916666667},
       {0.571428571, 0.824427481},
       0.916666667},
      {{"1", "0.9", "1", "0.0005"}, {0.952127660, 0.994444444}, {0.952380952, 0.994475138}, 1},
      {{"0.8", "0.7", "0.9", "0.002"},
       {0.739715190, 0.710486322},
       {0.666666667, 0.664294187},
       0.659722222},
      {{"0.3", "0.6", "0.5", "0.002"}, {0, 0}, {0.25, 0.063604240}, 0},
  }};
  for (const Setting& row : table) {
    for (const auto& [model, expected] : std::map<std::string, std::array<double, 2>>{
             {"hebbian", row.hebbian},
             {"discounting", row.discounting},
             {"memory", {row.memory, row.memory}},
             {"memory_printed", {row.memory, row.memory}}}) {
      const auto found = equilibria_of(
          {rule_file(model), "--set", "stimulus=" + row.values[0], "--set", "beta=" + row.values[1],
           "--set", "omega2=" + row.values[2], "--set", "zeta=" + row.values[3]});
      const std::string shown = model + found.dump();
      INFO(shown);
      REQUIRE(!found.empty());
      CHECK(found[0]["stability"] == "stable");
      CHECK(rests_at(found[0], expected[0], expected[1]));
      if (model == "discounting" || expected[0] == 0) continue;
      REQUIRE(found.size() == 2);
      CHECK(found[1]["stability"] == "unstable");
      CHECK(rests_at(found[1], 0, 0));
    }
  }
}

TEST_CASE("equilibria: an .lt file has those of its .ens twin") {
  const auto found = equilibria_of(
      {checkout + "/tests/leadsto/paper/lp-memory.lt", "--set", "beta=0.8", "--end", "400"});
  REQUIRE(found.size() == 2);
  CHECK(rests_at(found[0], 7.0 / 9, 7.0 / 9));
}

TEST_CASE("equilibria: inputs and time are held as they are at --at") {
  const auto found = equilibria_of({rule_file("hebbian"), "--at", "150"});
  REQUIRE(found.size() == 1);
  CHECK(rests_at(found[0], 0, 0));
  CHECK(fixed_points(map_model("V / 2 + time"), {"--at", "4"}) == Lines{"stable 8"});
}

TEST_CASE("equilibria: points, with their stability") {
  const std::map<std::string, Lines> maps{
      {"V + 0.1 * (V - V ^ 3)", {"stable -1", "stable 1", "unstable 0"}},
      {"3.2 * V * (1 - V)", {"unstable 0", "unstable 0.6875"}},
      {"clip(2 * V - 0.5, 0, 1)", {"stable 0", "stable 1", "unstable 0.5"}},
      {"V + 0.1 * V * (1 - V / 1e9)", {"stable 1e+09", "unstable 0"}},
      {"V + 0.1 * (1e-9 - V)", {"stable 1e-09"}},
      {"sqrt(V)", {"stable 1", "unstable 0"}},
      {"V + V * V", {"unstable 0"}},
      {"-V", {"neutral 0"}}};
  for (const auto& map : maps) {
    INFO(map.first);
    CHECK(fixed_points(map_model(map.first)) == map.second);
  }
  CHECK(fixed_points("define x = prev(x, 0) / 2 + 1") == Lines{"stable 2"});
}

TEST_CASE("equilibria: slow rates are judged like fast ones, however the model is put") {
  const std::string pair = "state x: real default 0\nstate y: real default 0\n";
  const std::map<std::string, Lines> models{
      {map_model("V + rate * (V - V ^ 3)"), {"stable -1", "stable 1", "unstable 0"}},
      {map_model("V * (1 - rate) + rate / 1000"), {"stable 0.001"}},
      {map_model("V * exp(rate * (2 - V))"), {"stable 2", "unstable 0"}},
      {map_model("V + rate * (1 + V * V)"), {}},
      {map_model("V + (if V < 1 then rate else -rate)"), {}},
      {map_model("V + rate * max(100 - V, 0)"), {"neutral continuum"}},
      {"define x = prev(x, 0) + rate * (3 - prev(x, 0))", {"stable 3"}},
      {pair + "define n = x + rate * (3 - x)\nrule r: n(N) & M = N -> x(M)", {"stable 3"}},
      {pair + "rule r: x(V) & W = V + rate * (3 - V) -> x(W)", {"stable 3"}},
      {pair + "rule r: x(V) -> x(mean(V + rate * (I - V) for I in 1..3))", {"stable 2"}},
      {pair + "rule r: x(V) & y(W) -> y(V / 2) & x(2 * W + 5 * rate * (4 - V))", {"unstable 4"}},
      {pair + "rule r: x(V) & y(W) -> x(V + (W - V) / 9 - rate * V) & y(W + (V - W) / 9 + rate)",
       {"stable 1"}},
      {pair + "rule r: x(V) & y(W) -> x(V + rate * (W - V)) & y(W + rate * (V - W))",
       {"neutral continuum"}},
      {pair + "rule r: x(V) & y(W) -> x(V + rate * W) & y(W - rate * V)", {"neutral 0"}}};
  for (const std::string rate : {"1e-8", "1e-11"}) {
    for (const auto& model : models) {
      INFO(model.first, " at ", rate);
      CHECK(fixed_points("param rate = " + rate + '\n' + model.first, {"--starts", "80"}) ==
            model.second);
    }
  }
  CHECK(run_ensue({"equilibria", "m.ens"}, {{"m.ens", map_model("V + 2e-12 * (0.7 - V)")}})
            .out.ends_with("growth per step  1 - 2e-12\nx                0.7\n"));
}

TEST_CASE("equilibria: no function hides a slow rate in its rounding") {
  for (const ensue::RealFunction& function : ensue::real_functions()) {
    const std::string name(function.name);
    const std::string rest = function.arity() == 1 ? ")" : ", 2)";
    INFO(name);
    const std::string nearly_none =
        fmt::format("{0}(0.5 + 1e-11 * (V - 0.25){1} - {0}(0.5{1}", name, rest);
    const Lines found = fixed_points(map_model("V + " + nearly_none), {"--starts", "1"});
    REQUIRE(found.size() == 1);
    CHECK(found[0].ends_with("stable 0.25"));
  }
}

TEST_CASE("equilibria: the search goes on while it finds more") {
  const Lines found = fixed_points(
      "state x: real default 0\nstate y(1..2): real default 0\n"
      "function switched(V) = V + 0.001 * (1 / (1 + exp(10 - 20 * V)) - V)\n"
      "rule one: x(V) -> x(switched(V))\nrule two: y(I, V) -> y(I, switched(V))");
  CHECK(found.size() == 3 * 3 * 3);
  CHECK(std::ranges::count(found, 's', [](const std::string& text) { return text[0]; }) ==
        2 * 2 * 2);
}

TEST_CASE("equilibria: a delay can make a point unstable") {
  const auto with_delay = [](const std::string& delay) {
    return fixed_points("state x: real default 0\nstate seen: real default 0\nrule see: x(V) ->[" +
                        delay + "] seen(V)\nrule steer: x(V) -> x(V + 0.5 * (1 - seen))");
  };
  CHECK(with_delay("1") == Lines{"stable 1"});
  CHECK(with_delay("4") == Lines{"unstable 1"});
}

TEST_CASE("equilibria: a truth that hangs on rounding does not make a second zero") {
  CHECK(equilibria_of({checkout + "/tests/leadsto/conformance/scenario_predator_prey.lt"}).size() ==
        2);
}

TEST_CASE("equilibria: none, even where a drift is lost in rounding") {
  for (const char* next : {"V + 1", "V + V * V + 1e-8", "V + exp(-V)", "V + 1e-12"}) {
    CHECK(run_ensue({"equilibria", "m.ens"}, {{"m.ens", map_model(next)}}).out ==
          "Found no equilibrium from 200 starts.\n");
  }
}

TEST_CASE("equilibria: a continuum is reported once, with what varies along it") {
  for (const char* next : {"V", "clip(V, 0, 1)", "V + 0.001 * max(100 - V, 0)", "0.7 * V + 0.3 * V",
                           "V * (sin(V) ^ 2 + cos(V) ^ 2)"}) {
    CHECK(fixed_points(map_model(next)) == Lines{"neutral continuum"});
  }
  CHECK(fixed_points("state x: real\nstate y: real\ninitially: x(1) & y(0)\n"
                     "function pull = 1.1 - 0.1 * (x ^ 2 + y ^ 2)\n"
                     "rule circle: x(X) & y(Y) -> x(X * pull) & y(Y * pull)") ==
        Lines{"neutral continuum", "unstable 0"});

  const auto found =
      equilibria_of({rule_file("memory"), "--set", "beta=0.5", "--set", "stimulus=1"});
  REQUIRE(found.size() == 1);
  CHECK(found[0]["dimension"] == 1);
  const Lines varying = found[0]["varying"];
  CHECK(std::ranges::count(varying, learnt_strength) == 1);
  CHECK(std::ranges::count(varying, "srs(w)") == 0);
}

TEST_CASE("equilibria: points as large as a population are found from a small start") {
  CHECK(fixed_points(map_model("V + 0.001 * V * (1 - V / 1e9) * (V / 1e6 - 1)")) ==
        Lines{"stable 0", "stable 1e+09", "unstable 1e+06"});
}

TEST_CASE("equilibria: a corner of a continuum is not a stable point") {
  const auto found = equilibria_of(
      {checkout + "/models/valence/b2_extinction.ens", "--set", "reading=lossy", "--starts", "40"});
  CHECK(!found.empty());
  for (const auto& point : found) CHECK(point["dimension"] > 0);
}

TEST_CASE("equilibria: the text lists the inputs that have a value, and the points side by side") {
  CHECK(run_ensue({"equilibria", "m.ens"},
                  {{"m.ens", map_model("V * V * gain(1)") +
                                 "\nstate gain(1..2): real\ninput from 0 to 5: gain(1, 4)"}})
            .out ==
        "Found 2 equilibria from 200 starts, with the inputs held as at time 0:\n"
        "  gain(1)  4\n\n"
        "                 #1      #2\n"
        "stability        stable  unstable\n"
        "growth per step  0       2\n"
        "x                0       0.25\n");
}

TEST_CASE("equilibria: what has none to look for is refused with the cause") {
  const auto refusal = [](const std::string& model, const std::string& time) {
    const Reply reply = run_ensue({"equilibria", "m.ens", "--at", time}, {{"m.ens", model}});
    CHECK(reply.status == 2);
    return split(reply.err, '\n').front();
  };
  CHECK(refusal(map_model("V + normal(0, 1)"), "0").ends_with("are random has no fixed points"));
  CHECK(refusal(map_model("V", "->[0, 2, 1, 1]"), "0").ends_with("`step`: its delay is random"));
  CHECK(refusal(map_model("V"), "100").find("is outside the run") != std::string::npos);
}
