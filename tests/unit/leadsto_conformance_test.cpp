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

// By atom without its value: the value at each whole time.
std::map<std::string, std::vector<double>> curves_of(const legacy::History& trace) {
  std::map<std::string, std::vector<double>> curves;
  const Terms& terms = trace.terms();
  for (const legacy::History::Atom& atom : trace.atoms()) {
    const Values parts = terms.arguments(atom.term);
    auto& curve = curves[terms.text(terms.functor(atom.term), parts.first(parts.size() - 1))];
    curve.resize(trace.clock.end, NAN);
    trace.for_each_range(atom, [&](const legacy::History::Range& range) {
      std::fill(curve.begin() + range.from, curve.begin() + range.to, parts.back().as_real());
    });
  }
  return curves;
}

TEST_CASE("the induced-feelings paper's own files give the reference data") {
  const std::map<std::string, std::string> atoms{
      {"world", "world_state(w)"},
      {"sensor", "sensor_state(w)"},
      {"srs_w", "srs(w)"},
      {"preparation", "preparation(b)"},
      {"srs_b", "srs(b)"},
      {"feeling", "feeling(b)"},
      {"omega1", "has_connection_strength(srs(w),preparation(b))"},
      {"X", "memory_traces_including(srs(w))"},
      {"Y", "memory_traces_including_both(srs(w),preparation(b))"},
  };
  const auto files = leadsto_files("paper");
  REQUIRE(files.size() == 3);
  for (const std::filesystem::path& path : files) {
    CAPTURE(path.filename().string());
    Sources sources;
    const legacy::Leadsto file = legacy::load_lt(sources, path);
    const auto curves = curves_of(legacy::run_all(file, {}).traces.front());
    const Lines rows =
        split(contents_of(ENSUE_SOURCE_DIR "/tests/papers/" + path.stem().string() + ".csv"), '\n');
    const Lines header = split(rows.front(), ',');
    REQUIRE(rows.size() > 60);
    for (const std::string& row : std::span(rows).subspan(1)) {
      const Lines cells = split(row, ',');
      for (std::size_t i = 1; i < header.size(); ++i) {
        const double ours = curves.at(atoms.at(header[i])).at(std::stoul(cells[0]));
        REQUIRE_MESSAGE(std::abs(ours - std::stod(cells[i])) <= 1e-9, header[i], " at ", cells[0]);
      }
    }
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
