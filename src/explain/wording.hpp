// Statements, formulas and values as an answer words them.
#pragma once

#include <string>

#include "engine/world/world.hpp"

namespace ensue::explain {

/// A part of a file on one line, without its comments, and not too long.
std::string quotation(const Sources& sources, Span span, std::size_t width = 100);
/// The same for a statement, without the keyword and the name that head it.
std::string statement_of(const Sources& sources, const Clause& clause);

/// A number keeps six digits, and its zeros if it would pass for a whole one.
std::string value_text(const Terms& terms, Value value);
/// `level(1)`, with `_` for an argument that is not known.
std::string atom_text(const Model& model, StateId state, Values arguments);
/// "is true", "= 0.5", "has no value".
std::string holding_text(const Terms& terms, Type type, Value value);

enum class Filling : std::uint8_t {
  names,      ///< `V + rate * level(I)`
  variables,  ///< `2 + rate * level(3)`, as far as they are bound.
  values,     ///< `2 + 0.1 * 0.75`
};

/// Under the world's bindings. Functions are written out, and of an `if` only the branch taken.
std::string formula_text(World& world, const Sources& sources, ExprId id, Filling filling);

/// Without the conversions that a front end has put around it.
ExprId bare(const Model& model, ExprId id);

/// In the order of Terms::compare.
bool is_before(const Terms& terms, Values a, Values b);

}  // namespace ensue::explain
