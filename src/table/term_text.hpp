// Reads a cell or a column name as a term: the inverse of Terms::text.
#pragma once

#include <cstdint>
#include <string_view>

#include "model/terms.hpp"

namespace ensue {

/// Whether 1.0 becomes 1, as everywhere in Ensue's own language.
enum class Numbers : std::uint8_t { canonical, as_written };

/// `7`, `price(home, 9.5)`, `input(a)|told(b)`, `[a,b]`, or a name, in backquotes or not. Any other
/// text, such as `Ann Lee`, is one name. Throws an Error without a place unless it is UTF-8.
Value term_from_text(std::string_view text, Terms& terms, Numbers numbers = Numbers::canonical);

/// The name that is spelt this way, with its accents composed as in a model file.
Value name_from_text(std::string_view text, Terms& terms);

}  // namespace ensue
