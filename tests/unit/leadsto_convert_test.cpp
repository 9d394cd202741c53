// The converter checks its own work, so these tests go the user's way instead: through the commands
// and their files. In tests/leadsto/convert, each .ens is what its .lt must become.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "support/leadsto.hpp"
#include "support/program.hpp"

namespace ensue::testing {
namespace {

Reply converted(const std::string& text, const Lines& options = {}) {
  Lines arguments{"convert", "old.lt"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return run_ensue(arguments, {{"old.lt", text}});
}

Lines trace_of(const std::string& name, const std::string& text, const Lines& options) {
  const ScratchFolder folder;
  Lines arguments{"run", name, "--engine", "events", "-o", folder / "trace.tr"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  const Reply outcome = run_ensue(arguments, {{name, text}});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return ranges_in(folder.read("trace.tr"), canonical);
}

void check_same_trace(const std::string& lt, const std::string& ens, const Lines& options = {}) {
  CHECK(first_mismatch(trace_of("new.ens", ens, options), trace_of("old.lt", lt, options)) == "");
}

TEST_CASE("every conformance case converts to the same trace, or is refused for a reason") {
  const std::map<std::string, std::string> refusals{
      {"cwa_patterns", "`not_fault_to_never`: `fault/2` and `fault/1` would be two states"},
      {"model_traces", "as with --set tea=green --set Minutes=2"},
      {"number_identity", "the rule `left_to_never`: at time 1, the new model would make `never`"},
      {"syntax_bar", "only some atoms of `|/2` are closed-world"},
      {"var_sort_filters", "the rule `crate_to_is_small`"},
  };
  for (const std::filesystem::path& path : leadsto_files("conformance")) {
    const std::string name = path.stem();
    CAPTURE(name);
    const std::string text = contents_of(path);
    const Reply outcome = converted(text);
    if (name.starts_with("refuse_") || refusals.contains(name)) {
      CHECK(outcome.status == 2);
      CHECK(outcome.out == "");
      if (refusals.contains(name)) CHECK(outcome.err.find(refusals.at(name)) != std::string::npos);
    } else {
      REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
      check_same_trace(text, outcome.out);
    }
  }
}

TEST_CASE("the paper's files convert to states with values, and keep their parameters") {
  for (const std::filesystem::path& path : leadsto_files("paper")) {
    const std::string text = contents_of(path);
    const std::string ens = converted(text, {"--end", "400"}).out;
    CHECK(ens.find("\nstate srs(World + Body): real\n") != std::string::npos);
    CHECK(ens.find("\nrule LP1: world_state(S, V) -> sensor_state(S, V)\n") != std::string::npos);
    check_same_trace(text, ens, {"--end", "400", "--set", "beta=0.25"});
  }
}

TEST_CASE("a converted model reads as it should, and has the same trace under another seed") {
  for (std::filesystem::path path : leadsto_files("convert")) {
    CAPTURE(path.filename().string());
    const std::string text = contents_of(path);
    const std::string ens = converted(text).out;
    const std::string expected = contents_of(path.replace_extension(".ens"));
    CHECK(first_mismatch(split(ens, '\n'), split(expected, '\n')) == "");
    check_same_trace(text, ens, {"--seed", "77"});
    std::string saved;
    for (const std::string& line : split(text, '\n')) saved += line + "\r\n";
    CHECK(converted(saved).out == ens);
  }
}

TEST_CASE("a constant dt can be set after conversion, whether or not it is the step") {
  for (const std::string value : {"0.25", "1", "2"}) {
    for (const std::string step : {"1", "dt"}) {
      const std::string text = fmt::format(
          "end_time(9). constant(dt, {0}). interval(0, {1}, x(8)).\n"
          "leadsto([v:real], x(v), x(v + dt), efgh(0, 0, {1}, {1})).",
          value, step);
      const Reply outcome = converted(text);
      REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
      check_same_trace(text, outcome.out, {"--set", "dt=0.5"});
    }
  }
}

TEST_CASE("atoms that differ only as 1 and 1.0 are one in every stored trace") {
  const ScratchFolder folder;
  const std::string old =
      folder.write("old.lt", "interval(0, 2, p(1)). interval(4, 6, p(1.0)). interval(3, 5, p(2)).");
  REQUIRE(run_ensue({"convert", old, "-o", folder / "new.ens"}).status == 0);
  for (const std::string name : {"old.csv", "old.json", "old.tr"}) {
    const std::string other = folder / ("new" + name.substr(3));
    REQUIRE(run_ensue({"run", old, "-o", folder / name}).status == 0);
    REQUIRE(run_ensue({"run", folder / "new.ens", "-o", other}).status == 0);
    const Reply outcome = run_ensue({"diff", folder / name, other});
    CHECK_MESSAGE(outcome.status == 0, outcome.out, outcome.err);
  }
}

TEST_CASE("a state with two values at once stays true or false") {
  const std::string ens = converted("interval(0, 2, level(0.5)). interval(1, 3, level(0.25)).").out;
  CHECK(ens.find("state level(real) open\n") != std::string::npos);
}

TEST_CASE("one run of a family converts, with its own draws") {
  const std::string text =
      "model(trial(n:between(1, 3))). periodic(0, 1, 2, toss).\n"
      "leadsto(toss, pxor(0.5, heads(n), tails), standard).";
  const Reply outcome = converted(text, {"--set", "n=2"});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(outcome.out.find("choose(0.5: heads(2), else: tails)") != std::string::npos);
}

TEST_CASE("what would draw differently is refused by name") {
  const std::string start = "periodic([n:between(1, 2)], 0, 2, 3, go(n)).\n";
  for (const std::string rule : {"leadsto(go(1), pxor(0.5, a, b), efgh(1, 1, 0, 0)).",
                                 "leadsto([n:between(1, 2)], go(n), a, efgh(0, n, 1, 1))."}) {
    const Reply outcome = converted(start + rule);
    CHECK(outcome.status == 2);
    CHECK(outcome.err.find("old.lt:2:1: error: cannot convert the rule `go_to_a`") == 0);
  }
}

TEST_CASE("a refusal leaves no file, and a conversion needs the right endings") {
  const ScratchFolder folder;
  const std::string model = folder.write("old.lt", "interval(0, 1, and(a(1), a(1.0))).");
  CHECK(run_ensue({"convert", model, "-o", folder / "new.ens"}).status == 2);
  CHECK(run_ensue({"convert", model, "-o", folder / "new.csv"}).status == 2);
  CHECK(run_ensue({"convert", folder / "new.ens"}).status == 2);
  CHECK(folder.names() == Lines{"old.lt"});
}

}  // namespace
}  // namespace ensue::testing
