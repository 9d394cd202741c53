#include "base/render.hpp"

#include <doctest/doctest.h>

#include "base/text.hpp"

using namespace ensue;

namespace {

std::string rendered_at(const std::string& text, const std::string& culprit) {
  Sources sources;
  const auto begin = static_cast<std::uint32_t>(text.find(culprit));
  const auto end = static_cast<std::uint32_t>(begin + culprit.size());
  return render(sources, {{{sources.add("m.ens", text), begin, end}, "wrong"}});
}

}  // namespace

TEST_CASE("render: sorted, each once, with suggestion and notes") {
  Sources sources;
  const FileId file = sources.add("m.ens", "state a\nstate a\n");
  const Diagnostic twice{{file, 14, 15}, "`a` again", "drop one", {{{file, 6, 7}, "first here"}}};
  const Diagnostic odd{.span = {file, 0, 5}, .message = "odd", .severity = Severity::warning};
  CHECK(render(sources, {{{}, "nowhere"}, twice, odd, twice}) == R"(m.ens:1:1: warning: odd
    1 | state a
      | ^~~~~
m.ens:2:7: error: `a` again
    2 | state a
      |       ^
      = help: drop one
m.ens:1:7: note: first here
    1 | state a
      |       ^
ensue: error: nowhere
)");
}

TEST_CASE("render: columns count characters, and the caret counts cells") {
  CHECK(rendered_at("β → 温度 + ω1", "ω1") ==
        "m.ens:1:10: error: wrong\n    1 | β → 温度 + ω1\n      |            ^~\n");
  CHECK(rendered_at("\tx", "x") == "m.ens:1:2: error: wrong\n    1 |     x\n      |     ^\n");
}

TEST_CASE("render: any line ending, a span over lines, and the end of the file") {
  const std::string expected = "m.ens:2:1: error: wrong\n    2 | b\n      | ^\n";
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    CHECK(rendered_at(std::string("a").append(end).append("b").append(end), "b" + end) == expected);
  }
  Sources sources;
  CHECK(render(sources, {{{sources.add("m.ens", "ab"), 2, 2}, "cut"}}) ==
        "m.ens:1:3: error: cut\n    1 | ab\n      |   ^\n");
}

TEST_CASE("render: a file cannot send commands to the terminal") {
  CHECK(rendered_at("\033[2J\xE9 x", "x") ==
        "m.ens:1:7: error: wrong\n    1 | �[2J� x\n      |       ^\n");
}

TEST_CASE("render: a long line is quoted around the place") {
  const std::string text = rendered_at(repeated("é", 5000) + "x" + repeated("é", 5000), "x");
  CHECK(text == "m.ens:1:5001: error: wrong\n    1 | …" + repeated("é", 60) + "x" +
                    repeated("é", 59) + "…\n      | " + repeated(" ", 61) + "^\n");
}

TEST_CASE("render: a flood is cut short, and keeps its errors") {
  Diagnostics flood;
  for (int i = 0; i < 60; ++i) {
    flood.push_back({.message = std::to_string(i), .severity = Severity::warning});
  }
  flood.push_back({.message = "the cause"});
  const std::string text = render({}, flood);
  CHECK(text.starts_with("ensue: error: the cause\n"));
  CHECK(text.ends_with("ensue: 11 more are not shown\n"));
}

TEST_CASE("text: shortening counts cells") {
  CHECK(shortened("abcdefgh", 8) == "abcdefgh");
  CHECK(shortened("abcdefgh", 5) == "ab…gh");
  CHECK(shortened("温度温度温度", 6) == "温…度");
  CHECK(cut_short("abcdefgh", 5) == "abcd…");
}
