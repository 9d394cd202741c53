// The second pass over a statement: gives each node of a finished draft its type, and adds it to
// the model with the conversions that model/expr.hpp promises. Operands come before their parents,
// and a shared node stays shared. It throws an Error at the first mismatch.
#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "resolve/draft.hpp"

namespace ensue::resolve {

class Typing {
 public:
  explicit Typing(Draft& draft)
      : draft_(draft), context_(draft.context), model_(context_.model), emitted_(draft.emitted) {}

  /// Gives a sort to each variable that only an equation binds. Call it before emitting a clause.
  void infer_variables();

  ExprId emit(DraftId id);
  ExprId formula(DraftId id) { return require_truth(emit(id)); }
  ExprId number(DraftId id) { return require_number(emit(id)); }
  Effect effect(const Effect& drafted);

  /// Whether its type hangs on a blank, or on a definition that has no type yet. It passes any
  /// test.
  bool is_guess(ExprId id) const { return guesses_.contains(id); }
  /// A sort that holds every value of an expression that is not true or false.
  SortId sort_of(ExprId id);

 private:
  ExprId build(Expr node);
  Type type_of(Expr& node);
  Type type_of_arithmetic(Expr& node);
  Type type_of_read(Expr& node);
  Type type_over_time(Expr& node);
  void locate(Expr& node);
  Type unify(ExprId& a, ExprId& b);
  void check_comparable(const Expr& node) const;
  void remember(Expr& node);
  void collect_free(ExprId id, std::vector<VariableId>& bound, std::vector<VariableId>& free);
  void infer(VariableId variable);

  ExprId require_truth(ExprId id) const;
  ExprId require_number(ExprId id) const;
  ExprId as_real(ExprId id);
  ExprId as_argument(ExprId id, SortId sort);
  ExprId as_value(ExprId id, const State& state);
  Error mismatch(ExprId id, std::string_view wanted, std::string advice = {}) const;

  Draft& draft_;
  Context& context_;
  Model& model_;
  std::unordered_map<DraftId, ExprId> emitted_;
  std::unordered_set<ExprId> guesses_;
  std::unordered_set<VariableId> inferring_;
  std::unordered_set<VariableId> guessed_variables_;
};

constexpr bool is_numeric(Type type) { return type == Type::integer || type == Type::real; }

/// The type that holds both: a real for an integer and a real, `any` for a number and a term.
Type wider(Type a, Type b);

}  // namespace ensue::resolve
