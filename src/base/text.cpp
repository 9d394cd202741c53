#include "base/text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <array>

namespace ensue {
namespace {

struct Character {
  std::string_view bytes;
  utf8proc_int32_t code;  ///< Negative for a stray byte.

  std::size_t width() const { return code < 0 ? 1 : utf8proc_charwidth(code); }
};

template <class Visit>
void for_each_character(std::string_view text, const Visit& visit) {
  while (!text.empty()) {
    utf8proc_int32_t code = -1;
    const auto read = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &code);
    const std::size_t size = read > 0 ? read : 1;
    visit(Character{text.substr(0, size), read > 0 ? code : -1});
    text.remove_prefix(size);
  }
}

std::string abridged(std::string_view text, std::size_t width, std::size_t head_width) {
  std::string whole = printable(text);
  const std::size_t needed = width_of(whole);
  if (needed <= width) return whole;
  const std::size_t tail_from = needed - (width - 1 - head_width);
  std::string head;
  std::string tail;
  std::size_t at = 0;
  for_each_character(whole, [&](const Character& c) {
    if (at + c.width() <= head_width) head += c.bytes;
    if (at >= tail_from) tail += c.bytes;
    at += c.width();
  });
  return head + "…" + tail;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::size_t count_characters(std::string_view text) {
  std::size_t count = 0;
  for_each_character(text, [&](const Character&) { ++count; });
  return count;
}

std::string printable(std::string_view text) {
  std::string shown;
  for_each_character(text, [&](const Character& c) {
    if (c.code == '\t') {
      shown += "    ";
    } else {
      // XML forbids the last two.
      const bool is_bad = c.code < 0 || utf8proc_category(c.code) == UTF8PROC_CATEGORY_CC ||
                          c.code == 0xFFFE || c.code == 0xFFFF;
      shown += is_bad ? "�" : c.bytes;
    }
  });
  return shown;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for_each_character(text, [&](const Character& c) { width += c.width(); });
  return width;
}

std::string shortened(std::string_view text, std::size_t width) {
  return abridged(text, width, (width - 1) / 2);
}

std::string cut_short(std::string_view text, std::size_t width) {
  return abridged(text, width, width - 1);
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += text;
  return all;
}

std::string inked(std::string_view text, Ink ink, bool colour) {
  // The last five are near Okabe and Ito's, which colour-blind readers can tell apart.
  static constexpr std::array codes{"1",       "2",        "1;31",    "1;33",     "1;32",
                                    "38;5;32", "38;5;172", "38;5;36", "38;5;175", "38;5;74"};
  if (!colour || text.empty()) return std::string(text);
  return fmt::format("\033[{}m{}\033[0m", codes[static_cast<std::size_t>(ink)], text);
}

}  // namespace ensue
