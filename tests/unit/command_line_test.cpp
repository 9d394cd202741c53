// The frame of the program: help, options, messages and exit statuses.
#include <doctest/doctest.h>

#include "cli/progress.hpp"
#include "support/program.hpp"

using namespace ensue;
using namespace ensue::testing;

namespace {

const std::string counter_model = R"(time from 0 to 3
param rate = 1
state count_of: real default 0
rule grow: count_of(N) -> count_of(N + rate)
)";

Reply run_counter(std::vector<std::string> options) {
  options.insert(options.begin(), {"run", "m.ens"});
  return run_ensue(options, {{"m.ens", counter_model}});
}

std::string refusal_of(const Reply& reply) {
  CHECK(reply.status == 2);
  CHECK(reply.out.empty());
  return reply.err;
}

}  // namespace

TEST_CASE("command line: help has examples, and a bare call is bad input") {
  const Reply help = run_ensue({"run", "--help"});
  CHECK(help.status == 0);
  for (const char* part : {"--set NAME=VALUE", "--final", "Examples:\n  ensue run "}) {
    CHECK(help.out.find(part) != std::string::npos);
  }
  CHECK(refusal_of(run_ensue({})) == run_ensue({"--help"}).out);
  CHECK(run_ensue({"--version"}).out.starts_with("ensue 0."));
}

TEST_CASE("command line: slips get a suggestion") {
  CHECK(refusal_of(run_ensue({"rnu", "m.ens"})) ==
        "ensue: error: there is no command `rnu`\n      = help: did you mean `run`?\n");
  CHECK(refusal_of(run_ensue({"m.ens"})).ends_with("did you mean `ensue run m.ens`?\n"));
  CHECK(run_ensue({"help", "run"}).out.starts_with("Simulate a model"));
  CHECK(refusal_of(run_counter({"--sede=3"})) ==
        "ensue: error: `ensue run` has no option `--sede`\n      = help: did you mean `--seed`?\n");
  CHECK(refusal_of(run_counter({"--engine", "event"})) ==
        "ensue: error: `--engine` takes auto, events or native, not `event`\n"
        "      = help: did you mean `events`?\n");
  CHECK(refusal_of(run_counter({"other.ens"})) ==
        "ensue: error: `other.ens` is one argument too many for `ensue run`\n"
        "      = help: see `ensue run --help`\n");
  CHECK(refusal_of(run_ensue({"run"})) ==
        "ensue: error: MODEL is required\n      = help: see `ensue run --help`\n");
  CHECK(refusal_of(run_counter({"--set", "rat=2"})).ends_with("did you mean `rate`?\n"));
  CHECK(refusal_of(run_counter({"--record", "count_on"})).ends_with("did you mean `count_of`?\n"));
}

TEST_CASE("command line: bad values name their option") {
  CHECK(refusal_of(run_counter({"--seed", "-1"})) ==
        "ensue: error: `--seed` takes a whole number of at least 0, not `-1`\n");
  CHECK(refusal_of(run_counter({"--every", "0"})) ==
        "ensue: error: `--every` takes a whole number of at least 1, not `0`\n");
  CHECK(refusal_of(run_counter({"--threads", "99999"})) ==
        "ensue: error: `--threads` takes a whole number of at most 4096, not `99999`\n");
  CHECK(refusal_of(run_counter({"--every", "2", "--final"})) ==
        "ensue: error: `--every` and `--final` exclude each other\n");
  CHECK(refusal_of(run_counter({"--set", "rate"}))
            .starts_with("ensue: error: `--set` takes NAME=VALUE, not `rate`\n"));
  CHECK(refusal_of(run_counter({"-o", "trace.xls"}))
            .starts_with("ensue: error: cannot tell what to write to trace.xls\n"));
  CHECK(refusal_of(run_ensue({"run", "missing.ens"})) ==
        "ensue: error: cannot read missing.ens: No such file or directory\n");
  CHECK(refusal_of(run_ensue({"run", "t.CSV"})).starts_with("ensue: error: t.CSV is not a model"));
}

TEST_CASE("command line: options stand anywhere, and the last value wins") {
  CHECK(run_ensue({"run", "--set", "rate=9", "--set", "rate = 0.5", "m.ens", "--end", "9",
                   "--end=2", "--threads", "1", "-o", "-"},
                  {{"m.ens", counter_model}})
            .out == "time,count_of\n0,0\n1,0.5\n");
}

TEST_CASE("command line: the seed decides the draws, and the engine does not") {
  const auto drawn = [](const std::string& seed, const std::string& engine) {
    return run_ensue({"run", "m.ens", "--seed", seed, "--engine", engine, "-o", "-"},
                     {{"m.ens", "define x = uniform(0, 1)"}})
        .out;
  };
  CHECK(drawn("010", "events") == drawn("10", "native"));
  CHECK(drawn("10", "auto") != drawn("11", "auto"));
}

TEST_CASE("command line: the native engine names the rule that it cannot run") {
  const std::string model = ENSUE_SOURCE_DIR "/models/examples/rain.ens";
  CHECK(refusal_of(run_ensue({"run", model, "--engine", "native"})).find("notice") !=
        std::string::npos);
}

TEST_CASE("command line: LP3 as the paper prints it leads to the slip, and leaves no file") {
  const ScratchFolder folder;
  const std::string model = R"(sort Body = {b}
state preparation(Body): real default 0
state feeling(Body): real default 0
rule LP3: feeling(b, V2) & preparation_state(b, V3) -> preparation(b, V2 + V3)
show feelnig
)";
  const std::vector<std::string> call{"run", "m.ens", "-o", folder / "out.csv"};
  const std::string message = refusal_of(run_ensue(call, {{"m.ens", model}}));
  CHECK(message.starts_with("m.ens:4:28: error: "));
  CHECK(message.find(R"(
    4 | rule LP3: feeling(b, V2) & preparation_state(b, V3) -> preparation(b, V2 + V3)
      |                            ^~~~~~~~~~~~~~~~~)") != std::string::npos);
  CHECK(message.find("= help: did you mean `preparation`?\nm.ens:5:6: error: ") !=
        std::string::npos);
  CHECK(message.find('\033') == std::string::npos);
  CHECK(run_ensue(call, {{"m.ens", model}}, 80).err.find("\033[1;31merror:") != std::string::npos);
  CHECK(folder.names().empty());
}

TEST_CASE("command line: the progress bar is for terminals, and is taken away") {
  const auto shown = [](bool is_terminal) {
    StringOutput output;
    const cli::Stream stream{output, is_terminal, false, 30};
    cli::ProgressBar(stream, {}).show(0.5);
    return output.text;
  };
  CHECK(shown(false).empty());
  CHECK(shown(true).starts_with("\r\033[K█████░░░░░  50%  "));
  CHECK(shown(true).ends_with(" left\r\033[K"));
}

TEST_CASE("graph: states and clauses, with names that stay text") {
  const std::string model = R"(state `a"&\N`
state b
input from 0 to 1: `a"&\N`
rule r "why": `a"&\N` ->[2] b
)";
  const ScratchFolder folder;
  CHECK(run_ensue({"graph", "m.ens", "-o", folder / "m.dot"}, {{"m.ens", model}}).status == 0);
  const std::string dot = folder.read("m.dot");
  CHECK(dot == run_ensue({"graph", "m.ens"}, {{"m.ens", model}}).out);
  for (const char* part : {R"(n0 [label="a\"&amp;\\N")", R"(n2 [label="r\n[2]", shape=box)",
                           R"(tooltip="why")", "n0 -> n2;", "n2 -> n1;", "n3 -> n0;"}) {
    CHECK_MESSAGE(dot.find(part) != std::string::npos, dot);
  }
  CHECK(run_ensue({"graph", "m.ens", "-o", "m.bmp"}, {{"m.ens", model}}).status == 2);
}

TEST_CASE("--end is not silently ignored beside a stored trace") {
  const Reply reply = run_ensue({"check", "m.ens", "--trace", "t.csv", "--end", "1"},
                                {{"m.ens", "state x: real\nproperty low: always x < 1\n"},
                                 {"t.csv", "time,x\n0,0\n1,0\n2,5\n"}});
  CHECK(reply.status == 2);
  CHECK(reply.err.find("`--end` has no run to change") != std::string::npos);
}

TEST_CASE("a .json trace is checked under the options that made it") {
  const ScratchFolder folder;
  const std::string model =
      folder.write("m.ens",
                   "param limit = 5\nstate x: real\nfact x(limit - 1)\n"
                   "define y = x + 0 * time\nproperty low: always y < limit\n");
  const std::string trace = folder / "t.json";
  REQUIRE(run_ensue({"run", model, "--set", "limit=50", "-o", trace}).status == 0);
  CHECK(run_ensue({"check", model, "--trace", trace}).status == 0);
  CHECK(run_ensue({"check", model, "--trace", trace, "--set", "limit=7"}).status == 1);
}

TEST_CASE("no output takes the place of what a named run reads, and that can still be read") {
  const ScratchFolder folder;
  folder.write("x.csv", "x\n3\n");
  folder.write("other.ens", "state x: real\nload x from \"x.csv\"\n");
  const std::string moving = folder.write("moving.ens", "define x = 1 + time\n");
  for (const std::string name : {"seen.csv", "seen.json", "seen.tr", "other.ens"}) {
    INFO(name);
    const std::string input = folder / (name == "other.ens" ? "x.csv" : name);
    if (name != "other.ens") REQUIRE(run_ensue({"run", moving, "-o", input}).status == 0);
    const std::string model =
        folder.write("m.ens", "param k = 1\ndefine x = k * time\nrun o = \"" + name +
                                  "\"\nproperty above: always (x @ o > 0)\n");
    const Reply refused = run_ensue({"run", model, "-o", input});
    CHECK(refused.status == 2);
    CHECK_MESSAGE(refused.err.find("input") != std::string::npos, refused.err);
    const Reply swept = run_ensue({"sweep", model, "--vary", "k=1,2", "-o", "-"});
    CHECK_MESSAGE(swept.out.find("2,0,holds") != std::string::npos, swept.out, swept.err);
  }
}
