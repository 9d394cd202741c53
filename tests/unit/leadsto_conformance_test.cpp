// Each case in tests/leadsto/conformance is an .lt file, with either the trace that it must give
// (.expected) or its refusal (.error: the line and column, then phrases of the message).
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "legacy/lt/run.hpp"
#include "support/leadsto.hpp"

namespace ensue::testing {
namespace {

// The expected form lists `trace NAME`, `times START END` and `ATOM<tab>TRUTH<tab>FROM<tab>TO`.
std::string expected_as_tr(const std::string& expected) {
  std::string tr;
  std::string name;
  for (const std::string& line : split(expected, '\n')) {
    if (const Lines cells = split(line, '\t'); cells.size() == 4) {
      tr += fmt::format("atom_trace({}key, ({}), [range({}, {}, {})]).\n", name, cells[0], cells[2],
                        cells[3], cells[1]);
    } else if (line.starts_with("trace ")) {
      name = line.substr(6) + ", ";
    } else {
      const Lines words = split(line, ' ');
      tr += fmt::format("times({0}{1}, {2}, {2}).\n", name, words.at(1), words.at(2));
    }
  }
  return tr;
}

Lines times_in(const std::string& tr) {
  Lines lines = split(tr, '\n');
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with("times("); });
  std::ranges::sort(lines);
  return lines;
}

void check_refusal(const std::string& text, const Lines& expected) {
  const Lines errors = lt_errors(text);
  REQUIRE(errors.size() == 1);
  CAPTURE(errors.front());
  CHECK(errors.front().starts_with(expected.front() + ":"));
  for (const std::string& phrase : expected)
    CHECK(errors.front().find(phrase) != std::string::npos);
}

TEST_CASE("every conformance case gives its trace or its refusal") {
  const auto files = leadsto_files("conformance");
  REQUIRE(files.size() > 70);
  for (std::filesystem::path path : files) {
    CAPTURE(path.filename().string());
    const std::string text = contents_of(path);
    if (std::filesystem::exists(path.replace_extension(".error"))) {
      check_refusal(text, split(contents_of(path), '\n'));
      continue;
    }
    const std::string expected = expected_as_tr(contents_of(path.replace_extension(".expected")));
    std::string actual;
    REQUIRE_NOTHROW(actual = run_lt(text));
    CHECK(times_in(actual) == times_in(expected));
    // The last bit of a sine or a logarithm depends on the maths library.
    const auto rounded = [](Value x) {
      return Value::real(std::stod(fmt::format("{:.12g}", x.as_real())));
    };
    CHECK(first_mismatch(ranges_in(actual, rounded), ranges_in(expected, rounded)) == "");
  }
}

TEST_CASE("a conformance case saved on Windows gives the same trace") {
  for (std::filesystem::path path : leadsto_files("conformance")) {
    CAPTURE(path.filename().string());
    const std::string text = contents_of(path);
    if (std::filesystem::exists(path.replace_extension(".error"))) continue;
    std::string saved = "\xEF\xBB\xBF% caf\xE9\r\n";
    for (const std::string& line : split(text, '\n')) saved += line + "\r\n";
    CHECK(run_lt(saved + '\x1A') == run_lt(text));
  }
}

}  // namespace
}  // namespace ensue::testing
