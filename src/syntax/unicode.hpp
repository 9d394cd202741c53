// The little that the language needs to know about Unicode.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ensue::syntax {

struct Character {
  std::int32_t code = -1;  ///< -1 if the bytes are not UTF-8.
  std::size_t size = 1;    ///< In bytes.
};

/// Of text that is not empty.
Character first_character(std::string_view text);

/// In its composed form (NFC), so that an accent is the same however it was typed. Throws an Error
/// without a place unless it is UTF-8.
std::string composed(std::string_view text);
bool starts_with_capital(std::string_view word);
std::string capitalised(std::string_view word);

}  // namespace ensue::syntax
