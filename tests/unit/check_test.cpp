// `ensue check` as a user sees it: verdicts, the text of counterexamples, and exit statuses.
#include <doctest/doctest.h>

#include "support/program.hpp"

namespace ensue::testing {
namespace {

const std::string shelter = R"(
time from 0 to 30
sort Agent = {ann, bob}
state raining
state sheltered(Agent)
state level: real
input from 5 to 12: raining
initially: level(0)
rule quick: raining ->[2] sheltered(ann)
rule slow: raining ->[6] sheltered(bob)
param rate = 0.5
rule fill: level(V) -> level(if time < 20 then V + rate else V - 1)
)";

Reply check_shelter(const std::string& claims, std::vector<std::string> options = {}) {
  options.insert(options.begin(), {"check", "m.ens"});
  return run_ensue(options, {{"m.ens", shelter + claims}});
}

Reply check_table(const std::string& claims, const std::string& table) {
  return run_ensue({"check", "m.ens", "--trace", "t.csv"}, {{"m.ens", claims}, {"t.csv", table}});
}

std::string first_word(const Reply& reply) { return reply.out.substr(0, reply.out.find(' ')); }

std::string shelter_verdict(const std::string& formula) {
  return first_word(check_shelter("property p: " + formula));
}

TEST_CASE("a counterexample gives the first time, the bindings and the values") {
  const Reply reply = check_shelter(R"(
property responds: forall A in Agent: always (raining => eventually[0, 4] sheltered(A))
property dry "nobody shelters": forall A in Agent: always (level > 5.2 | not sheltered(A))
property grows: forall T, U in time: T < U => level @ T <= level @ U
property calm: always (raining => always[0, 3] level < 4)
property late: level @ 25 > highest(level)
measure wet = duration(raining & not sheltered(bob))
measure never = first_time(level < 0)
)");
  CHECK(reply.status == 1);
  CHECK(reply.err == "");
  CHECK(reply.out == R"(measure    wet = 6
measure    never has no value
fails      responds
             at time 5, with A = bob
             `raining` is true
             `eventually[0, 4] sheltered(A)` is false
fails      dry "nobody shelters"
             at time 7, with A = ann
             `level > 5.2` is false: level = 3.5
             `sheltered(A)` is true
fails      grows
             at time 3, with T = 3, U = 29
             `level @ T <= level @ U` is false: level = 1.5, level = 1 at time 29
fails      calm
             at time 5
             `raining` is true
             `level < 4` is false at time 8: level = 4
fails      late
             at time 25
             `level @ 25 > highest(level)` is false: level = 5, highest(level) = 10
0 of 5 properties hold
)");
}

TEST_CASE("the first failure is the earliest of any element") {
  CHECK(check_shelter("property p: forall A in Agent: always (time < 10 | sheltered(A))")
            .out.find("at time 10, with A = bob") != std::string::npos);
}

TEST_CASE("a vacuous pass says so") {
  CHECK(check_shelter("property p: always (level > 99 => raining)").out ==
        "holds      p (vacuously: its condition never occurs)\n");
  CHECK(check_shelter("property p: always (level = 3.5 => raining)").out == "holds      p\n");
}

TEST_CASE("bounds are closed, and a trace does not include its end") {
  CHECK(shelter_verdict("eventually[0, 5] raining") == "holds");
  CHECK(shelter_verdict("eventually[0, 4.999] raining") == "fails");
  CHECK(shelter_verdict("always[5, 11.999] raining") == "holds");
  CHECK(shelter_verdict("always[5, 12] raining") == "fails");
  CHECK(shelter_verdict("(not raining) until[5, 5] raining") == "holds");
  CHECK(shelter_verdict("((not raining) since raining) @ 20") == "holds");
  CHECK(shelter_verdict("always[0, 29.9] level >= 0") == "holds");
  CHECK(shelter_verdict("always[0, 30] level >= 0") == "undecided");
  CHECK(shelter_verdict("always[0, 30] level < 9") == "fails");
  CHECK(shelter_verdict("eventually level < 0") == "fails");
  CHECK(shelter_verdict("level @ 30 > 0") == "undecided");
  CHECK(shelter_verdict("once[1, 2] level >= 0") == "fails");
}

TEST_CASE("arithmetic on times is exact") {
  const std::string table = "time,p\n0.5,0\n0.6,0\n0.7,0\n0.8,0\n0.9,1\n";
  CHECK(first_word(check_table(
            "state p\nproperty a: exists T, U in time: T = 0.6 & U <= T + 0.3 & p @ U", table)) ==
        "holds");
  CHECK(first_word(check_table("state p\nproperty a: exists T in time: T = 0.6 + 0.3 & p @ T",
                               table)) == "holds");
  CHECK(first_word(check_table("state p\nproperty a: p @ (0.6 + 0.3)", table)) == "holds");
}

TEST_CASE("a value that cannot be read does not matter where the rest of a premise is false") {
  for (const std::string guard : {"U mod 2 = 1", "(U + T) mod 2 = 1 & T = 0"}) {
    CHECK(shelter_verdict("forall T, U in time: forall V: " + guard +
                          " & level(V) @ (U - 1) => V < T + 99") == "holds");
  }
}

TEST_CASE("a value from past the end leaves nothing undecided where no time fits") {
  const std::string claim = "exists U in time: exists V: level(V) @ 30 & level @ U > V & ";
  CHECK(shelter_verdict(claim + "level @ U > 9") == "undecided");
  CHECK(shelter_verdict(claim + "level @ U > 10") == "fails");
}

TEST_CASE("values that an atom past the end might give are still held to the rest of the formula") {
  const std::string claim = "exists V: level(V) @ 30 & (level(V) @ 2 | level(V) @ 4) & V > ";
  CHECK(shelter_verdict(claim + "1") == "undecided");
  CHECK(shelter_verdict(claim + "2") == "fails");
  CHECK(shelter_verdict("exists V: level(V) @ 30 & level(V) @ 4 & V > 2") == "fails");
  CHECK(shelter_verdict("forall V: level(V) @ 30 & level(V) @ 4 => V = 2") == "holds");
  CHECK(shelter_verdict("forall V: level(V) @ (-1) & level(V) @ 4 => V = 2") == "holds");
  CHECK(shelter_verdict("exists V: level(V) @ 30 & V < level @ (-1)") == "fails");
  CHECK(shelter_verdict("exists V: level(V) @ 30 & eventually[0, V] raining") == "undecided");
  CHECK(shelter_verdict("exists V: level(V) @ 30 & duration(level > V) > 1") == "undecided");
}

TEST_CASE("a value that first turns up after the end of the trace cannot flip a verdict") {
  const std::string rows = "time,x\n0,1\n1,2\n";
  const auto verdict = [](const std::string& formula, const std::string& table) {
    return first_word(check_table("state x: real\nproperty a: " + formula, table));
  };
  const std::string some = "exists V: (eventually[0, 2] x(V)) & V > 7 & V < 8";
  CHECK(verdict(some, rows) == "undecided");
  CHECK(verdict(some, rows + "2,7.5\n") == "holds");
  CHECK(verdict(some, rows + "2,9\n") == "fails");
  const std::string all = "forall V: x(V) @ 0 | x(V) @ 2 => V < 7";
  CHECK(verdict(all, rows) == "undecided");
  CHECK(verdict(all, rows + "2,9\n") == "fails");
  CHECK(verdict(all, rows + "2,3\n") == "holds");
  CHECK(verdict("forall V: (eventually x(V)) | V = 3 => V < 7", rows) == "holds");
}

TEST_CASE("a sum of fractions is added from left to right, wherever it begins") {
  // Ten tenths come to a little less than 1.
  const std::string ten =
      "forall T in time: T < 20 => sum(0.1 for U in time & T <= U & U < T + 10)";
  CHECK(shelter_verdict(ten + " < 1") == "holds");
  CHECK(shelter_verdict(ten + " >= 0.9999999999999999") == "holds");
  CHECK(shelter_verdict(ten + " > 0.9999999999999999") == "fails");
}

TEST_CASE("a counterexample names the run that was passed to a function") {
  const Reply reply = check_shelter(R"(
run fast = this with rate = 1
run same = this
function peak(R) = highest(level @ R)
property p: peak(fast) < peak(same)
)");
  CHECK(reply.out.find("highest(level @ R) = 20 in fast, highest(level @ R) = 10 in same") !=
        std::string::npos);
}

TEST_CASE("the exit status says whether every verdict is as expected") {
  CHECK(check_shelter("refuted property p: always raining").status == 0);
  CHECK(check_shelter("refuted property p: eventually raining").status == 1);
  CHECK(check_shelter("refuted property p: always[0, 99] level >= 0").status == 1);
  CHECK(check_shelter("property p: always rainin").status == 2);
  CHECK(check_shelter("").status == 2);
}

TEST_CASE("a broken property does not stop the others") {
  const Reply reply =
      check_shelter("property a: always 1 / level < 9\nproperty b: eventually raining");
  CHECK(reply.status == 2);
  CHECK(first_word(reply) == "error");
  CHECK(reply.out.find("holds      b") != std::string::npos);
  CHECK(reply.err.find("m.ens:13:20: error: the result is infinite") == 0);
}

TEST_CASE("verdicts as JSON") {
  const std::string claims =
      "property p: forall A in Agent: always not sheltered(A)\nmeasure m = final(level)";
  CHECK(check_shelter(claims, {"--format", "json"}).out == R"json({
  "measures": [
    {"name": "m", "file": "m.ens", "value": 1}
  ],
  "properties": [
    {"name": "p", "file": "m.ens", "verdict": "fails", "vacuous": false, "refuted": false, "time": 7, "bindings": {"A": "ann"}, "reasons": ["`sheltered(A)` is true"]}
  ]
}
)json");
}

TEST_CASE("named runs have their own parameters and lengths") {
  const Reply reply = check_shelter(R"(
run fast = this with rate = 1 until 10
run same = this
property ordered: forall T in time: level @ fast @ T >= level @ same @ T
measure ends = level @ fast @ last
measure own = level @ same @ last
measure ratio = rate @ fast / rate @ same
)",
                                    {"--set", "rate=0.25", "--end", "13"});
  CHECK(reply.out ==
        "measure    ends = 9\nmeasure    own = 3\nmeasure    ratio = 4\nholds      ordered\n");
}

TEST_CASE("a gap in measurements fails a comparison, and a measure passes over it") {
  const Reply reply = check_table(R"(
state x: real
property low: always x < 5
property known: always (forall V: x(V) => V < 5)
measure level = average(x)
)",
                                  "time,x\n0,1\n1.5,\n3.5,4\n4.25,4\n");
  CHECK(reply.out == R"(measure    level = 2.5
fails      low
             at time 1.5
             `x < 5` is unknown: x has no value
holds      known
1 of 2 properties holds
)");
}

TEST_CASE("facts and definitions are computed on a stored trace") {
  const Reply reply = check_table(R"(
sort Side = {left, right}
state x(Side): real
state weight(Side): real
fact weight(left, 1) & weight(right, 10)
define total = sum(weight(S) * x(S) for S in Side)
define so_far = prev(so_far, 0) + total
measure top = highest(total)
measure all = final(so_far)
)",
                                  "time,x(left),x(right)\n0,1,2\n1,1,2\n2.5,3,0\n");
  CHECK(reply.err == "");
  CHECK(reply.out == "measure    top = 21\nmeasure    all = 45\n");
}

TEST_CASE("a trace that no property reads is an error, not a pass on the model") {
  const std::map<std::string, std::string> files{
      {"m.ens", shelter + "run fast = this\nproperty p: always level @ fast >= 0"},
      {"t.csv", "time,level\n0,-1\n"}};
  CHECK(run_ensue({"check", "m.ens", "--trace", "fast=t.csv"}, files).status == 1);
  const Reply misspelt = run_ensue({"check", "m.ens", "--trace", "fats=t.csv"}, files);
  CHECK(misspelt.status == 2);
  CHECK(misspelt.err.find("did you mean `fast`?") != std::string::npos);
  CHECK(run_ensue({"check", "m.ens", "--trace", "t.csv"}, files).status == 2);
}

TEST_CASE("a folder is checked past its libraries and its broken files") {
  const ScratchFolder folder;
  folder.write("a_library.ens", "rule r: declared_elsewhere -> declared_elsewhere");
  folder.write("b_broken.ens", "property p: always missing");
  const std::string good = folder.write("c_good.ens", shelter + "property p: eventually raining");
  const Reply reply = run_ensue({"check", folder / ""});
  CHECK(reply.status == 2);
  CHECK(reply.out == good + "\nholds      p\n");
  CHECK(reply.err.find("a_library") == std::string::npos);
}

TEST_CASE("a run ends with its measures and verdicts, on either engine") {
  const std::string model = R"(
time from 0 to 40000
state x: real
initially: x(0)
rule r: x(V) -> x(V + 1)
measure top = highest(x)
property small: always x < 30000
)";
  for (const char* engine : {"events", "native"}) {
    const Reply reply =
        run_ensue({"run", "m.ens", "--final", "--engine", engine}, {{"m.ens", model}});
    CHECK(reply.status == 0);
    CHECK(reply.out.substr(reply.out.find("measure")) == R"(measure    top = 39999
fails      small
             at time 30000
             `x < 30000` is false: x = 30000
)");
  }
}

TEST_CASE("a long run gives the same results when machine code takes over from the monitor") {
  const std::string model = R"(
time from 0 to 100000 step 0.25
sort Side = {left, right}
state x(Side): real
initially: x(left, 0.3) & x(right, 0.6)
rule r: x(S, V) -> x(S, 3.9 * V * (1 - V))
measure spread = highest(x(left)) - lowest(x(right))
measure level = average(x(left) * x(right))
measure above = duration(x(left) > x(right))
measure late = first_time(time > 80000 & x(left) > 0.97)
measure never = first_time(x(left) > 1)
measure ends = final(x(right))
property bounded: forall S in Side: always (x(S) > 0.5 => x(S) < 1)
property breaks: forall S in Side: always (time < 90000 | x(S) < 0.97)
)";
  for (const std::string more :
       {"", "property idle: always (x(left) > 1 => false)",
        "measure broken = highest(x(left) / (time - 70000))",
        "state y: real\nrule late: time > 5 -> y(time)\nmeasure gappy = average(y)",
        "rule crash: time = 95000 -> x(left, 2)"}) {
    const auto on = [&](const char* engine) {
      return run_ensue({"check", "m.ens", "--engine", engine}, {{"m.ens", model + more}});
    };
    const Reply watched = on("events");
    CHECK((watched.out.find("fails      breaks") != std::string::npos) != more.starts_with("rule"));
    const Reply foreseen = on("native");
    CHECK(foreseen.out == watched.out);
    CHECK(foreseen.err == watched.err);
  }
}

}  // namespace
}  // namespace ensue::testing
