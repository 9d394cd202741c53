#include "support/leadsto.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "legacy/lt/run.hpp"
#include "legacy/prolog/text.hpp"

namespace ensue::testing {
namespace {

void respell_reals(legacy::Term& term, const std::function<Value(Value)>& respell) {
  if (term.number.is(Kind::real)) term.number = respell(term.number);
  for (legacy::Term& part : term.arguments) respell_reals(part, respell);
}

}  // namespace

Lines split(const std::string& text, char separator) {
  Lines parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string first_mismatch(const Lines& actual, const Lines& expected) {
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end() && wanted == expected.end()) return "";
  return fmt::format("`{}` in place of `{}`", got == actual.end() ? "" : *got,
                     wanted == expected.end() ? "" : *wanted);
}

std::vector<std::filesystem::path> leadsto_files(const std::string& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry :
       std::filesystem::directory_iterator(ENSUE_SOURCE_DIR "/tests/leadsto/" + folder)) {
    if (entry.path().extension() == ".lt") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::string contents_of(const std::filesystem::path& path) {
  Sources sources;
  return sources[sources.read(path)].text;
}

std::string tr_text(const legacy::TraceFile& file) {
  std::string text;
  legacy::write_tr(file, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string run_lt(const std::string& text, const Overrides& overrides, std::uint64_t seed) {
  Sources sources;
  sources.add("test.lt", text);
  const legacy::Leadsto file = legacy::load_lt(sources, "test.lt", overrides);
  return tr_text(legacy::run_all(file, {.seed = seed}));
}

Lines ranges_in(const std::string& tr, const std::function<Value(Value)>& respell) {
  Sources sources;
  sources.add("test.tr", tr);
  Terms terms;
  // By `ATOM TRUTH`. Atoms that come to be spelt alike have their ranges united.
  std::map<std::string, std::map<Time, Time>> ranges;
  for (const legacy::History& trace : legacy::read_tr(sources, "test.tr", terms).traces) {
    const std::string name = trace.name ? legacy::text_of(*trace.name) + " " : "";
    const Tick unit = trace.clock.ticks_per_unit;
    for (const legacy::History::Atom& atom : trace.atoms()) {
      legacy::Term term = legacy::term_of(atom.term, terms);
      if (respell) respell_reals(term, respell);
      trace.for_each_stretch(atom, [&](const legacy::History::Range& range) {
        const bool truth = range.truth.is_true();
        if (!truth && (!range.truth.is_false() || trace.is_closed(atom.term))) return;
        ranges[fmt::format("{}{} {}", name, legacy::text_of(term), truth)].emplace(
            Time(range.from, unit), Time(range.to, unit));
      });
    }
  }
  Lines lines;
  for (auto& [atom, parts] : ranges) {
    for (auto& [from, to] : parts) {
      while (auto next = parts.extract(to)) to = next.mapped();
      lines.push_back(fmt::format("{} {} {}", atom, from.text(), to.text()));
    }
  }
  std::ranges::sort(lines);
  return lines;
}

Lines errors_of(const Sources& sources, const std::function<void()>& work) {
  Lines lines;
  try {
    work();
  } catch (const Error& error) {
    for (const auto& [span, message, suggestion, notes, severity] : error.diagnostics()) {
      const std::string_view before = sources.text({span.file, 0, span.begin});
      lines.push_back(fmt::format("{}:{}: {} ({})", std::ranges::count(before, '\n') + 1,
                                  before.size() - before.rfind('\n'), message, suggestion));
    }
  }
  return lines;
}

Lines lt_errors(const std::string& text, const Overrides& overrides) {
  Sources sources;
  sources.add("test.lt", text);
  return errors_of(sources,
                   [&] { legacy::run_all(legacy::load_lt(sources, "test.lt", overrides), {}); });
}

}  // namespace ensue::testing
