#include "support/leadsto.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "legacy/lt/run.hpp"
#include "legacy/prolog/text.hpp"

namespace ensue::testing {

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

Lines ranges_in(const std::string& tr) {
  Sources sources;
  sources.add("test.tr", tr);
  Terms terms;
  Lines lines;
  for (const legacy::History& trace : legacy::read_tr(sources, "test.tr", terms).traces) {
    const std::string name = trace.name ? legacy::text_of(*trace.name) + " " : "";
    for (const legacy::History::Atom& atom : trace.atoms()) {
      trace.for_each_stretch(atom, [&](const legacy::History::Range& range) {
        if (!range.truth.is_true() && (!range.truth.is_false() || trace.is_closed(atom.term)))
          return;
        lines.push_back(fmt::format(
            "{}{} {} {} {}", name, legacy::text_of(legacy::term_of(atom.term, terms)),
            range.truth.is_true(), trace.clock.text(range.from), trace.clock.text(range.to)));
      });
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
