// Runs every model under tests/language, on each engine that takes it, and every `ens` block of
// docs/language.md. A model states what it expects in comments:
//
//   #> alarm: false, 3 true, 8 false    an atom's first value, then every change with its time
//   #> level(1) at 2.5: 0.25            its value at one time; `none` is unknown or no value
//   #= bounded: holds                   the verdict on a property, or the value of a measure
//   #> set beta=0.5                     as with --set
//   #> end 20                           as with --end
//   ... # error: TEXT                   on this line, with TEXT in its message or suggestion
//   ... # warning: TEXT
//   #> error: TEXT                      with no place in this file; likewise a warning
//
// Any other error or warning fails the test. Files in a folder `parts` are only included.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <sstream>

#include "inquiry/inquiry.hpp"
#include "resolve/load.hpp"
#include "support/histories.hpp"
#include "syntax/parser.hpp"

using namespace ensue;
using testing::Histories;

namespace {

namespace fs = std::filesystem;

struct Complaint {
  Severity severity;
  std::size_t line;  // 0 if it is not in the file.
  std::string text;
};

struct Expectations {
  Overrides overrides;
  std::vector<Complaint> complaints;
  std::vector<std::pair<std::string, std::string>> values;
  std::map<std::string, std::string> results;
};

std::pair<std::string, std::string> cut_at(const std::string& text, std::string_view separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string::npos) return {text, ""};
  return {text.substr(0, at), text.substr(at + separator.size())};
}

Expectations read_expectations(const std::string& text) {
  Expectations expected;
  std::istringstream lines(text);
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.starts_with("#> set ")) {
      const auto [name, value] = cut_at(cut_at(line, "set ").second, "=");
      expected.overrides.parameters.push_back({name, value});
    } else if (line.starts_with("#> end ")) {
      expected.overrides.end = cut_at(line, "end ").second;
    } else if (line.starts_with("#> error: ")) {
      expected.complaints.push_back({Severity::error, 0, cut_at(line, ": ").second});
    } else if (line.starts_with("#> warning: ")) {
      expected.complaints.push_back({Severity::warning, 0, cut_at(line, ": ").second});
    } else if (line.starts_with("#= ")) {
      expected.results.insert(cut_at(line.substr(3), ": "));
    } else if (line.starts_with("#> ")) {
      expected.values.push_back(cut_at(line.substr(3), ": "));
    }
    for (const Severity severity : {Severity::error, Severity::warning}) {
      const char* const mark = severity == Severity::error ? " # error: " : " # warning: ";
      for (std::string rest = cut_at(line, mark).second; !rest.empty();
           rest = cut_at(rest, mark).second) {
        expected.complaints.push_back({severity, number, cut_at(rest, " # ").first});
      }
    }
  }
  return expected;
}

void check_complaints(const Sources& sources, FileId file, const Diagnostics& found,
                      std::vector<Complaint> expected) {
  const std::string& text = sources[file].text;
  for (const Diagnostic& diagnostic : found) {
    const auto line = static_cast<std::size_t>(
        diagnostic.span.file == file
            ? 1 + std::count(text.begin(), text.begin() + diagnostic.span.begin, '\n')
            : 0);
    std::string said = diagnostic.message + "; " + diagnostic.suggestion;
    for (const Note& note : diagnostic.notes) said += "; " + note.message;
    const auto match = std::ranges::find_if(expected, [&](const Complaint& complaint) {
      return complaint.severity == diagnostic.severity && complaint.line == line &&
             said.find(complaint.text) != std::string::npos;
    });
    CHECK_MESSAGE((match != expected.end()), fmt::format("unexpected on line {}: {}", line, said));
    if (match != expected.end()) expected.erase(match);
  }
  for (const Complaint& missed : expected) {
    FAIL_CHECK(fmt::format("missing on line {}: {}", missed.line, missed.text));
  }
}

void check_values(const Histories& histories, const Expectations& expected) {
  for (const auto& expectation : expected.values) {
    const auto [atom, time] = cut_at(expectation.first, " at ");
    const std::string found =
        time.empty() ? histories.text(atom) : histories.text_at(atom, std::stod(time));
    CHECK_MESSAGE(found == expectation.second, expectation.first);
  }
}

void check_results(const Model& model, const Results& results, const Expectations& expected) {
  std::map<std::string, std::string> found;
  const auto note = [&](const std::string& name, std::string_view result,
                        const Diagnostics& errors) {
    found[name] = errors.empty() ? result : errors.front().message;
  };
  for (const Finding& finding : results.findings) {
    note(finding.property->name, name_of(finding.verdict), finding.errors);
  }
  for (const Measurement& measured : results.measurements) {
    note(measured.measure->name, model.terms.text(measured.value), measured.errors);
  }
  for (const auto& result : expected.results) {
    CHECK_MESSAGE(found[result.first] == result.second, result.first);
  }
}

void check_file(const std::string& path, const std::string& text, Engine engine) {
  INFO(path);
  Sources sources;
  const FileId file = sources.add(path, text);
  const Expectations expected = read_expectations(text);
  const bool should_run = !expected.values.empty() || !expected.results.empty();
  CHECK((should_run || !expected.complaints.empty()));
  Diagnostics found;
  try {
    const Model model = load_ens(sources, path, expected.overrides);
    found = model.warnings;
    const Plan plan(model);
    if (engine == Engine::native && !runs_natively(plan)) return;
    check_values(Histories(plan, {.engine = engine}), expected);
    if (!expected.results.empty()) {
      check_results(model,
                    check_model(sources, path, model, expected.overrides, {.engine = engine}),
                    expected);
    }
  } catch (const Error& error) {
    found.insert(found.end(), error.diagnostics().begin(), error.diagnostics().end());
    CHECK_FALSE(should_run);
  }
  check_complaints(sources, file, found, expected.complaints);
}

std::vector<std::string> model_paths() {
  std::vector<std::string> paths;
  for (const auto& entry : fs::recursive_directory_iterator(ENSUE_SOURCE_DIR "/tests/language")) {
    const fs::path& path = entry.path();
    if (path.extension() == ".ens" && path.parent_path().filename() != "parts") {
      paths.push_back(path.string());
    }
  }
  REQUIRE_FALSE(paths.empty());
  std::ranges::sort(paths);
  return paths;
}

std::string contents(const std::string& path) {
  Sources sources;
  return sources[sources.read(path)].text;
}

std::string as_saved_on_windows(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char byte : text) saved += byte == '\n' ? "\r\n" : std::string(1, byte);
  return saved;
}

std::string backwards(const std::string& text) {
  Sources sources;
  const syntax::File file = syntax::parse_file(sources, sources.add("", text));
  std::string reversed;
  for (const syntax::Node& statement : file.statements) {
    reversed.insert(0, std::string(sources.text(statement.span)) + '\n');
  }
  return reversed;
}

Model load_text(const std::string& path, const std::string& text, const Overrides& overrides) {
  Sources sources;
  sources.add(path, text);
  return load_ens(sources, path, overrides);
}

}  // namespace

TEST_CASE("language: each model under tests/language does what it says") {
  for (const std::string& path : model_paths()) {
    check_file(path, contents(path), Engine::events);
  }
}

TEST_CASE("language: so it does on the native engine, if that takes it") {
  for (const std::string& path : model_paths()) {
    check_file(path, contents(path), Engine::native);
  }
}

TEST_CASE("language: a byte-order mark and CRLF change nothing") {
  for (const std::string& path : model_paths()) {
    check_file(path, as_saved_on_windows(contents(path)), Engine::events);
  }
}

TEST_CASE("language: the order of statements changes nothing, not even a draw") {
  for (const std::string& path : model_paths()) {
    INFO(path);
    const std::string text = contents(path);
    const Expectations expected = read_expectations(text);
    if (expected.values.empty()) continue;
    const Model model = load_text(path, text, expected.overrides);
    const Model reversed = load_text(path, backwards(text), expected.overrides);
    const RunOptions options{.engine = Engine::events};
    CHECK((Histories(Plan(model), options) == Histories(Plan(reversed), options)));
  }
}

TEST_CASE("language: each example in the reference does what it says") {
  std::string rest = cut_at(contents(ENSUE_SOURCE_DIR "/docs/language.md"), "```ens\n").second;
  REQUIRE_FALSE(rest.empty());
  for (int number = 1; !rest.empty(); ++number) {
    check_file(fmt::format(ENSUE_SOURCE_DIR "/docs/example {}", number), cut_at(rest, "```").first,
               Engine::events);
    rest = cut_at(rest, "```ens\n").second;
  }
}

TEST_CASE("language: a parameter shapes the model only if its value is needed to build it") {
  Sources sources;
  sources.add("shape.ens", R"(
    param in_rule = 0.5 within [0, 1]
    param in_input: real = 2
    param in_property = 1
    param in_sort = 3
    param in_delay = 1
    param in_default = 0
    param in_parameter = 1
    param in_run = 1
    param of_sort: 1..3 = in_parameter
    param of_names = "a"
    function twice(X) = 2 * X
    state x(1..in_sort): real default in_default
    input from in_input: x(1, 0)
    rule r: x(2, V) ->[twice(in_delay)] x(2, V * in_rule)
    run other = this with in_rule = in_run
    property p: always x(2) < in_property)");
  CHECK(load_shaped(sources, "shape.ens", {}).shaping ==
        std::vector{false, false, false, true, true, true, true, true, true, true});
}

TEST_CASE("language: PEGTL finds no fault in the grammar") {
  CHECK(syntax::count_grammar_faults() == 0);
}
