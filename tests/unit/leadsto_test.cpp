// What the .lt format asks for beyond its conformance cases: draws, large entries, and the places
// where the original is wrong.
#include "support/leadsto.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "legacy/lt/load.hpp"

namespace ensue::testing {
namespace {

Lines ranges_of(const std::string& text, const Overrides& overrides = {}, std::uint64_t seed = 0) {
  return ranges_in(run_lt(text, overrides, seed));
}

Lines starting_with(Lines lines, const std::string& start) {
  std::erase_if(lines, [&](const std::string& line) { return !line.starts_with(start); });
  for (std::string& line : lines) line.erase(0, start.size());
  return lines;
}

std::string first_error(const std::string& text) { return lt_errors(text).at(0); }

TEST_CASE("draws depend on the seed, and not on the order of the entries") {
  Lines entries{"cwa(_).",
                "sort_element(coin, tin).",
                "sort_element(coin, gold).",
                "periodic(0, 1, 4, toss).",
                "leadsto(toss, pxor(0.5, a, b), standard).",
                "leadsto(toss, pxor(0.5, a, c), standard).",
                "leadsto(toss, forall([c:coin], pxor(0.5, up(c), down(c))), standard).",
                "leadsto([c:coin], up(c), seen(c), efgh(0, 2, 1, 1))."};
  const auto text = [&] {
    return std::accumulate(
        entries.begin(), entries.end(), std::string(),
        [](const std::string& all, const std::string& entry) { return all + entry + '\n'; });
  };
  const std::string trace = run_lt(text());
  CHECK(trace != run_lt(text(), {}, 1));
  std::ranges::reverse(entries);
  CHECK(trace == run_lt(text()));
}

TEST_CASE("each stretch draws anew, and a nested pxor shares out its part") {
  const Lines ranges = ranges_of(
      "end_time(8000). periodic(0, 1, 2, toss).\n"
      "leadsto(toss, pxor(0.5, pxor(0.5, a, b), c), standard).\n"
      "leadsto(toss, pxor([pxe(0.1, d)]), standard).");
  for (const auto& [atom, share] :
       {std::pair("a ", 0.25), {"b ", 0.25}, {"c ", 0.5}, {"d ", 0.1}}) {
    const auto count = static_cast<double>(starting_with(ranges, atom).size());
    CHECK(std::abs((count / 4000) - share) < 0.03);
  }
}

TEST_CASE("the runs of a family draw independently, and alike when one is run alone") {
  const std::string text =
      "model(trial(n:between(1, 2))). periodic(0, 1, 2, toss).\n"
      "leadsto(toss, pxor(0.5, a, b), standard).";
  const Lines second = starting_with(ranges_of(text), "trial(2) ");
  CHECK(starting_with(ranges_of(text), "trial(1) ") != second);
  CHECK(starting_with(ranges_of(text, {.parameters = {{"n", "2"}}}), "trial(2) ") == second);
}

TEST_CASE("a conjunction of hundreds of facts holds only while they all do") {
  std::string facts = "fact(0)";
  for (int i = 1; i < 300; ++i) facts += fmt::format(",\r\n\tfact({})", i);
  const Lines ranges = ranges_of(
      fmt::format("end_time(400). interval([n:between(0, 299)], n, 302 + (n + 5) mod 9, fact(n)).\n"
                  "interval(350, 352, and({0})). leadsto(and({0}), all, standard).",
                  facts));
  CHECK(starting_with(ranges, "all true ") == Lines{"300 303", "351 353"});
}

TEST_CASE("a rule with eight variables over large sorts grounds none of them") {
  const Lines ranges = ranges_of(
      "end_time(3). cwa(_). constant(s, between(1, 1000000)).\n"
      "interval(0, 1, and(in(1)|told(2, deal(3, price(4, 0.5))), link(4, 5), link(5, 6),\n"
      "                   link(5, 7), shut(7), rate(6, 3))).\n"
      "leadsto([a:s, b:s, c:s, d:s, e:s, f:s, p:real, q:real],\n"
      "        and(not(shut(f)), link(e, f), rate(f, q), link(d, e),\n"
      "            in(a)|told(b, deal(c, price(d, p)))),\n"
      "        out(a)|bid(b, c, f, p * q), standard).");
  CHECK(starting_with(ranges, "out") == Lines{"(1)|bid(2,3,6,1.5) true 1 2"});
}

TEST_CASE("a forall that depends on a variable of its rule is not written out") {
  const Lines ranges = ranges_of(
      "end_time(6). cwa(bids(_)). constant(s, between(1, 100000)).\n"
      "interval(0, 3, bids(7)). interval(2, 5, bids(9)).\n"
      "leadsto([a:s], and(bids(a), forall([b:s \\= a], not(bids(b)))), alone(a), standard).\n"
      "leadsto([a:s], and(bids(a), forall([b:s < a], not(unsure(b)))), sure(a), standard).");
  CHECK(starting_with(ranges, "alone") == Lines{"(7) true 1 3", "(9) true 4 6"});
  CHECK(starting_with(ranges, "sure").empty());
}

TEST_CASE("a change finds its instances through an argument like n + 1") {
  const Lines ranges = ranges_of(
      "end_time(9). interval([n:between(1, 5)], 0, 9, peg(2 * n)). interval(0, 9, peg(1)).\n"
      "interval([n:between(1, 3)], n, n + 2, peg(2 * n + 1)). interval(0, 9, peg(9.0)).\n"
      "interval([n:between(20, 30)], 0, 9, peg(n)).\n"
      "leadsto([n:integer], and(peg(n), peg(1 + n), n < 20), pair(n), standard).");
  CHECK(starting_with(ranges, "pair") == Lines{"(1) true 1 9", "(2) true 2 4", "(3) true 2 4",
                                               "(4) true 3 5", "(5) true 3 5", "(6) true 4 6",
                                               "(7) true 4 6"});
}

TEST_CASE("what the original gets wrong has the answer that the format gives") {
  SUBCASE("a negation resumes on time") {
    const Lines ranges =
        ranges_of("end_time(15). cwa(a). interval(7, 8, a). leadsto(not(a), b, efgh(3, 3, 0, 0)).");
    CHECK(starting_with(ranges, "b true ") == Lines{"11 15", "3 10"});
  }
  SUBCASE("constants and parameters count everywhere, for each run") {
    CHECK(ranges_of("constant(s, 1). constant(l, 0.5). start_time(s). global_lambda(l).\n"
                    "model(m(n:between(5, 6))). end_time(n). interval(0, 9, a).\n"
                    "leadsto(a, b, efgh(0, 2, 1, 1)).") ==
          Lines{"m(5) a true 1 5", "m(5) b true 3 5", "m(6) a true 1 6", "m(6) b true 3 6"});
  }
  SUBCASE("an empty forall holds from the start") {
    CHECK(ranges_of("end_time(4). leadsto(forall([x:between(1, 0)], p(x)), c, standard).") ==
          Lines{"c true 1 4"});
  }
  SUBCASE("meaningful input is no internal error") {
    CHECK(ranges_of("end_time(4). cwa(g(1, _)). cwa(a). cwa(a/0).\n"
                    "interval(2, 3, a). interval(mininf, 1, a).\n"
                    "leadsto(and(1 < 2, a), b, standard).\n"
                    "leadsto([x:between(1, 2)], not(g(x, x)), c(x), standard).") ==
          Lines{"a true 0 1", "a true 2 3", "b true 1 2", "b true 3 4", "c(1) true 1 4"});
  }
}

TEST_CASE("faults that the original lets pass are refused, with their place and cause") {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"leadsto(a, b, efgh(2, 1, 1, 1)).", "1:15: invalid delay efgh(2,1,1,1)"},
      {"leadsto([x:real], a(x), b, efgh(2, 1, 1, 1)).", "1:28: invalid delay efgh(2,1,1,1)"},
      {"leadsto(a, b, 1).", "1:15: `1` is not a delay"},
      {"global_lambda(1.5).", "1:1: `global_lambda` must be from 0 to 1"},
      {"end_time(1). end_time(2).", "1:14: `end_time` is given twice"},
      {"periodic(0, 1, 0, a).", "1:16: a period must be above 0"},
      {"leadsto([x:real], a(x+1), b, standard).", "1:21: the variable `x` is first met in arith"},
      {"leadsto([x:real, y:real], and(a(x), y = x), b, unit).", "1:37: the variable `y` is first"},
      {"leadsto([x:real], a, b, unit).", "1:10: the antecedent does not bind the variable `x`"},
      {"cwa(_). leadsto([x:real], not(a(x)), b, unit).", "1:31: the variable `x` has an infinite"},
      {"leadsto([x:real], a(x:integer), b, unit).", "1:21: the variable `x` has the sort `real`"},
      {"leadsto(a, and(b, 1 < 2), unit).", "1:19: a comparison can only stand in the antecedent"},
      {"interval(0, 1, 1 < 2).", "1:16: a comparison can only stand in the antecedent"},
      {"leadsto(not(and(a, b)), c, unit).", "1:9: `not(and(...))` is not supported"},
      {"leadsto(a, pxor([pxe(0.7, b), pxe(0.7, c)]), unit).", "1:12: a probability, or their sum"},
      {"leadsto(1 < x < 5, a, unit).", "1:15: syntax error: `<` cannot follow `<`"},
      {"sort_element(s, X) :- between(1, 3, X).", "1:1: the Prolog clause for `sort_element/2`"},
      {"helper(X) :- X > 1 ; fail.", "1:1: the Prolog clause for `helper/1` is not supported"},
      {":- dynamic a/1.", "1:1: the Prolog directive `:- dynamic a/1` is not supported"},
      {"interval(0, 1, p(a-b)).", "1:18: at time 0, in interval at line 1: `a` is not a number"},
      {"interval(0, 1, p(4611686018427387904 * 2)).", "1:18: at time 0, in interval at line 1: in"},
  };
  for (const auto& [text, message] : faults) {
    CHECK(first_error(text).substr(0, message.size()) == message);
  }
}

TEST_CASE("an override replaces a constant, also in what is computed from it") {
  const std::string text = "constant(n, 2). constant(twice, 2 * n). interval(0, n, p(twice)).";
  CHECK(ranges_of(text, {.parameters = {{"n", "3"}}}) == Lines{"p(6) true 0 3"});
  CHECK(ranges_of(text, {.end = "1"}) == Lines{"p(4) true 0 1"});
}

TEST_CASE("an antecedent that nothing can make true gets a warning") {
  const auto warnings_of = [](const std::string& antecedent, const std::string& more = "") {
    Sources sources;
    sources.add("m.lt",
                "sortdef(agent, [ann, bob]). interval(0, 1, and(rain, not(sun))).\n"
                "interval([a:agent], 0, 1, knows(a, wet(street))).\n" +
                    more + "leadsto(" + antecedent + ", done, standard).");
    std::string text;
    for (const Diagnostic& warning : legacy::load_lt(sources, "m.lt").warnings) {
      text += warning.message + " (" + warning.suggestion + ")";
    }
    return text;
  };
  CHECK(warnings_of("and(rain, not(sun), knows(bob, wet(street)))") == "");
  CHECK(warnings_of("rian") == "`rian` is read, but nothing sets it (did you mean `rain`?)");
  CHECK(warnings_of("not(rian)") == warnings_of("rian"));
  CHECK(warnings_of("sun").starts_with("`sun` is read, but nothing makes it true"));
  CHECK(warnings_of("knows(ann)").ends_with("(where it is set, it has 2 arguments)"));
  CHECK(warnings_of("knows(anne, wet(street))") ==
        "nothing sets `knows` with `anne` in this place (did you mean `ann`?)");
  CHECK(warnings_of("knows(ann, wet(stret))").ends_with("(did you mean `street`?)"));
  const std::string family = "model(m(who:agent)). interval(0, 1, awake(who)).\n";
  CHECK(warnings_of("awake(bob)", family) == "");
  CHECK(warnings_of("awake(bobb)", family) != "");
}

}  // namespace
}  // namespace ensue::testing
