// What `ensue run` writes: CSV, JSON and .tr.
#include <doctest/doctest.h>

#include "support/program.hpp"

using namespace ensue::testing;

namespace {

const std::string weather_model = R"(time from 0 to 4
param rate = 0.1
sort Place = {park, home}
state raining
state alarm open
state at: Place persistent
state level(Place): real default 0
state road(Place, Place)
fact road(park, home)
input from 0.5 to 2: raining
input from 3 to 4: not alarm
input from 1 to 2: at(home)
rule rise: level(park, V) -> level(park, V + rate)
)";

std::string table_of(const std::string& model, std::vector<std::string> options = {},
                     const std::string& path = "m.ens") {
  options.insert(options.begin(), {"run", path, "-o", "-"});
  const Reply reply = run_ensue(options, {{path, model}});
  CHECK_MESSAGE(reply.status == 0, reply.err);
  return reply.out;
}

std::string old_table_of(const std::string& model, const std::vector<std::string>& options = {}) {
  return table_of("end_time(2).\n" + model, options, "m.lt");
}

}  // namespace

TEST_CASE("csv: a row for each step and each change between, without fixed facts") {
  CHECK(table_of(weather_model) == R"(time,alarm,at,level(park),level(home),raining
0,,,0,0,0
0.5,,,0,0,1
1,,home,0.1,0,1
2,,home,0.2,0,0
3,0,home,0.30000000000000004,0,0
)");
}

TEST_CASE("csv: --record picks atoms in its own order, and facts too") {
  CHECK(table_of(weather_model, {"--record", "road(park,_)", "--record", "level(park)", "--record",
                                 "level", "--end", "2"}) ==
        "time,\"road(park,park)\",\"road(park,home)\",level(park),level(home)\n"
        "0,0,1,0,0\n1,0,1,0.1,0\n");
}

TEST_CASE("csv: --every and --final keep steps only") {
  CHECK(table_of(weather_model, {"--record", "raining", "--every", "1"}) ==
        "time,raining\n0,0\n1,1\n2,0\n3,0\n");
  CHECK(table_of(weather_model, {"--record", "at", "--every", "3"}) == "time,at\n0,\n3,home\n");
  CHECK(table_of(weather_model, {"--record", "raining", "--final", "--end", "1.5"}) ==
        "time,raining\n1,1\n");
}

TEST_CASE("csv: both engines write the same bytes") {
  const std::string path = ENSUE_SOURCE_DIR "/models/induced_feelings/hebbian.ens";
  for (const char* sampling : {"--end=700", "--every=97", "--final"}) {
    const Reply events = run_ensue({"run", path, sampling, "--engine=events", "-o", "-"});
    CHECK(events.status == 0);
    CHECK(events.out == run_ensue({"run", path, sampling, "--engine=native", "-o", "-"}).out);
  }
}

TEST_CASE("csv: times are exact, and numbers shortest") {
  CHECK(table_of("time from -0.1 to 0.4 step 0.1\ndefine x = if time < 0 then -0.0 else 2.0 ^ 60",
                 {"--every", "2"}) ==
        "time,x\n-0.1,0\n0.1,1.152921504606847e+18\n0.3,1.152921504606847e+18\n");
}

TEST_CASE("csv: atoms that first appear during the run") {
  const std::string model = R"(time from 0 to 3
state seen(integer)
initially: seen(10)
rule next: seen(N) -> seen(N - 1)
)";
  CHECK(table_of(model) == "time,seen(8),seen(9),seen(10)\n0,0,0,1\n1,0,1,0\n2,1,0,0\n");
  CHECK(table_of(model, {"--final"}) == "time,seen(8)\n2,1\n");
  CHECK(table_of(model, {"--final", "--record", "seen(10)"}) == "time,seen(10)\n2,0\n");
}

TEST_CASE("csv: a large relation has columns only for what holds") {
  CHECK(table_of("time from 0 to 2\nsort N = 1..101\nstate edge(N, N)\ninitially: edge(7, 3)") ==
        "time,\"edge(7,3)\"\n0,1\n1,0\n");
}

TEST_CASE("csv: changes that outgrow memory come back from disk") {
  const std::string table = table_of(
      "end_time(30000).\ninterval(0, 1, n(0)).\nleadsto([x:integer], n(x), n(x + 1), standard).",
      {}, "m.lt");
  std::string expected = "time,n\n";
  for (int i = 0; i < 30000; ++i) expected += std::to_string(i) + ',' + std::to_string(i) + '\n';
  CHECK((table == expected));
}

TEST_CASE("csv: text never becomes a formula, or a column of its own") {
  CHECK(table_of("time from 0 to 1\nstate `=1+1`: term\ninitially: `=1+1`(`@x,\"y\"`)") ==
        "time,`=1+1`\n0,\"`@x,\"\"y\"\"`\"\n");
  CHECK(old_table_of("interval(0, 1, time). interval(0, 1, (-1|a)). interval(0, 1, (-2|a)).") ==
        "time,`time`,(-2|a),(-1|a)\n0,1,1,1\n1,,,\n");
}

TEST_CASE("csv of .lt: one number at a time makes one column") {
  const std::string prices = "interval(0, 1, price(t, 9.5)). interval(1, 1.5, price(t, 3)).\n";
  const std::string curve = "time,price(t)\n0,9.5\n1,3\n1.5,\n";
  CHECK(old_table_of(prices) == curve);
  CHECK(old_table_of(prices + "interval(1, 2, not(price(t, 9.5))).") == curve);
  for (const char* pattern : {"price", "price(t)", "price(t, _)"}) {
    CHECK(old_table_of(prices + "interval(0, 1, other).", {"--record", pattern}) == curve);
  }
  CHECK(old_table_of(prices, {"--record", "price(t, 3)"}) ==
        "time,\"price(t,3)\"\n0,\n1,1\n1.5,\n");
  CHECK(old_table_of("interval(0, 1, belief(level(3), ann)).") ==
        "time,\"belief(level,ann)\"\n0,3\n1,\n");
  CHECK(old_table_of("interval(0, 1, p(1)). interval(1, 2, p).") == "time,p,p(_)\n0,,1\n1,1,\n");
  CHECK(old_table_of("interval(0, 1, p(5, 1)). display_number_range(p(X, 1), X, a, b).") ==
        "time,p(1)\n0,5\n1,\n");
}

TEST_CASE("csv of .lt: numbers that hold together, or never, keep their columns") {
  CHECK(old_table_of("cwa(p(1)). interval(0, 1, p(1)). interval(0, 2, p(2)).\n"
                     "interval(0, 1, not(q(1))).") == "time,p(1),p(2),q(1)\n0,1,1,0\n1,0,1,\n");
}

TEST_CASE("csv of .lt: several traces share their columns") {
  const std::string model = "sortdef(s, [a, b]). model(m(x:s)). interval(0, 1, p(x, 7)).";
  CHECK(old_table_of(model) == "time,run,p(a),p(b)\n0,m(a),7,\n1,m(a),,\n0,m(b),,7\n1,m(b),,\n");
  const std::string json = old_table_of(model, {"--format", "json"});
  CHECK(json.ends_with(R"json("name": "m(b)",
"parameters": {"x":"b"},
"time": {"ticks_per_unit":1,"start":0,"end":2,"step":1},
"changes": [
[0,[[1,7]]],
[1,[[1,null]]]
]
}
]
}
)json"));
}

TEST_CASE("json: exact times, and all that repeats the run") {
  const ScratchFolder folder;
  const auto written = [&](const std::string& model) {
    run_ensue(
        {"run", "m.ens", "--set", "rate=2", "--seed", "7", "--end", "2", "-o", folder / "t.json"},
        {{"m.ens", model}});
    return folder.read("t.json");
  };
  std::string json = written(weather_model);
  std::string saved_on_windows = "\xEF\xBB\xBF";
  for (const char c : weather_model) saved_on_windows += c == '\n' ? "\r\n" : std::string(1, c);
  CHECK(written(saved_on_windows) == json);
  CHECK(written(weather_model + "# edited") != json);
  json.erase(json.find(R"("hash":")") + 8, 16);
  json.erase(0, json.find("\"model\""));
  CHECK(json == R"json("model": {"hash":"","path":"m.ens"},
"seed": 7,
"options": {"end":"2","set":{"rate":"2"}},
"atoms": [
{"name":"alarm","form":"alarm","type":"truth","default":null},
{"name":"at","form":"at(_)","type":"term","default":null},
{"name":"level(park)","form":"level(park,_)","type":"real","default":0},
{"name":"level(home)","form":"level(home,_)","type":"real","default":0},
{"name":"raining","form":"raining","type":"truth","default":false}
],
"parameters": {"rate":2},
"time": {"ticks_per_unit":2,"start":0,"end":4,"step":2},
"changes": [
[1,[[4,true]]],
[2,[[1,"home"],[2,2]]]
]
}
)json");
}

TEST_CASE("run: without -o, --final and --format json print the last values") {
  const auto printed = [](const std::string& option) {
    return run_ensue({"run", "m.ens", "--end", "1", option}, {{"m.ens", weather_model}}).out;
  };
  CHECK(printed("--final") == R"(time         0
alarm        unknown
at           no value
level(park)  0
level(home)  0
raining      false
)");
  CHECK(printed("--format=json")
            .find(R"json("final": {"alarm":null,"at":null,"level(park)":0,"level(home)":0,)json") !=
        std::string::npos);
}

TEST_CASE("tr: any model, and what is left out does not read as false") {
  const ScratchFolder folder;
  run_ensue(
      {"run", "m.ens", "--record", "raining", "--record", "road(park, _)", "-o", folder / "t.tr"},
      {{"m.ens", weather_model}});
  const std::string tr = folder.read("t.tr");
  for (const char* part : {"[range(2, 4, false), range(0.5, 2, true), range(0, 0.5, false)]",
                           "cwa(raining).", "cwa(road(park,_))."}) {
    CHECK_MESSAGE(tr.find(part) != std::string::npos, tr);
  }
  CHECK(tr.find("level") == std::string::npos);
}

TEST_CASE("run: outputs that share a run are what each would be alone") {
  const ScratchFolder folder;
  const std::string path = ENSUE_SOURCE_DIR "/tests/leadsto/conformance/scenario_foragers.lt";
  const std::vector<std::string> endings{".csv", ".JSON", ".tr"};
  std::vector<std::string> together{"run", path, "--every", "3"};
  for (const std::string& ending : endings) {
    CHECK(run_ensue({"run", path, "--every", "3", "-o", folder / ("alone" + ending)}).status == 0);
    together.insert(together.end(), {"-o", folder / ("together" + ending)});
  }
  CHECK(run_ensue(together).err ==
        "ensue: warning: a .tr file holds every change, despite `--every` or `--final`\n");
  for (const std::string& ending : endings) {
    CHECK(folder.read("alone" + ending) == folder.read("together" + ending));
  }
}
