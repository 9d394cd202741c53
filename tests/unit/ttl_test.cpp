#include <doctest/doctest.h>
#include <fmt/core.h>

#include <filesystem>

#include "legacy/fm/fm.hpp"
#include "support/program.hpp"

using namespace ensue;

namespace {

// As expected.txt has them.
std::string ttl_verdicts(legacy::FmCheck& fm) {
  std::string lines;
  for (const Finding& finding : check(fm.model(), fm.evidence()).findings) {
    const bool is_definite = finding.verdict == Verdict::holds || finding.verdict == Verdict::fails;
    lines +=
        fmt::format("{}\t{}\n", finding.property->name,
                    is_definite ? fmt::format("{}", finding.verdict == Verdict::holds) : "error");
  }
  return lines;
}

const char* const harbour = R"(
atom_trace(k, tide, [range(12, 20, false), range(4, 12, true), range(0, 4, false)]).
atom_trace(k, gull, [range(1, 2, true)]).
atom_trace(k, depth(2), [range(0, 4, true)]).
atom_trace(k, depth(4.0), [range(4, 12, true)]).
atom_trace(k, depth(2.5), [range(12, 18, true)]).
atom_trace(k, depth(low), [range(18, 20, true)]).
atom_trace(k, mark(4), [range(0, 20, true)]).
atom_trace(k, mark(5), [range(0, 20, true)]).
atom_trace(k, moored(1, red), [range(3, 6, true)]).
atom_trace(k, did(sign(log)), [range(3, 6, true)]).
atom_trace(k, (input(ann)|told(depth(3))), [range(5, 6, true)]).
atom_trace(k, (radio|calm), [range(5, 6, true)]).
cwa(moored(_, red)).
cwa(pair(X, X)).
times(0, 20, 20).
)";

// The property `p` among other entries, on the harbour and on a shorter trace if it names one.
struct TtlCase {
  explicit TtlCase(const std::string& formula, const std::string& others = "") {
    sources.add("p.fm", fmt::format("{}\ndenotes(p, {}).\n", others, formula));
    sources.add("harbour.tr", harbour);
    sources.add("short.tr", "atom_trace(k, tide, [range(0, 2.5, true)]). times(0, 2.5, 2.5).");
    std::vector<legacy::TraceSource> traces{{"", "harbour.tr"}};
    if (formula.find("trace2") != std::string::npos) traces.push_back({"", "short.tr"});
    legacy::FmCheck fm(sources, "p.fm", traces);
    const Finding finding = check(fm.model(), fm.evidence()).findings.back();
    result = finding.errors.empty() ? name_of(finding.verdict) : finding.errors.front().message;
    verdict = finding.verdict;
    for (const Diagnostic& warning : fm.model().warnings) {
      warnings += fmt::format("{} / {}\n", warning.message, warning.suggestion);
    }
  }

  Sources sources;
  Verdict verdict;
  std::string result;
  std::string warnings;
};

std::string ttl(const std::string& formula, const std::string& others = "") {
  return TtlCase(formula, others).result;
}

bool ttl_warns(const std::string& formula, const std::string& words) {
  return TtlCase(formula).warnings.find(words) != std::string::npos;
}

}  // namespace

TEST_CASE("ttl: the conformance cases") {
  int cases = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(ENSUE_SOURCE_DIR "/tests/ttl/conformance")) {
    const std::filesystem::path& folder = entry.path();
    CAPTURE(folder);
    std::vector<legacy::TraceSource> traces;
    for (const char* name : {"trace1.tr", "trace2.tr", "trace3.tr"}) {
      if (std::filesystem::exists(folder / name)) traces.push_back({"", folder / name});
    }
    Sources sources;
    legacy::FmCheck fm(sources, folder / "properties.fm", traces);
    CHECK(ttl_verdicts(fm) == sources[sources.read(folder / "expected.txt")].text);
    ++cases;
  }
  CHECK(cases == 16);
}

TEST_CASE("ttl: what the original got wrong") {
  for (const std::string formula : {
           "and(2 = 2.0, f(2) = f(2.0), sum([i:between(1, 2)], i) = 3, 7 mod 2 = 1, sin(0) = 0)",
           "not(exists([2<i:between(1, 9)<4], i > 3))",
           "not(exists([i:between(1, 9)>2.5], i = 2))",
           "not(3 < 2 < 5)",
           "exists([x:real=2.5], holds(state(trace1, 13), depth(x), true))",
           "exists([x:real], and(holds(state(trace1, 13), depth(2*x), true), x = 1.25))",
           "exists([n:size], n + 1 = 3)",
           "'|='(state(trace1, 5), and(tide, mark(4), mark(5)))",
           "forall([t:interval], not(later(t)))",
           "sum([i:between(1, 3), j:between(1, 3)>i], 1) = 3",
       }) {
    CAPTURE(formula);
    CHECK(ttl(formula,
              "sortdef(size, [1, 2]). denotes(later(u:interval), forall([t:interval], t > u)).") ==
          "holds");
  }
  CHECK(TtlCase("forall([t:interval], begin(t+1) > 0)").verdict == Verdict::error);
}

TEST_CASE("ttl: unbounded variables take their values from the trace") {
  for (const std::string formula : {
           "exists([d:real], and(d > 3, holds(state(trace1, 5), depth(d), true)))",
           "not(exists([d:integer], holds(state(trace1, 5), depth(d), true)))",
           "exists([d:integer], and(holds(state(trace1, 13), depth(d/2), true), d = 5))",
           "exists([d:real], and(holds(state(trace1, 0), depth(10-(d+1)), true), d = 7))",
           "not(exists([d:real], and(holds(state(trace1, 5), depth(d), true),"
           "                         holds(state(trace1, 5), mark(d), true))))",
           "exists([d:real, m:real], and(holds(state(trace1, 5), depth(d), true),"
           "                             holds(state(trace1, 5), mark(m), true), m = d))",
           "exists([d:real], and(or(holds(state(trace1, 19), depth(d), true),"
           "                        holds(state(trace1, 19), mark(d), true)), d = 5))",
           "exists([d:real], and(exists([t:interval], holds(state(trace1, time(t)), depth(d), "
           "true)),"
           "                     d = 2.5))",
           "exists([k:integer], and(holds(state(trace1, k+3), tide, true), k = 8))",
           "exists([k:integer], and(or(holds(state(trace1, k), gull, true),"
           "                           holds(state(trace1, 0), mark(k-30), true)), k = 35))",
           "forall([k:integer], implies(holds(state(trace1, time(k)), tide, true), k = 1))",
           "forall([1<=i:integer<4], i*i < 10)",
           "forall([4>i:integer>=1], exists([j:between(i, i+1)], j > i))",
           "exists([x:real], true)",
           "exists([x:real], holds(state(trace1, 5, input(ann)), told(depth(x)), true))",
       }) {
    CAPTURE(formula);
    CHECK(ttl(formula) == "holds");
  }
  CHECK(TtlCase("exists([x:real], x > 3)").verdict == Verdict::error);
  CHECK(TtlCase("exists([x:real], holds(state(trace1, x), tide, true))").verdict == Verdict::error);
  CHECK(ttl("sum([x:real], 1) > 0") == "`sum` cannot run over the infinite sort `real`");
}

TEST_CASE("ttl: a range of times may reach past the time line") {
  const std::string tide = "holds(state(trace1, time(u)), tide, true)";
  const std::string clocked = "holds(state(trace1, u), tide, true)";
  const auto for_some_t = [](const std::string& formula) {
    return ttl("exists([t:interval], and(holds(state(trace1, time(t)), tide, true), " + formula +
               "))");
  };
  CHECK(for_some_t("exists([u:between(t, last_interval)], " + tide + ")") == "holds");
  CHECK(for_some_t("exists([u:between(t + 1, t + 9)], " + tide + ")") == "fails");
  CHECK(for_some_t("forall([u:between(t, last_interval - 1)], " + tide + ")") == "holds");
  CHECK(for_some_t("exists([u:between(t, last_interval + 1)], u = 3)") == "holds");
  CHECK(for_some_t("exists([u:between(t - 2, t)], and(u < 0, not(" + tide + ")))") == "holds");
  CHECK(for_some_t("exists([u:between(t - 9, t + 3)], " + clocked + ")") == "holds");
  CHECK(for_some_t("exists([t - 9 < u:integer < t + 3], " + clocked + ")") == "fails");
  CHECK(for_some_t("exists([u:between(t, t + 30)], or(" + clocked + ", u = 31))") == "holds");
}

TEST_CASE("ttl: a claim that an atom has some value fails where it has none") {
  const auto deep_until = [](const std::string& end, const std::string& test) {
    return ttl("forall([t:interval, u:interval>=t, x:real], implies(and(begin(u) < " + end +
               ", holds(state(trace1, time(t)), depth(x), true)), exists([y:real], and(" + test +
               ", holds(state(trace1, time(u)), depth(y), true)))))");
  };
  CHECK(deep_until("12", "y >= x") == "holds");
  CHECK(deep_until("18", "y >= x") == "fails");
  CHECK(deep_until("18", "y >= x - 2") == "holds");
  CHECK(deep_until("20", "y >= x - 2") == "fails");
}

TEST_CASE("ttl: the closed world covers unlisted atoms, but supplies no values") {
  const std::string paint = "sortdef(paint, [red, blue]).";
  CHECK(ttl("forall([i:between(1, 3)], holds(state(trace1, 0), moored(i, red), false))") ==
        "holds");
  CHECK(ttl("forall([c:paint], holds(state(trace1, 0), moored(2, c), false))", paint) == "fails");
  CHECK(ttl("exists([i:integer>1], holds(state(trace1, 0), moored(i, red), false))") == "fails");
  CHECK(ttl("exists([i:integer], holds(state(trace1, 0), moored(i, red), false))") == "holds");
  CHECK(ttl("holds(state(trace1, 4), moored(1, red), false)") == "fails");
  CHECK(ttl("holds(state(trace2, 1), moored(2, red), false)") == "fails");
  CHECK(ttl("holds(state(trace1, 20), moored(2, red), false)") == "fails");
  CHECK(
      ttl("forall([a:paint, b:paint], implies(holds(state(trace1, 0), pair(a, b), false), a = b))",
          paint) == "holds");
}

TEST_CASE("ttl: the rarer forms") {
  const std::string entries = R"(
    content(type(save_fm_editor('p.fm'))).
    constant(limit(high), 2*unit). constant(unit, 6). constant(now, state(trace1, 5)).
    constant(rising, holds(now, tide, true)).
    sortdef(bird, [gull, tern]). sortdef(agent, [ann]).
    denotes(below(x:real, k:level), x < limit(k)).
    denotes(unfinished, and(holds(_, tide), undefined)).)";
  for (const std::string formula : {
           "and(rising, below(11, high), not(below(12, high)))",
           "<=(1, <(2, 3))",
           "exists([b:bird], holds(state(trace1, 1), b, true))",
           ("exists([agent:agent], holds(state(trace1, 5, input(agent:agent)), told(depth(3)), "
            "true))"),
           "not(holds(now, (input(ann)|told(depth(3))), true))",
           "and(holds(now, (radio|calm), true), holds(now, did(sign(log)), true))",
           "and(holds(now, gull, unknown), not(holds(now, tide, unknown)))",
           "and('|='(now, iff(tide, mark(4))), not('|='(now, iff(tide, gull))))",
           "'|='(state(trace1, 0), not(iff(tide, mark(4))))",
           "itef(rising, [tev(4, 6, x:integer)], holds(now, mark(x), true))",
           "closure(i:between(1, 3), 0, a:integer, 10*a+i) = 123",
           "not(holds(state(trace1, time(interval(99))), tide, false))",
           "forall([t:'TIME_INTERVAL'], t:interval-1 < last_interval)",
       }) {
    CAPTURE(formula);
    CHECK(ttl(formula, entries) == "holds");
  }
}

TEST_CASE("ttl: a broken property says why") {
  CHECK(ttl("q", "denotes(q, not(p)).") == "the property `p` is recursive: p -> q -> p");
  CHECK(ttl("exists([t:interval], s:interval > 0)") == "the variable `s` is not declared");
  CHECK(ttl("exists([t:interval], t:real > 0)") ==
        "the variable `t` has the sort `interval`, not `real`");
  CHECK(ttl("exists([t:interval], q(t))", "denotes(q(x:real), true).") ==
        "this variable has the sort `interval`, but `q` takes `real` here");
  CHECK(ttl("q(b)", "denotes(q(a), true).") == "no definition of `q` fits these arguments");
  CHECK(ttl("q", "denotes(q, true). denotes(q, false).") == "`q` is defined twice");
  CHECK(ttl("exists([x:fruit], true)") == "the sort `fruit` is not defined");
  CHECK(ttl("exists([depth:interval], 1 + dpeth > 0)") == "`dpeth` is not a number");
  CHECK(ttl("c > 0", "constant(c, c + 1).") == "the constant `c` is recursive: c -> c");
  CHECK(ttl("q(1)", "denotes(q(x:real), external(default)).").ends_with("is not supported"));
  CHECK(ttl("nash_distance(1, 2) > 0").ends_with("is not supported"));
  CHECK(ttl("1 / 0 > 0") == "division by zero");

  std::string doubling = "denotes(q0(x:real), x > 0).";
  for (int i = 1; i <= 40; ++i) {
    doubling += fmt::format("\ndenotes(q{}(x:real), q{}(x + x)).", i, i - 1);
  }
  CHECK(ttl("q40(1)", doubling).ends_with("has more than 1000000 parts"));
}

TEST_CASE("ttl: a syntax error stops only its own property") {
  Sources sources;
  sources.add("p.fm",
              "denotes(a, true).\ndenotes('B c', and(true,)).\ndenotes(d, 'B c').\n"
              "sortdef(s, [a b]).\ndenotes(e, false).\n");
  sources.add("harbour.tr", harbour);
  legacy::FmCheck fm(sources, "p.fm", {{"", "harbour.tr"}});
  CHECK(ttl_verdicts(fm) == "a\ttrue\nB c\terror\nd\terror\ne\tfalse\n");
  CHECK(fm.errors().size() == 1);
}

TEST_CASE("ttl: pitfalls get warnings, and sound properties none") {
  CHECK(ttl_warns("holds(state(trace1, 3), gull, false)", "never false"));
  CHECK(ttl_warns("exists([t:interval], holds(state(trace1, t), tide, true))", "write `time(t)`"));
  CHECK(ttl_warns("exists([t:interval], holds(state(trace1, time(t+1)), tide, true))",
                  "changes with the atoms"));
  CHECK(ttl_warns("sum([t:interval], case(holds(state(trace1, time(t)), tide, true), 1, 0)) > 0",
                  "counts intervals"));
  CHECK(
      ttl_warns("exists([t:interval, u:interval>t], and(holds(state(trace1, time(t)), tide, true),"
                " holds(state(trace1, time(u)), tide, true)))",
                "one long event"));
  CHECK(ttl_warns("forall([t:interval], holds(state(trace2, time(t)), tide, true))",
                  "a shorter trace"));
  CHECK(ttl_warns("holds(state(trace1, 3), tdie, true)", "did you mean `tide`?"));
  CHECK(ttl_warns("holds(state(trac1, 3), tide, true)", "did you mean `trace1`?"));
  CHECK(ttl_warns("exists([size:between(1, 2)], holds(state(trace1, 3), depth(szie), true))",
                  "did you mean `size`?"));
  CHECK(ttl_warns("holds(state(trace1, 5), told(depth(3)), true)", "only in its part"));
  CHECK(ttl_warns("exists([size:between(1, 2)], szie = 2)", "never equal"));
  CHECK(TtlCase("forall([t:interval], implies(holds(state(trace2, time(t)), tide, true),"
                " exists([u:interval>t], holds(state(trace1, time(u)), tide, false))))")
            .warnings.empty());
}

TEST_CASE("ttl: a property means the same on .tr, .csv and .json") {
  const std::string model = R"(
    end_time(8).
    cwa(rain).
    interval([], range(1, 3.5), rain).
    interval([], range(0, 1), and(level(tank, 0), belief(heat(1.5)))).
    interval([], range(2, 4), (input(ann)|told(rain))).
    leadsto([x:integer], level(tank, x), level(tank, x + 1), standard).)";
  const std::string properties = R"(
    denotes(a, sum([t:interval], case(holds(state(trace1, time(t)), rain, true),
                                      end(t) - begin(t), 0)) = 2.5).
    denotes(b, and(holds(state(trace1, 0), rain, false), last_interval = 2, end(2) = 8)).
    denotes(c, forall([t:interval, u:interval>t, x:integer, y:integer],
      implies(and(holds(state(trace1, time(t)), level(tank, x), true),
                  holds(state(trace1, time(u)), level(tank, y), true)), x < y))).
    denotes(d, holds(state(trace1, 1), level(tank, 1), true)).
    denotes(e, exists([x:real>1], holds(state(trace1, 0), belief(heat(x)), true))).
    denotes(f, holds(state(trace1, 2, input(ann)), told(rain), true)).
    denotes(g, holds(state(trace1, 0, input(ann)), told(rain), false)).)";
  const testing::ScratchFolder folder;
  for (const std::string name : {"run.tr", "run.csv", "run.json"}) {
    CAPTURE(name);
    REQUIRE(testing::run_ensue({"run", "m.lt", "-o", folder / name}, {{"m.lt", model}}).status ==
            0);
    Sources sources;
    sources.add("p.fm", properties);
    legacy::FmCheck fm(sources, "p.fm", {{"", folder / name}});
    CHECK(ttl_verdicts(fm) == "a\ttrue\nb\ttrue\nc\ttrue\nd\ttrue\ne\ttrue\nf\ttrue\ng\tfalse\n");
  }
}

TEST_CASE("ttl: a word among measurements is an error, not an atom that matches nothing") {
  Sources sources;
  sources.add("p.fm",
              "denotes(p, forall([x:real], implies(holds(state(m, 1), level(x), true), x < 2))).");
  sources.add("m.csv", "time,LEVEL\n0,1.5\n1,n/a\n");
  CHECK_THROWS_WITH(legacy::FmCheck(sources, "p.fm", {{"m", "m.csv"}}),
                    "row 3, column `LEVEL`: `n/a` is not a number, unlike the cells above it");
}
