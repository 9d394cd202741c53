// How names, terms and arithmetic are written in Ensue's own language.
//
// The terms here are resolved: a wildcard is a variable or a parameter, already under its new name,
// and every other name stands for itself.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "legacy/prolog/term.hpp"

namespace ensue::legacy::convert {

/// Whether the language gives the word a meaning somewhere.
bool is_reserved(std::string_view word);
/// In backquotes, unless it can only be taken for a name.
std::string name_text(std::string_view name);

/// `world_state` as `world_state` or `WorldState`, without what a word cannot hold.
std::string word_from(std::string_view name);
std::string camel_case(std::string_view name);
/// The word, with a number after it if it is reserved or taken. It is then taken.
std::string claim(const std::string& word, std::set<std::string>& taken);

/// In an argument's place, where only some functors are arithmetic.
std::string term_text(const Term& term);
std::string arithmetic_text(const Term& term);
/// Whether its arithmetic rounds towards zero, and so needs `truncate_function`.
bool truncates(const Term& term);
inline constexpr std::string_view truncate_function =
    "function truncate(X) = if X < 0 then ceiling(X) else floor(X)";

std::string joined(const std::vector<std::string>& parts, std::string_view separator);

inline constexpr std::size_t line_width = 100;
/// Breaks a line that is too long, as far out in its brackets as it can.
std::string wrapped(std::string_view line, std::string_view indent);

}  // namespace ensue::legacy::convert
