// How to find the bindings under which a formula may hold, without grounding whole sorts.
//
// A join is a tree. Each node does at once all that needs no choice (tests, looking up values),
// and then offers the atoms that could be scanned next. The engine takes whichever has the fewest
// matches at that moment, and only then is the rest planned. So the order in which an author wrote
// a conjunction does not matter, and neither does any guess about the sizes of relations.
//
// A join only proposes bindings, each once. If every literal came out true, so does the formula.
// If any was in doubt, the engine evaluates the whole formula, so that unknowns and faults mean
// the same in every order.
#pragma once

#include <memory>
#include <vector>

#include "plan/match.hpp"

namespace ensue {

struct Literal {
  ExprId formula = none;
  bool positive = true;
  /// The mildest outcome, other than true, that keeps a binding in the search.
  Kind doubt = Kind::unknown;
};

/// Whether a binding stays in the search when a literal has this value. If it stays although the
/// literal is not true, that is noted in `doubtful`.
inline bool keeps_binding(const Literal& literal, Value value, bool& doubtful) {
  if (value == Value::truth(literal.positive)) return true;
  if (value.kind() < literal.doubt) return false;
  doubtful = true;
  return true;
}

struct Join;

struct Step {
  enum class Action : std::uint8_t {
    test,    ///< Evaluate the literal.
    fetch,   ///< Look up the value of the literal's atom, and match it.
    assign,  ///< Match the value of `source`, to which the literal says the pattern is equal.
    each,    ///< Try each element of the sort of the one variable that it binds.
    range,   ///< Try each integer that the literal, an `in_range`, allows.
    scan,    ///< Match each atom that the index holds under the matcher's key.
    merge,   ///< Take each distinct binding that any of the branches gives.
  };

  Action action;
  Literal literal = {};
  Matcher matcher = {};
  ExprId source = none;
  std::vector<Join> branches;
  /// The engine's own handle: the index of a scan, or the row of an atom that is always the same.
  std::uint32_t index = none;
};

struct Join {
  struct Choice {
    Step scan;
    std::unique_ptr<Join> rest = {};
  };

  std::vector<Step> steps;
  std::vector<Choice> choices;  ///< The most promising first. With none, the steps are all.
  VariableId stuck = none;      ///< A variable that nothing can bind.

  /// How many of the steps, from the first on, are tests, and which of those failed last. The
  /// engine starts there, so that a conjunction of a thousand atoms is not gone through each time.
  std::size_t opening_tests = 0;
  std::size_t watched = 0;

  // What is left after the steps.
  std::vector<Literal> pending;
  VariableSet bound;
  VariableSet wanted;
};

/// The literals whose conjunction a formula is, or its negation.
std::vector<Literal> literals_of(const Model& model, Literal formula);

/// Whether it says no more than that a variable lies in the variable's own sort.
bool only_declares(const Model& model, const Literal& literal);

/// Whether the literal can hold only for atoms that are listed, which is not so for the negation
/// of a closed-world atom, or for a value that may be the default.
bool is_listed(const Model& model, const Literal& literal);

Join plan_join(const Model& model, std::vector<Literal> literals, VariableSet bound,
               VariableSet wanted);
/// For a rule, a definition or a setting, some of whose variables are bound already.
Join plan_join(const Model& model, const Clause& clause, VariableSet bound = {});
/// For a quantifier or an aggregate. That of a `forall` looks for counterexamples.
Join plan_join(const Model& model, ExprId binder);

/// What follows a choice, planned on first use.
Join& rest_of(const Model& model, Join& join, Join::Choice& choice);
/// A variable that nothing in the join can bind, or `none`.
VariableId unbindable(const Model& model, Join& join);

}  // namespace ensue
