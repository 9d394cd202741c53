#include "base/render.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace ensue {
namespace {

constexpr std::size_t most_rendered = 50;
/// Bytes of a long line that are quoted on either side of the place.
constexpr std::size_t quoted_reach = 120;

/// A line, cut where a span begins.
struct CutLine {
  std::size_t number = 1;
  std::string_view before;
  std::string_view after;
};

CutLine line_at(std::string_view text, std::size_t offset) {
  offset = std::min(offset, text.size());
  CutLine line;
  std::size_t start = 0;
  for (std::size_t i = 0; i < offset; ++i) {
    if (text[i] != '\n' && (text[i] != '\r' || text.substr(i + 1).starts_with('\n'))) continue;
    ++line.number;
    start = i + 1;
  }
  line.before = text.substr(start, offset - start);
  if (line.before.ends_with('\r')) line.before.remove_suffix(1);
  line.after = text.substr(offset, text.find_first_of("\r\n", offset) - offset);
  return line;
}

// The start of the character that holds this byte.
std::size_t character_start(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80) --at;
  return at;
}

class Renderer {
 public:
  Renderer(const Sources& sources, bool colour) : sources_(sources), colour_(colour) {}

  void add(const Diagnostic& diagnostic) {
    const bool is_error = diagnostic.severity == Severity::error;
    add(diagnostic.span, is_error ? "error:" : "warning:", is_error ? Ink::error : Ink::warning,
        diagnostic.message);
    if (!diagnostic.suggestion.empty()) {
      text += fmt::format("      = {} {}\n", inked("help:", Ink::good, colour_),
                          indented(diagnostic.suggestion));
    }
    for (const Note& note : diagnostic.notes) add(note.span, "note:", Ink::blue, note.message);
  }

  std::string text;

 private:
  // No line of a message may pass for the start of another one.
  static std::string indented(std::string_view message) {
    std::string lines;
    for (std::size_t end = 0; (end = message.find('\n')) != std::string_view::npos;
         message.remove_prefix(end + 1)) {
      lines += printable(message.substr(0, end)) + "\n        ";
    }
    return lines + printable(message);
  }

  void add(Span span, std::string_view label, Ink ink, std::string_view message) {
    const std::string place = span.file == no_file ? "ensue" : place_text(sources_, span);
    text += fmt::format("{} {} {}\n", inked(printable(place) + ':', Ink::bold, colour_),
                        inked(label, ink, colour_), indented(message));
    if (span.file != no_file) quote(span, ink);
  }

  void quote(Span span, Ink ink) {
    auto [number, before, after] = line_at(sources_[span.file].text, span.begin);
    const bool is_cut_before = before.size() > quoted_reach;
    const bool is_cut_after = after.size() > quoted_reach;
    if (is_cut_before) before.remove_prefix(character_start(before, before.size() - quoted_reach));
    if (is_cut_after) after = after.substr(0, character_start(after, quoted_reach));
    const std::string lead = (is_cut_before ? "…" : "") + printable(before);
    const std::size_t marked = width_of(printable(after.substr(0, span.end - span.begin)));
    const std::string gutter = fmt::format("{:5}", number);
    text += fmt::format("{} | {}{}{}\n", gutter, lead, printable(after), is_cut_after ? "…" : "");
    text += fmt::format("{} | {}{}\n", repeated(" ", gutter.size()), repeated(" ", width_of(lead)),
                        inked('^' + repeated("~", marked > 0 ? marked - 1 : 0), ink, colour_));
  }

  const Sources& sources_;
  bool colour_;
};

}  // namespace

std::string place_text(const Sources& sources, Span span) {
  if (span.file == no_file) return {};
  const SourceFile& file = sources[span.file];
  const CutLine line = line_at(file.text, span.begin);
  return fmt::format("{}:{}:{}", file.path, line.number, count_characters(line.before) + 1);
}

std::string render(const Sources& sources, Diagnostics diagnostics, bool colour) {
  std::ranges::sort(diagnostics);
  diagnostics.erase(std::ranges::unique(diagnostics).begin(), diagnostics.end());
  const std::size_t count = diagnostics.size();
  if (count > most_rendered) {
    // Warnings must not crowd out the errors.
    std::ranges::stable_sort(diagnostics, {}, &Diagnostic::severity);
    diagnostics.resize(most_rendered);
  }
  Renderer renderer(sources, colour);
  for (const Diagnostic& diagnostic : diagnostics) renderer.add(diagnostic);
  if (count > most_rendered) {
    renderer.text += fmt::format("ensue: {} more are not shown\n", count - most_rendered);
  }
  return renderer.text;
}

}  // namespace ensue
