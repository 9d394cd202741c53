#include "picture/markup.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace ensue::picture {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    switch (c) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      case '\'': safe += "&#39;"; break;
      default: safe += c;
    }
  }
  return safe;
}

std::string escaped_lines(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    safe += escaped(line);
    if (!text.empty()) safe += '\n';
  }
  return safe;
}

double ems_of(std::string_view text) {
  const auto is_among = [](char c, std::string_view some) { return some.find(c) != some.npos; };
  double ems = 0.63 * static_cast<double>(width_of(text));
  for (const char c : text) {
    if (is_among(c, "ijlI|,.:;' ")) {
      ems -= 0.32;
    } else if (is_among(c, "ftr()[]-")) {
      ems -= 0.23;
    } else if (is_among(c, "mwMW@%")) {
      ems += 0.33;
    } else if (c >= 'A' && c <= 'Z') {
      ems += 0.1;
    } else if (is_among(c, "_cs")) {
      ems -= 0.09;
    }
  }
  return ems;
}

std::string fitted(std::string_view text, double ems) {
  // No character is narrower than a quarter, so this bounds the work on a very long name.
  auto cells = static_cast<std::size_t>(std::max(ems * 4, 1.0));
  std::string shown = shortened(text, cells);
  while (cells > 1 && ems_of(shown) > ems) shown = shortened(shown, --cells);
  return shown;
}

}  // namespace ensue::picture
