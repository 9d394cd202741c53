// Models too large to write down: each limit of the front end, from both sides.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <functional>

#include "base/limits.hpp"
#include "resolve/load.hpp"
#include "support/histories.hpp"

using namespace ensue;

namespace {

std::string numbered(std::size_t count, const std::function<std::string(std::size_t)>& piece) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += piece(i);
  return text;
}

std::string repeated(std::size_t count, const std::string& piece) {
  return numbered(count, [&](std::size_t) { return piece; });
}

// The history of `x`, or else the first error.
std::string outcome_of(const std::string& text) {
  Sources sources;
  sources.add("large.ens", "time from 0 to 2\n" + text);
  try {
    const Model model = load_ens(sources, "large.ens");
    return testing::Histories(Plan(model), {.engine = Engine::events}).text("x");
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("language: brackets nest up to the limit") {
  const auto nested = [](std::size_t depth) {
    return outcome_of("define x = " + repeated(depth, "(") + "1" + repeated(depth, ")"));
  };
  CHECK(nested(limits::nesting) == "1");
  CHECK(nested(limits::nesting + 1) == "this is nested more than 200 deep");
}

TEST_CASE("language: whatever nests is refused long before the stack runs out") {
  for (const char* piece : {"(", "-", "not ", "2 ^ ", "f(", "{", "a => ", "exists X: ", "always ",
                            "if a then ", "a until ", "X in {", "once[", "a @ ("}) {
    INFO(std::string(piece));
    CHECK(outcome_of("property p: " + repeated(100'000, piece)) ==
          "this is nested more than 200 deep");
  }
}

TEST_CASE("language: operators chain up to the limit on levels") {
  const auto chain = [](std::size_t count) {
    return outcome_of("define x = time" + repeated(count, " + 1"));
  };
  CHECK(chain(limits::expression_depth - 2) == "1998, 1 1999");
  CHECK(chain(limits::expression_depth) ==
        "this expression has more than the limit of 2000 levels");
}

TEST_CASE("language: functions expand up to the limit on parts") {
  const auto doubling = [](std::size_t count) {
    const auto next = [](std::size_t i) {
      return fmt::format("function f{}(X) = f{}(X) + f{}(X)\n", i + 1, i, i);
    };
    return outcome_of("function f0(X) = X\n" + numbered(count, next) +
                      fmt::format("define x = f{}(1)", count));
  };
  CHECK(doubling(12) == "4096");
  CHECK(doubling(60) == "once expanded, this has more than the limit of 1000000 parts");
}

TEST_CASE("language: declarations may form a long chain, in either order") {
  for (const char* keyword : {"param", "define"}) {
    const auto link = [&](std::size_t i) {
      return fmt::format("{} v{} = v{} + 1\n", keyword, i, i + 1);
    };
    CHECK(outcome_of("define x = v0\n" + numbered(5'000, link) + "param v5000 = 0") == "5000");
  }
}

TEST_CASE("language: a model may have 10,000 rules") {
  const auto rule = [](std::size_t i) {
    return fmt::format("state s{0}: real default {0}\nrule r{0}: s{0}(V) -> s{1}(V + 1)\n", i,
                       (i + 1) % 10'000);
  };
  CHECK(outcome_of(numbered(10'000, rule) + "define x = s0") == "0, 1 10000");
}
