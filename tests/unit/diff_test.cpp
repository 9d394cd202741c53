#include <doctest/doctest.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "support/program.hpp"

namespace ensue::testing {
namespace {

const std::string strolling = R"(time from 0 to 10 step 0.5
param rate = 0.1
sort Place = {home, park}
state sunny
state sure open
state road(Place, Place)
state at: Place persistent
state level(1..2): real
fact road(home, park)
initially: at(home) & level(I, I)
input from 2.25 to 6: sunny & not sure
rule walk: sunny & at(P) & road(P, Q) ->[0, 1, 1, 1] at(Q)
rule grow: level(I, V) -> level(I, V + rate * uniform(0, 1))
)";

class Traces {
 public:
  std::string made(const std::string& name, std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"run", model, "-o", folder / name});
    const Reply reply = run_ensue(options);
    REQUIRE_MESSAGE(reply.status == 0, reply.err);
    return folder / name;
  }

  ScratchFolder folder;
  std::string model = folder.write("m.ens", strolling);
};

void check_diff(std::vector<std::string> arguments, int status, std::string_view part) {
  arguments.insert(arguments.begin(), "diff");
  const Reply reply = run_ensue(arguments);
  const std::string said = reply.out + reply.err;
  CHECK_MESSAGE(reply.status == status, said);
  CHECK_MESSAGE(said.find(part) != said.npos, part, "\nis not in\n", said);
}

TEST_CASE_FIXTURE(Traces, "diff: any two formats of one run agree, and of two runs part alike") {
  for (const std::string first : {".csv", ".json", ".tr"}) {
    for (const std::string second : {".csv", ".json", ".tr"}) {
      INFO(first, second);
      const std::string a = made("a" + first);
      const std::string b = made("b" + second, {"--set", "rate=0.1000001"});
      check_diff({a, made("same" + second)}, 0,
                 first == ".csv" && second == ".csv" ? "from time 0 to 9.5" : "from time 0 to 10");
      check_diff({a, b}, 1, "at time 0.5, level(1");
      check_diff({a, b, "--tolerance", "1e-5"}, 0, "to within");
      check_diff({a, b, "--relative", "1e-5"}, 0, "to within");
      check_diff({a, b, "--tolerance", "1e-7"}, 1, "level(");
      check_diff({a, made("short" + second, {"--end", "9"})}, 1, "the trace ends at 10 in");
      check_diff({a, made("part" + second, {"--record", "level"})}, 1, "different");
      check_diff({a, folder / ("part" + second), "--common"}, 0, "on 2 atoms");
    }
  }
}

TEST_CASE_FIXTURE(Traces, "diff: a table does not say how long its last row holds") {
  for (const std::vector<std::string>& options :
       {std::vector<std::string>{"--every", "3"}, {"--final"}, {"--end", "9.2"}}) {
    check_diff({made("a.csv", options), made("a.json", options)}, 0, "same");
  }
  model =
      folder.write("m.lt", "end_time(3). cwa(_). interval(0.5, 1.75, on). interval(2.25, 9, on).");
  check_diff({made("a.csv"), made("a.tr")}, 0, "same");
  const std::string irregular = folder.write("i.csv", "time,x\n0,1\n10,2\n25,3\n100,4\n");
  check_diff({irregular, irregular}, 0, "from time 0 to 100\n");
}

TEST_CASE_FIXTURE(Traces, "diff: 1 and 1.0 are one number in .tr files too") {
  const auto trace = [&](const std::string& name, const std::string& intervals) {
    model = folder.write("m.lt", "end_time(9). interval(3, 5, p(2)). " + intervals);
    return made(name);
  };
  check_diff({trace("a.tr", "interval(0, 4, p(1)). interval(2, 6, p(1.0))."),
              trace("b.tr", "interval(0, 6, p(1)).")},
             0, "same");
}

TEST_CASE_FIXTURE(Traces, "diff: an old model is the same as its conversion") {
  model = folder.write("m.lt",
                       "end_time(9). cwa(_). interval(0, 2, p(1)). interval(4, 6, p(3)). "
                       "leadsto([n:between(1, 3)], p(n), q(n), efgh(0, 0, 1, 1)).");
  const std::string converted = folder / "new.ens";
  REQUIRE(run_ensue({"convert", model, "-o", converted}).status == 0);
  check_diff({model, converted}, 0, "same");
  check_diff({made("old.csv"), model}, 0, "same");
  const std::string old = std::exchange(model, converted);
  check_diff({old, made("new.csv")}, 0, "same");
  check_diff({old, made("short.csv", {"--end", "5"})}, 1, "the trace ends");
}

TEST_CASE_FIXTURE(Traces, "diff: a table reads back whatever its states are called") {
  model = folder.write("m.ens",
                       "sort Pace = {walk, sprint}\nstate `run`: Pace\nstate `say \"x\"`(Pace)\n"
                       "input from 0 to 1: `run`(walk)\n"
                       "input from 1 to 3: `run`(sprint) & `say \"x\"`(walk)\n");
  check_diff({made("a.csv"), made("a.json")}, 0, "on 3 atoms");
}

TEST_CASE_FIXTURE(Traces, "diff: tables from elsewhere") {
  const std::string a = folder.write("a.csv", "time,run,on,x\n0,1,1,0.5\n1,0,0,\n2,0,0,7\n");
  const auto against = [&](const char* text) {
    return std::vector{a, folder.write("b.csv", text)};
  };
  check_diff(
      against("\xEF\xBB\xBFx,time,on,run\r\n0.50,0,TRUE,1\r\n,1.0,FALSE,0\r\n7,2,FALSE,0\r\n"), 0,
      "on 3 atoms");
  check_diff(against("time,run,on,x\n0,1,1,0.5\n1,1,0,\n2,0,0,7\n"), 1, "at time 1, run is 0");
  check_diff(against("time,run,on,x\n0,1,1,0.5\n1,0,0,0\n2,0,0,7\n"), 1, "x is unknown in");
  check_diff(against("time,run,on\n0,1,1\n1,0,0\n2,0,0\n"), 1, "b.csv lacks x");
  check_diff(against("time,run,on,x\n1,0,0,\n2,0,0,7\n"), 1, "starts at 0 in");
}

TEST_CASE_FIXTURE(Traces, "diff: JSON says where they part") {
  const Reply reply =
      run_ensue({"diff", made("a.csv"), made("b.json", {"--set", "rate=0"}), "--format", "json"});
  const auto result = nlohmann::json::parse(reply.out);
  CHECK(result["same"] == false);
  CHECK(result["differences"][0]["time"] == 0.5);
  CHECK(result["differences"][0]["atom"] == "level(1)");
  CHECK(result["differences"][0]["b"] == 1);
}

TEST_CASE_FIXTURE(Traces, "diff: a stored run is repeated from what it records") {
  const std::string stored = made("a.json", {"--seed", "18446744073709551615", "--set", "rate=0.3",
                                             "--end", "8", "--record", "level", "--every", "2"});
  check_diff({stored}, 0, "confirmed");
  check_diff({model, stored}, 0, "confirmed");
  check_diff({stored, "--seed", "1"}, 2, "repeated with the options that it records");

  const auto edited = [&](const char* place, const nlohmann::json& value) {
    auto trace = nlohmann::json::parse(folder.read("a.json"));
    trace[nlohmann::json::json_pointer(place)] = value;
    return folder.write("edited.json", trace.dump(2));
  };
  check_diff({edited("/changes/3/1/0/1", 1.25)}, 1, "at time 3, level(1) is 1.25");
  check_diff({edited("/parameters/rate", 0.4)}, 1, "the parameter rate is 0.4");
  check_diff({edited("/seed", "many")}, 2, "does not say how its run was made");
  check_diff({edited("/model/path", "elsewhere/m.ens")}, 0, "confirmed");

  folder.write("m.ens", strolling + "# a remark\n");
  check_diff({stored}, 0, "have changed since");
  std::filesystem::remove(model);
  check_diff({stored}, 2, "which is not there");
}

TEST_CASE_FIXTURE(Traces, "diff: an old model with several runs, against its stored traces") {
  const auto counting = [](const std::string& sizes) {
    return "end_time(6). cwa(_). sortdef(size, [" + sizes + "]). model(m(s:size)).\n" +
           "interval(0, 1, x(a, 0)). leadsto([v:integer], x(a, v), x(a, v + s), standard).";
  };
  model = folder.write("m.lt", counting("1, 2"));
  for (const char* name : {"a.tr", "a.csv", "a.json"}) check_diff({made(name), model}, 0, "agree");
  model = folder.write("m.lt", counting("1, 3"));
  check_diff({folder / "a.tr", made("b.csv")}, 1, "in the run m(2), ");
}

TEST_CASE_FIXTURE(Traces, "diff: bad input") {
  const std::string table = made("a.csv");
  check_diff({table}, 2, "does not record a run");
  check_diff({folder / "none.json"}, 2, "none.json");
  check_diff({table, folder.write("b.xls", "")}, 2, "cannot tell the format");
  check_diff({table, folder.write("b.json", "{\"format\": ")}, 2, "not JSON");
  check_diff({table, table, "--tolerance", "-1"}, 2, "at least 0");
  check_diff({table, folder.write("b.csv", "time,other\n0,1\n"), "--common", "--tolerance", "1"}, 1,
             "the trace ends");
}

}  // namespace
}  // namespace ensue::testing
