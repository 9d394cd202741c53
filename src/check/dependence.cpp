#include "check/dependence.hpp"

#include <cmath>
#include <set>
#include <tuple>

#include "model/evaluator.hpp"

namespace ensue::checking {
namespace {

// The variable that gives the clock time of `at` or `at_interval`, if it stands bare.
VariableId clock_variable(const Model& model, const Expr& frame) {
  if (frame.op != Op::at && frame.op != Op::at_interval) return none;
  const Expr* time = &model[frame.operands[1]];
  if (frame.op == Op::at_interval) {
    if (time->op != Op::interval_of) return none;
    time = &model[time->operands[0]];
  }
  if (time->op == Op::to_real) time = &model[time->operands[0]];
  const bool is_clock =
      time->op == Op::variable && model.variables[time->ref].over != Variable::Over::intervals;
  return is_clock ? time->ref : none;
}

}  // namespace

Trend opposite(Trend trend) {
  if (trend == Trend::rising) return Trend::falling;
  return trend == Trend::falling ? Trend::rising : trend;
}

Trend together(Trend a, Trend b) {
  if (a == Trend::flat) return b;
  return b == Trend::flat || a == b ? a : Trend::wild;
}

Dependence::Dependence(const Model& model) : model_(model), uses_(model.exprs.size()) {
  for (const Variable& variable : model.variables) {
    is_axis_.push_back(variable.over != Variable::Over::sort);
  }
  is_axis_.push_back(true);
  for (const Expr& node : model.exprs) {
    const VariableId time = clock_variable(model, node);
    if (time != none && model.sort_of(time).shape == Sort::Shape::range) is_axis_[time] = true;
  }
}

bool Dependence::has_loose(const VariableSet& variables) const {
  return std::ranges::any_of(variables, [&](VariableId variable) { return is_loose(variable); });
}

VariableId Dependence::axis_of(const Expr& frame) const {
  if (const VariableId time = clock_variable(model_, frame); time != none) {
    return is_axis(time) ? time : none;
  }
  if (frame.op != Op::at_interval) return none;
  const Expr& number = model_[frame.operands[1]];
  const bool is_bare =
      number.op == Op::variable && model_.variables[number.ref].over == Variable::Over::intervals;
  return is_bare ? number.ref : none;
}

const Dependence::Uses& Dependence::study(ExprId id) {
  const Expr& node = model_[id];
  Uses uses;
  const VariableId current = now();
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    const Uses& part = of(node.operands[i]);
    const bool moves = node.op == Op::at || node.op == Op::at_interval || is_measure(node.op);
    add_all(uses.free, moves && i == 0 ? part.free.without(VariableSet({&current, 1})) : part.free);
    if (i == 0 || axis_of(node) == none) add_all(uses.restless, part.restless);
  }
  if (node.op == Op::variable) {
    uses.free.add(node.ref);
    if (is_axis(node.ref)) uses.restless.add(node.ref);
  }
  if (reads_state(node.op) || is_temporal(node.op) || node.op == Op::time ||
      node.op == Op::step_before) {
    uses.free.add(current);
  }
  VariableSet locals(node.locals);
  if (node.op == Op::fold) locals.add(node.ref);
  uses_[id] =
      std::make_unique<Uses>(Uses{uses.free.without(locals), uses.restless.without(locals)});
  return *uses_[id];
}

std::vector<std::pair<ExprId, ExprId>> Dependence::reads(std::span<const ExprId> formulas,
                                                         VariableId axis) {
  std::vector<std::pair<ExprId, ExprId>> found;
  std::set<std::tuple<ExprId, ExprId, bool>> seen;
  const auto visit = [&](const auto& self, ExprId id, ExprId run, bool follows) -> void {
    if (!seen.emplace(id, run, follows).second) return;
    const Expr& node = model_[id];
    if (reads_state(node.op) && (follows || axis == none)) found.emplace_back(id, run);
    for (std::size_t i = 1; i < node.operands.size(); ++i) {
      self(self, node.operands[i], run, follows);
    }
    if (node.op == Op::in_run) run = node.operands[1];
    if (node.op == Op::at || node.op == Op::at_interval) {
      const ExprId time = node.operands[1];
      follows = reads_now(time) ? follows : false;
      follows = follows || (axis != now() && free(time).contains(axis));
    }
    if (!node.operands.empty()) self(self, node.operands[0], run, follows && !is_measure(node.op));
  };
  for (const ExprId formula : formulas) visit(visit, formula, none, axis == now());
  return found;
}

Scope Dependence::scope(std::span<const ExprId> formulas, VariableId axis,
                        const VariableSet& known) {
  Scope scope;
  for (const auto& [read, run] : reads(formulas, axis)) {
    if (run == none) {
      scope.has_current = true;
    } else if (!known.covers(free(run)) || has_loose(free(run))) {
      scope.has_all_named = true;
    } else if (std::ranges::count(scope.named, run) == 0) {
      scope.named.push_back(run);
    }
  }
  return scope;
}

std::optional<double> Dependence::fixed_factor(ExprId id) {
  if (!free(id).empty() || !is_pure(model_, id)) return std::nullopt;
  const Value value = Evaluator(model_).evaluate(id);
  if (!value.is_number() || !std::isnormal(value.as_real())) return std::nullopt;
  return value.as_real();
}

Trend Dependence::scaled(ExprId id, ExprId factor, VariableId axis) {
  const std::optional<double> number = fixed_factor(factor);
  if (!number) return Trend::wild;
  return *number > 0 ? trend(id, axis) : opposite(trend(id, axis));
}

Trend Dependence::trend(ExprId id, VariableId axis) {
  if (!free(id).contains(axis)) return Trend::flat;
  const Expr& node = model_[id];
  const auto part = [&](std::size_t i) { return trend(node.operands[i], axis); };
  switch (node.op) {
    case Op::variable: return Trend::rising;
    case Op::interval_begin:
    case Op::interval_end: {
      // Anything but the number of an interval may fall off the time line.
      const bool is_bare = model_[node.operands[0]].op == Op::variable &&
                           model_.variables[axis].over == Variable::Over::intervals;
      return is_bare ? Trend::rising : Trend::wild;
    }
    case Op::exact_time:
    case Op::to_real:
    case Op::finite:
    case Op::canonical:
    case Op::floor:
    case Op::ceiling:
    case Op::round:
    case Op::truncate: return part(0);
    case Op::negate: return opposite(part(0));
    case Op::add:
    case Op::minimum:
    case Op::maximum: return together(part(0), part(1));
    case Op::subtract:
    case Op::greater:
    case Op::greater_equal: return together(part(0), opposite(part(1)));
    case Op::less:
    case Op::less_equal: return together(opposite(part(0)), part(1));
    case Op::multiply:
      if (part(0) == Trend::flat) return scaled(node.operands[1], node.operands[0], axis);
      [[fallthrough]];
    case Op::divide:
    case Op::exact_divide: return scaled(node.operands[0], node.operands[1], axis);
    default: return Trend::wild;
  }
}

}  // namespace ensue::checking
