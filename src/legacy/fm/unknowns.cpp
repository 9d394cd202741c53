// The part of Translator that gets an unbounded variable out of the arithmetic around it.
#include <algorithm>

#include "legacy/fm/translator.hpp"

namespace ensue::legacy {

// Each as often as it occurs. Those within a formula or an aggregate are that one's own affair.
std::vector<VariableId> Translator::unknowns_in(ExprId id) const {
  const Expr& node = model_[id];
  if (node.op == Op::variable && !is_known(node.ref)) return {node.ref};
  if (node.type == Type::truth || binds_locals(node.op)) return {};
  std::vector<VariableId> all;
  for (const ExprId operand : node.operands) {
    std::ranges::copy(unknowns_in(operand), std::back_inserter(all));
  }
  return all;
}

// Of an expression with one unknown.
bool Translator::is_solvable(ExprId id) const {
  const Expr& node = model_[id];
  if (node.op == Op::variable) return true;
  const bool has_inverse =
      (node.op >= Op::negate && node.op <= Op::multiply) || node.op == Op::exact_divide;
  return has_inverse && is_solvable(node.operands[unknowns_in(node.operands[0]).empty() ? 1 : 0]);
}

// What the unknown is if `side` is `value`.
ExprId Translator::solve(ExprId side, ExprId value) {
  const Expr node = model_[side];
  if (node.op == Op::variable) return value;
  if (node.op == Op::negate) return solve(node.operands[0], add(Op::negate, {value}, node.span));
  const bool is_left = !unknowns_in(node.operands[0]).empty();
  const ExprId known = node.operands[is_left ? 1 : 0];
  const bool is_commutative = node.op == Op::add || node.op == Op::multiply;
  const Op inverse = node.op == Op::add        ? Op::subtract
                     : node.op == Op::subtract ? Op::add
                     : node.op == Op::multiply ? Op::exact_divide
                                               : Op::multiply;
  return solve(node.operands[is_left ? 0 : 1], is_left || is_commutative
                                                   ? add(inverse, {value, known}, node.span)
                                                   : add(node.op, {known, value}, node.span));
}

// An integer that is first met in a state's time needs to go through the time line only. Returns
// that range, unless it could become the variable's own.
std::optional<ExprId> Translator::supply_time(const Moment& where) {
  const auto take_as_axis = [&](VariableId variable) {
    if (model_[where.time].op != Op::variable || locals_[variable].branches != branches_) {
      return false;
    }
    model_.variables[variable].over =
        where.is_clock_time ? Variable::Over::whole_times : Variable::Over::intervals;
    locals_[variable].is_unbounded = false;
    return true;
  };
  if (const Expr& time = model_[where.time];
      time.op == Op::variable && locals_[time.ref].is_ranged &&
      model_.variables[time.ref].over == Variable::Over::sort) {
    take_as_axis(time.ref);
  }
  const std::vector<VariableId> unknowns = unknowns_in(where.time);
  if (unknowns.size() != 1 || model_.variables[unknowns[0]].sort != Sorts::integers ||
      !is_solvable(where.time)) {
    return std::nullopt;
  }
  const VariableId variable = unknowns[0];
  const Span span = where.span;
  if (take_as_axis(variable)) return std::nullopt;
  const auto [start, end] = atoms_.span();
  const ExprId a =
      solve(where.time, constant(where.is_clock_time ? start.value() : Value::integer(0), span));
  const ExprId b = solve(where.time, where.is_clock_time ? constant(end.value(), span)
                                                         : add(Op::last_interval, {}, span));
  supplied_.push_back(variable);
  return add(Op::in_range,
             {use(variable, span), add(Op::floor, {add(Op::minimum, {a, b}, span)}, span),
              add(Op::ceiling, {add(Op::maximum, {a, b}, span)}, span)},
             span);
}

}  // namespace ensue::legacy
