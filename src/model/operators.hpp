// What each operator does to values. Evaluation and constant folding both come here.
#pragma once

#include "model/expr.hpp"

namespace ensue {

/// A probability, or a sum of them, may pass 1 by this much through rounding.
inline constexpr double probability_slack = 1e-9;

/// An arithmetic operator or a comparison (`negate` to `identical`); `b` is ignored if it takes
/// one operand. An operand that is not definite is passed on, the worse one first. A new fault
/// points at `where`.
Value apply(const Expr& node, ExprId where, Value a, Value b = {});

/// Of two operands, at least one of them not definite, the one that an operator passes on.
constexpr Value worse(Value a, Value b) { return b.kind() > a.kind() ? b : a; }

/// False beats unknown, which beats absent, which beats a fault: a conjunction fails only if
/// nothing else stands in its way.
constexpr Value conjoin(Value a, Value b) {
  if (a.is_true()) return b;
  return !b.is_true() && b.kind() < a.kind() ? b : a;
}

/// True beats a fault, which beats absent, which beats unknown.
constexpr Value disjoin(Value a, Value b) {
  if (a.is_true()) return a;
  return b.is_true() ? b : worse(a, b);
}

constexpr Value negate_truth(Value a) { return a.is(Kind::truth) ? Value::truth(!a.is_true()) : a; }

}  // namespace ensue
