// Turns terms into the model's expressions.
//
// A term is only data unless its own functor is one of a few arithmetic ones. Inside such a term
// everything is numeric and more functions are known: `p(1*x^2)` is `p(9)`, but `p(x^2)` `p(3^2)`.
#pragma once

#include <cstdint>
#include <optional>

#include "legacy/scope/declarations.hpp"
#include "model/evaluator.hpp"

namespace ensue::legacy {

/// Whether the term is computed even where it stands as data.
bool is_evaluated(const Term& term);
/// The operator that the term's functor stands for within arithmetic, with Expr::ref for a call.
std::optional<Expr> operation_of(const Term& term);
/// The value of `pi` or `e`.
std::optional<double> named_number(const Term& term);

/// Terms come with their constants expanded. Whatever has no variable of the engine's is computed
/// at once, unless that fails: a rule that never fires may hold any nonsense.
class Expressions {
 public:
  /// Where a variable stands, which decides what it means that it is not bound yet.
  enum class Place : std::uint8_t { pattern, arithmetic, comparison, consequent };

  explicit Expressions(Model& model) : model_(model), evaluator_(model) {}

  /// In a pattern, the first use of a variable binds it. Elsewhere that is an Error.
  ExprId argument(const Term& term, Scope& scope, Place place);
  ExprId comparison(const Term& term, Scope& scope);
  ExprId number(const Term& term, Scope& scope, Place place);
  /// Left as written, for Evaluator::exact.
  ExprId exact_number(const Term& term, Scope& scope);
  /// Adds a node, or its value if that is known.
  ExprId apply(Op op, std::vector<ExprId> operands, Span span);

  /// Of a term whose variables all have values. These throw an Error if it cannot be computed.
  Value value(const Term& term, Scope& scope);
  Time time(const Term& term, Scope& scope);
  /// The number that a term without variables is, if it is one.
  std::optional<Value> known_number(const Term& term);

 private:
  ExprId variable(Binding& binding, Span span, Place place);
  ExprId arithmetic(const Term& term, Scope& scope, Place place, bool folds);
  /// The nodes from `first` on belong to this one alone, and go if it is folded.
  ExprId fold(Expr node, std::size_t first);

  Model& model_;
  Evaluator evaluator_;
};

}  // namespace ensue::legacy
