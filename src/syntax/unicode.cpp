#include "syntax/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <new>

namespace ensue::syntax {
namespace {

const utf8proc_uint8_t* bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

}  // namespace

Character first_character(std::string_view text) {
  Character first;
  const utf8proc_ssize_t size = utf8proc_iterate(bytes(text), std::ssize(text), &first.code);
  return size > 0 ? Character{first.code, static_cast<std::size_t>(size)} : Character{};
}

std::string composed(std::string_view text) {
  const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  if (std::ranges::all_of(text, is_ascii)) return std::string(text);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> result(
      utf8proc_NFC(bytes(std::string(text))), std::free);
  if (!result) throw std::bad_alloc();
  return reinterpret_cast<const char*>(result.get());
}

bool starts_with_capital(std::string_view word) {
  return utf8proc_category(first_character(word).code) == UTF8PROC_CATEGORY_LU;
}

std::string capitalised(std::string_view word) {
  if (word.empty()) return {};
  const Character first = first_character(word);
  std::array<utf8proc_uint8_t, 4> capital{};
  const auto size = utf8proc_encode_char(utf8proc_toupper(first.code), capital.data());
  return std::string(capital.begin(), capital.begin() + size).append(word.substr(first.size));
}

}  // namespace ensue::syntax
