#include "syntax/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "base/diagnostic.hpp"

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
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(bytes(text), std::ssize(text), &result,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  if (size < 0) throw Error({}, "this text is not UTF-8", "save the file as UTF-8");
  return {result, result + size};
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
