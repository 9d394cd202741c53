// The one expression tree. Each dialect's quirks arrive here as distinct operators, so nothing
// after the front ends asks where a model came from.
//
// A node may be shared: a function's argument is the same node wherever the body uses it.
//
// What a front end promises:
// - An expression of type `integer` gives an integer, and one of type `real` a real. So where an
//   `if`, `min`, `max` or `clip` mixes the two, the integers are wrapped in `to_real`. Arithmetic
//   and comparisons take mixed operands as they are. Variables and states of type `real` convert
//   what they hold by themselves. With type `any`, the operands decide during the run.
// - Arguments and values of atoms, and arguments of compounds, are matched by identity. There a
//   variable, a constant or a compound stands bare, and gives or matches the value as stored.
//   Anything else that may be real is wrapped in `canonical` (or `finite`, to keep 1.0 from 1).
// - Every `_` in an atom is a variable of an `exists` directly around that atom.
#pragma once

#include <cstdint>
#include <vector>

#include "base/source.hpp"
#include "model/sorts.hpp"

namespace ensue {

using VariableId = std::uint32_t;
using StateId = std::uint32_t;

enum class Op : std::uint8_t {
  constant,
  parameter,  ///< `ref` is its place in Model::parameters.
  variable,   ///< `ref` is a VariableId.
  step,       ///< `dt`.
  compound,   ///< `ref` is the functor.

  negate,
  add,
  subtract,
  multiply,
  divide,        ///< Always real.
  power,         ///< Always real.
  modulo,        ///< Takes the sign of the divisor.
  exact_divide,  ///< An integer if two integers divide exactly. Dividing by zero is a fault.
  exact_power,   ///< An integer if both are integers and the exponent is not negative.
  quotient,      ///< Of integers, rounded towards zero.
  absolute,
  sign,     ///< -1, 0 or 1, of its operand's kind.
  minimum,  ///< Of two: the chosen operand, the real one on a tie. It passes a NaN on.
  maximum,  ///< `clip(X, L, H)` is `minimum(maximum(X, L), H)`.
  floor,    ///< These four give integers.
  ceiling,
  round,  ///< Halves go away from zero.
  truncate,
  call,  ///< `ref` is its place in `real_functions()`.
  to_real,
  finite,       ///< Its operand, unless that is NaN or infinite.
  canonical,    ///< The same, in its one spelling. Terms pass through both.
  deviation,    ///< Its operand, unless that is negative.
  probability,  ///< Its operand, unless that is outside [0, 1] by more than rounding.

  less,
  less_equal,
  greater,
  greater_equal,
  equal,  ///< Numbers by value; terms and truths by identity.
  not_equal,
  identical,  ///< 1 is not 1.0.
  in_sort,    ///< `ref` is a SortId. The operand is written like an argument.
  in_range,   ///< X, FIRST, LAST, for bounds that only the run knows. X is written likewise.

  negation,
  conjunction,  ///< Of any number of operands; `A => B` is `not A | B`.
  disjunction,
  conditional,  ///< CONDITION, THEN, ELSE.

  // The rest depend on the run.
  time,       ///< Real: the start of the current step.
  holds,      ///< ARGUMENTS of the true-or-false state `ref`.
  has_value,  ///< ARGUMENTS, VALUE of the valued state `ref`.
  value_of,   ///< ARGUMENTS of the valued state `ref`.
  previous,   ///< ARGUMENTS, START: START in the first step, then the memory `ref`.

  // `constant` is an integer that names the place of the draw: a stable hash of the statement's
  // name and the draw's number within it. The operands are the variables in scope (within `prev`,
  // those of finite sorts). So `uniform(A, B)` is `A + (B - A) * draw`, `chance(P)` is `draw < P`.
  draw,          ///< Uniform in [0, 1), anew each step.
  normal_draw,   ///< Standard normal, anew each step.
  stretch_draw,  ///< Uniform in [0, 1), once for each stretch. Only in a consequent.

  // These bind `locals`.
  exists,  ///< FORMULA.
  forall,
  count,    ///< CONDITION.
  sum,      ///< CONDITION, TERM. `ref` is 1 if it runs over a sort, as in `for I in Cell & ...`
  product,  ///< with I the only local, and otherwise 0. The same goes for `mean`.
  mean,
  least,
  greatest,

  // The rest stand only in properties and measures; properties.hpp says how they are put together.
  fold,  ///< CONDITION, NEXT, INITIAL. It binds `locals` too; NEXT reads the variable `ref`.

  // Bounds are closed, and may use variables. Without bounds FROM is 0, and TO is left out.
  always,  ///< FORMULA, FROM, TO.
  eventually,
  historically,
  once,
  until,  ///< KEPT, GOAL, FROM, TO.
  since,

  at,           ///< X, TIME. It has the type of X.
  in_run,       ///< X, RUN: a term, written like an argument. False if there is no such run.
  step_before,  ///< X, START: `prev`, which needs no memory here.
  start,        ///< Real: the time of the first step.
  last,
  exact_time,     ///< Real: its operand, computed in fractions.
  run_parameter,  ///< The parameter whose name is the Symbol `ref`, as the current run has it.

  // Over the whole run, whatever the current time. Each has one operand.
  highest,  ///< These three have the type of their operand.
  lowest,
  final,
  average,  ///< These three are real.
  first_time,
  duration,

  // On the numbered intervals of an .fm property. Off the time line the last three are absent.
  has_truth,       ///< ARGUMENTS, TRUTH of the state `ref`: whether the atom is exactly that.
  at_interval,     ///< FORMULA, NUMBER. False if there is no such interval.
  last_interval,   ///< An integer.
  interval_begin,  ///< NUMBER. A canonical number.
  interval_end,
  interval_of,  ///< TIME. An integer.
};

struct Expr {
  Op op = Op::constant;
  Type type = Type::any;
  std::uint32_t ref = 0;
  Value constant = {};
  std::vector<ExprId> operands = {};
  std::vector<VariableId> locals = {};
  Span span = {};
};

constexpr bool reads_state(Op op) {
  return (op >= Op::holds && op <= Op::previous) || op == Op::has_truth;
}
constexpr bool is_draw(Op op) { return op >= Op::draw && op <= Op::stretch_draw; }
constexpr bool binds_locals(Op op) { return op >= Op::exists && op <= Op::fold; }
constexpr bool depends_on_run(Op op) { return op >= Op::time; }
constexpr bool is_temporal(Op op) { return op >= Op::always && op <= Op::since; }
constexpr bool is_measure(Op op) { return op >= Op::highest && op <= Op::duration; }

/// Of a node that reads a state: its operands without the value or the start.
inline std::span<const ExprId> arguments_of(const Expr& read) {
  const bool has_extra = read.op != Op::holds && read.op != Op::value_of;
  return std::span(read.operands).first(read.operands.size() - (has_extra ? 1 : 0));
}

}  // namespace ensue
