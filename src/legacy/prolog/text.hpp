// Terms as text that the reader, and any Prolog, reads back as the same term.
#pragma once

#include <string>
#include <string_view>

#include "legacy/prolog/term.hpp"

namespace ensue::legacy {

/// In quotes, unless it is a plain name.
void write_name(std::string& out, std::string_view name);
/// A real always has a point or an exponent.
void write_number(std::string& out, Value number);
/// Without spaces. Only `|` is written as an operator, and in brackets unless it is outermost.
void write_term(std::string& out, const Terms& terms, Symbol functor, Values arguments);

std::string text_of(const Term& term);
/// As an argument of another term, where a `|` needs brackets.
std::string argument_text(const Term& term);
/// `name/arity`, as Prolog names a predicate.
std::string signature(const Term& term);

/// Old files are often in Latin-1, and everything after the reader expects UTF-8.
std::string as_utf8(std::string_view text);

}  // namespace ensue::legacy
