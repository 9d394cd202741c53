// The rules and intervals of an .lt file, in shapes that Ensue's own language has too.
//
// An entry stays one statement wherever it can. Only a variable that decides its very shape, by
// standing in the delay or for a whole atom, say, is replaced by each of its values in turn.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "legacy/convert/glossary.hpp"

namespace ensue::legacy::convert {

/// Its terms are resolved (see notation.hpp).
struct Formula {
  enum class Shape : std::uint8_t {
    all,  ///< The conjunction of its parts.
    atom,
    comparison,
    forall,  ///< Over its variables, where its constraints hold, all of its parts do.
    choice,  ///< Each part is an `all`, with its probability as its term unless it takes the rest.
  };

  Shape shape = Shape::all;
  std::optional<Term> term = {};
  bool positive = true;
  std::vector<VariableId> variables = {};
  std::vector<Term> constraints = {};
  std::vector<Formula> parts = {};
};

/// Calls `visit` on a formula and all below it.
template <class AnyFormula, class Visit>
void for_each_part(AnyFormula& formula, const Visit& visit) {
  visit(formula);
  for (auto& part : formula.parts) for_each_part(part, visit);
}

struct Statement {
  Span span;
  std::string name = {};  ///< Empty for an interval.
  /// It holds the statement's variables and their constraints too.
  Formula antecedent = {};
  Formula consequent = {};
  /// The old names of the variables whose values have taken their place.
  std::vector<std::string> enumerated = {};

  std::vector<Term> delay = {};  ///< Of a rule: e, f, g and h.
  Timing timing = {};            ///< Their values, with the lambda applied.
  bool chooses = false;

  std::optional<Term> from = {};  ///< An open end is left out.
  std::optional<Term> to = {};
  std::optional<Term> period = {};
  bool is_first_step = false;

  bool is_rule() const { return !name.empty(); }
  bool draws() const { return chooses || timing.e < timing.f; }
  /// As messages call it.
  std::string title() const { return is_rule() ? "the rule `" + name + '`' : "this interval"; }
};

struct OutlineVariable {
  std::string name;
  SortText sort;
  /// Whether its range depends on another variable. Its sort's id is then that of the integers.
  bool is_dependent = false;
};

struct Outline {
  std::vector<Statement> statements;
  std::vector<OutlineVariable> variables;

  /// The variable that a resolved term is, or null.
  const OutlineVariable* variable(const Term& term) const {
    const bool is_variable = term.is_wildcard() && term.number.is(Kind::term);
    return is_variable ? &variables[term.number.as_term()] : nullptr;
  }
};

Outline outline_of(const Sources& sources, const Leadsto& file, Glossary& glossary);

}  // namespace ensue::legacy::convert
