// An .lt file declares no states. Each functor and arity becomes one when it is first met, true or
// false, over any arguments, and closed-world as far as the `cwa` entries say.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "legacy/scope/expressions.hpp"

namespace ensue::legacy {

struct Atom {
  StateId state;
  std::vector<ExprId> arguments;
};

class Atoms {
 public:
  Atoms(Model& model, Expressions& expressions, const std::vector<Term>& cwa_entries);

  /// Throws an Error if the term is no atom.
  Atom lower(const Term& term, Scope& scope, Expressions::Place place);

  /// Whether some, or all, of the atoms that it may stand for are closed-world.
  bool may_be_closed(const Atom& atom) const;
  bool is_closed(const Atom& atom) const;

 private:
  StateId state(Symbol name, std::size_t arity, Span first_use);
  bool may_match(const Pattern& pattern, ExprId argument) const;
  bool may_match(const Pattern& pattern, const std::vector<ExprId>& arguments) const;

  Model& model_;
  Expressions& expressions_;
  std::vector<Pattern> closed_;
  std::map<std::pair<Symbol, std::size_t>, StateId> states_;
};

}  // namespace ensue::legacy
