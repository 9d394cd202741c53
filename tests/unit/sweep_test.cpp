// `ensue sweep`: its options, its rows and its summary.
#include <doctest/doctest.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "report/cells.hpp"
#include "support/leadsto.hpp"
#include "support/program.hpp"

using namespace ensue::testing;

namespace {

const std::string swept_model = R"(
sort Mode = {up, down}
param rate = 0.5 within [0, 1]
param size = 2
param mode: Mode = up
param way = up
param lit = true
param label = "plain"
time from 0 to 20
sort Cell = 1..size
state level(Cell): real default 0
rule move: level(I, V) -> level(I, V * rate + (if mode = up then 1 else -1) * uniform(0, I))
measure top = highest(level(size))
property low: always level(1) < 1.5
)";

Reply sweep_of(const std::string& model, Lines options) {
  options.insert(options.begin(), {"sweep", "m.ens", "-o", "-"});
  return run_ensue(options, {{"m.ens", model}});
}

Lines first_cells(const Reply& reply) {
  Lines cells;
  for (const std::string& row : split(reply.out, '\n')) cells.push_back(split(row, ',').front());
  return cells;
}

Reply sweep_of_table(const std::string& table) {
  const ScratchFolder folder;
  return sweep_of(swept_model, {"--table", folder.write("sets.csv", table)});
}

}  // namespace

TEST_CASE("sweep: a row is the same run made alone, whatever the threads and the engine") {
  const Lines options{"--vary",           "mode=up,down", "--vary", "size=1,3", "--vary",
                      "rate=0.1:0.2:0.9", "--seeds",      "3",      "--seed",   "7"};
  const auto with = [&](const std::string& option, const std::string& value) {
    Lines all = options;
    all.insert(all.end(), {option, value});
    return sweep_of(swept_model, all).out;
  };
  const std::string table = with("--threads", "1");
  CHECK(with("--threads", "3") == table);
  CHECK(with("--engine", "events") == table);

  const Lines rows = split(table, '\n');
  REQUIRE(rows.size() == 1 + 60);
  CHECK(rows[0] == "mode,size,rate,seed,top,low,error");
  CHECK(rows[3].starts_with("up,1,0.1,9,"));
  CHECK(rows[4].starts_with("up,1,0.3,7,"));
  for (const std::string& row : std::span(rows).subspan(1)) {
    const Lines cells = split(row, ',');
    const auto alone = nlohmann::json::parse(
        run_ensue({"run", "m.ens", "--set", "mode=" + cells[0], "--set", "size=" + cells[1],
                   "--set", "rate=" + cells[2], "--seed", cells[3], "--format", "json"},
                  {{"m.ens", swept_model}})
            .out);
    CHECK(std::stod(cells[4]) == alone["measures"][0]["value"].get<double>());
    CHECK(cells[5] == alone["properties"][0]["verdict"].get<std::string>());
  }
}

TEST_CASE("sweep: a cell spells a real as messages do") {
  for (int exponent = -30; exponent <= 30; ++exponent) {
    for (const double digits : {1.0, -1.5, 9.999999999999998, 1.2345678901234567}) {
      const ensue::Value real = ensue::Value::real(digits * std::pow(10, exponent));
      std::string cell;
      append_number(cell, real, ensue::Type::real);
      CHECK(cell == number_text(real));
    }
  }
}

TEST_CASE("sweep: ranges are exact") {
  const auto values = [](const std::string& range) {
    return first_cells(sweep_of("param x = 0.5\nmeasure m = x", {"--vary", "x=" + range}));
  };
  CHECK(values("0:0.1:1") ==
        Lines{"x", "0", "0.1", "0.2", "0.3", "0.4", "0.5", "0.6", "0.7", "0.8", "0.9", "1"});
  CHECK(values("0.3:-0.3:-0.4") == Lines{"x", "0.3", "0", "-0.3"});
  CHECK(values("1e-20:1e-20:3e-20") == Lines{"x", "1e-20", "2e-20", "3e-20"});
  CHECK(values("2:5:2") == Lines{"x", "2"});
  CHECK(values("0:0.001:1").size() == 1 + 1001);
}

TEST_CASE("sweep: a bad option is refused before any file is touched") {
  const std::vector<std::pair<Lines, std::string>> cases{
      {{"--vary", "rate=0:0:1"}, "the step must not be 0"},
      {{"--vary", "rate=0:-0.1:1"}, "needs a positive step"},
      {{"--vary", "rate=1:0.1:0"}, "needs a negative step"},
      {{"--vary", "rate=0:1"}, "a range has three parts"},
      {{"--vary", "rate=0,1:0,1:1"}, "its decimals take a point"},
      {{"--vary", "rate"}, "a name and its values are wanted"},
      {{"--vary", "rate=0.1,,0.2"}, "a value is missing"},
      {{"--vary", "rat=0:0.1:1"}, "did you mean `rate`?"},
      {{"--vary", "rate=0:0.5:2"}, "must be within [0, 1]"},
      {{"--vary", "mode=up,dwn"}, "did you mean `down`?"},
      {{"--vary", "mode=c"}, "`c` is not in the sort `Mode`\n      = help: it holds up, down"},
      {{"--vary", "mode=Sideways"}, "`Sideways` is not in the sort `Mode`"},
      {{"--vary", "mode=level"}, "`level` is not in the sort `Mode`"},
      {{"--vary", "way=c"}, "`c` is not in the sort `Mode`"},
      {{"--vary", "rate=0", "--vary", "rate=1"}, "`rate` is varied twice"},
      {{"--vary", "rate=0", "--set", "rate=1"}, "`rate` is both set and varied"},
      {{"--vary", "rate=0:1e-12:1"}, "more than the limit of 1000000000000 runs"},
      {{"--vary", "rate=0:1e-7:1", "-o", "big.svg"}, "the limit is 4000000"},
      {{"--seeds", "0"}, "at least 1"},
      {{"--record", "levl"}, "did you mean `level`?"},
      {{"-o", "rows.json"}, "cannot tell what to write"},
      {{"-o", "-"}, "a sweep writes one table"}};
  for (auto [options, cause] : cases) {
    const ScratchFolder folder;
    if (options.back().ends_with(".svg")) options.back() = folder / options.back();
    options.insert(options.begin(), {"sweep", "m.ens", "-o", folder.write("old.csv", "kept")});
    const Reply reply = run_ensue(options, {{"m.ens", swept_model}});
    INFO(cause, " in ", reply.err);
    CHECK(reply.status == 2);
    CHECK(reply.err.find(cause) != std::string::npos);
    CHECK(folder.names() == Lines{"old.csv"});
    CHECK(folder.read("old.csv") == "kept");
  }
}

TEST_CASE("sweep: a run that ends in an error is a row, and the others go on") {
  const Reply reply = sweep_of(
      "time from 0 to 4\nparam k = 9\ndefine x = 1 / (k - time)\n"
      "measure m = x @ 0\nproperty p: always x > 0",
      {"--vary", "k=4,2,-1"});
  const std::string error =
      "m.ens:3:12: at time 2, in the definition of `x`: the result is infinite";
  CHECK(reply.status == 0);
  CHECK(split(reply.out, '\n') == Lines{"k,seed,m,p,error", "4,0,0.25,holds,",
                                        "2,0,,error,\"" + error + '"', "-1,0,-1,fails,"});
  CHECK(split(reply.err, '\n') ==
        Lines{"3 runs", "p: holds in 1 of 3 runs (33.3%), an error in 1",
              "  first counterexample: ensue run m.ens --set k=-1 --seed 0",
              "1 run with an error; the first: " + error,
              "  to repeat it: ensue run m.ens --set k=2 --seed 0"});
}

TEST_CASE("sweep: the interval is Wilson's, and parameter sets that agree do not narrow it") {
  const std::string model =
      "time from 0 to 1\nparam idle = 0\ndefine heads = chance(0.3)\nproperty p: heads";
  const auto score = [&](const std::string& idle) {
    const Reply reply = sweep_of(model, {"--vary", idle, "--seeds", "100", "--format", "json"});
    return nlohmann::json::parse(reply.err)["properties"][0];
  };
  const auto one = score("idle=0");
  const double share = one["share"];
  CHECK(share == one["holds"].get<double>() / 100);
  for (const double end : one["interval"]) {
    CHECK(std::abs(share - end) / std::sqrt(end * (1 - end) / 100) == doctest::Approx(1.959964));
  }
  CHECK(score("idle=1:1:5")["interval"] == one["interval"]);
}

TEST_CASE("sweep: a table as people save it gives the rows of a clean one") {
  const Reply clean = sweep_of_table("rate,mode,lit,seed\n0.25,up,true,4\n1,down,false,2\n");
  CHECK(clean.out.starts_with("rate,mode,lit,seed,top,low,error\n0.25,up,true,4,"));
  CHECK(split(clean.out, '\n').size() == 3);
  for (const std::string table :
       {"\xEF\xBB\xBFRate;Mode;Lit;Seed\r\n0,25;up;TRUE;4\r\n1;down;FALSE;2\r\n;;;\r\n",
        "Sets to try\n\nrate\tmode\tlit\tseed\n0.25\tup\ttrue\t4\n\n1.0\tdown\tfalse\t2",
        "\"\",\"rate\",\"mode\",\"lit\",\"seed\"\n\"1\",2.5E-1,\"up\",TRUE,4\n\"2\",1,down,FALSE,"
        "2\n",
        "seed , rate , mode , lit\n4 , .25 , up , true\n2 , 1 , down , false\n"}) {
    INFO(table);
    CHECK(sweep_of_table(table).out == clean.out);
  }
}

TEST_CASE("sweep: what is wrong in a table is named with its row") {
  for (const auto& [table, cause] : std::map<std::string, std::string>{
           {"rate,size\n0.1,2\n,3\n", "row 3, column `rate`: the value is missing"},
           {"rate,size\n0.1,2\nNA,3\n", "row 3, column `rate`: the value is missing"},
           {"rate\n0.1\n\n7\n0.2\n", "sets.csv, row 4: cannot vary rate=7"},
           {"rate,size\n0.1,2\nhigh,2\n", "sets.csv, row 3: cannot vary rate=high"},
           {"rat\n0.1\n", "did you mean `rate`?"},
           {"rate,seed\n0.1,-1\n", "row 2, column `seed`: a seed is a whole number"},
           {"rate,size\n", "has no rows"}}) {
    const Reply reply = sweep_of_table(table);
    INFO(reply.err);
    CHECK(reply.status == 2);
    CHECK(reply.err.find(cause) != std::string::npos);
  }
}

TEST_CASE("sweep: text never becomes a formula, and is quoted for the shell") {
  const Reply reply = sweep_of("param label = \"a\"\nmeasure `=m` = label\nproperty p: false",
                               {"--vary", "label==1+$x,@a,-b,+c"});
  CHECK(split(reply.out, '\n') == Lines{"label,seed,(=m),p,error", "(=1+$x),0,`=1+$x`,fails,",
                                        "(@a),0,`@a`,fails,", "(-b),0,`-b`,fails,",
                                        "(+c),0,`+c`,fails,"});
  CHECK(reply.err.find("ensue run m.ens --set 'label==1+$x' --seed 0\n") != std::string::npos);
  const Reply failing =
      run_ensue({"sweep", "=m.ens", "-o", "-"}, {{"=m.ens", "define x = 1 / time"}});
  CHECK(failing.out.find(",\"in =m.ens:1:") != std::string::npos);
}

TEST_CASE("sweep: without measures a row has last values, and none for an atom that is not there") {
  CHECK(sweep_of("param n = 1\nsort Cell = 1..n\nstate x(Cell): real default 7\n"
                 "input from 5: x(1, n)",
                 {"--vary", "n=1,2"})
            .out == "n,seed,x(1),x(2),error\n1,0,1,,\n2,0,2,7,\n");
}

TEST_CASE("sweep: an .lt file's constants can be varied, within each of its own runs") {
  const std::string model =
      "end_time(5).\nconstant(gain, 2).\nmodel(m(n:between(1, 2))).\n"
      "interval(0, 1, x(a, n)).\nleadsto([v:real], x(a, v), x(a, v * gain), efgh(0, 0, 1, 1)).";
  CHECK(run_ensue({"sweep", "m.lt", "--vary", "gain=2,3", "-o", "-"}, {{"m.lt", model}}).out ==
        "n,gain,seed,x(a),error\n1,2,0,16,\n1,3,0,81,\n2,2,0,32,\n2,3,0,162,\n");
}

TEST_CASE("sweep: a named run may be an .lt file") {
  const ScratchFolder folder;
  folder.write("old.lt", "end_time(5).\ninterval(1, 3, wet).");
  const std::string model = folder.write(
      "m.ens", "param k = 1\nstate wet\nrun old = \"old.lt\"\nproperty p: wet @ old @ k");
  CHECK(run_ensue({"sweep", model, "--vary", "k=1,2", "-o", "-"}).out ==
        "k,seed,p,error\n1,0,holds,\n2,0,holds,\n");
}

TEST_CASE("sweep: no output replaces a file that any run reads") {
  const ScratchFolder folder;
  const std::string victim = folder.write("victim.csv", "n\n1\n");
  const std::string loader =
      folder.write("loader.ens",
                   "param file = \"other.csv\"\nstate seen(integer)\nload seen from file\n"
                   "measure m = count(N for seen(N))");
  std::string files = "file=" + folder.write("other.csv", "n\n2\n");
  for (int i = 0; i < 70; ++i) files += ',' + folder / (std::to_string(i) + ".csv");
  files += ',' + victim + ",last.csv";
  const std::string comparer = folder.write(
      "comparer.ens", "run r = \"loader.ens\" with file = \"victim.csv\"\nproperty p: seen(1) @ r");
  const std::string stored =
      folder.write("stored.ens", "state n: real\nrun r = \"victim.csv\"\nmeasure m = n @ r");
  for (Lines command : {Lines{loader, "--vary", files}, Lines{comparer}, Lines{stored},
                        Lines{folder.write("n.ens", "param n = 0"), "--table", victim}}) {
    command.insert(command.begin(), {"sweep", "-o", victim});
    INFO(command[3]);
    CHECK(run_ensue(command).err.find("it is an input of this command") != std::string::npos);
    REQUIRE(folder.read("victim.csv") == "n\n1\n");
  }
}

TEST_CASE("sweep: a picture shows the rows, those of an earlier attempt too") {
  const ScratchFolder folder;
  const auto picture = [&](Lines options) {
    options.insert(options.begin(), {"sweep", "m.ens", "--vary", "mode=up,down", "--vary",
                                     "rate=0:0.5:1", "--seeds", "2", "-o", folder / "p.svg"});
    REQUIRE(run_ensue(options, {{"m.ens", swept_model}}).status == 0);
    return folder.read("p.svg");
  };
  const std::string alone = picture({});
  for (const char* text : {"top: mean and range over seeds", "mode = down", ">rate<",
                           "low: share of seeds for which it holds"}) {
    CHECK(alone.find(text) != std::string::npos);
  }
  CHECK(picture({"--seed", "5"}) != alone);
  CHECK(picture({"-o", folder / "t.csv"}) == alone);
  const std::string table = folder.read("t.csv");
  CHECK(picture({"-o", folder.write("t.csv", table.substr(0, table.size() / 2)), "--resume"}) ==
        alone);
}
