#include "engine/world/world.hpp"

#include <bit>

#include "engine/world/draws.hpp"
#include "model/operators.hpp"

namespace ensue {

Rows rows_for(const Model& model, const VariableSet& variables) {
  return {model.sorts, sorts_of(model, variables)};
}

World::World(const Plan& plan, std::uint64_t seed)
    : Evaluator(plan.model), plan_(plan), seed_(seed), time_(plan.model.start.real()) {
  relations_.reserve(model().states.size());
  for (StateId state = 0; state < model().states.size(); ++state) {
    relations_.emplace_back(model(), state);
  }
}

Value World::consult(ExprId id) {
  const Expr& node = model()[id];
  if (reads_state(node.op)) return read(id);
  switch (node.op) {
    case Op::time: return Value::real(time_);
    case Op::draw: return Value::real(draw_uniform(seed_, drawer(node), step_));
    case Op::normal_draw: return Value::real(draw_normal(seed_, drawer(node), step_));
    case Op::stretch_draw: return Value::real(draw_for_stretch(drawer(node)));
    case Op::exists:
    case Op::forall: return quantify(id);
    default: return binds_locals(node.op) ? aggregate(id) : Evaluator::consult(id);
  }
}

Value World::gather(std::span<const ExprId> expressions, Tuple& values) {
  Value worst = Value::truth(true);
  if (values.size() != expressions.size()) values.resize(expressions.size());
  Value* next = values.data();
  for (const ExprId expression : expressions) {
    const Value value = argument(expression);
    if (!value.is_definite()) worst = worse(worst, value);
    *next++ = value;
  }
  return worst;
}

Value World::read(ExprId id) {
  const Expr& node = model()[id];
  if (node.op == Op::previous && step_ == 0)
    return typed(evaluate(node.operands.back()), node.type);
  Tuple arguments(arguments_of(node).size());
  const Value status = gather(arguments_of(node), arguments);
  if (node.op == Op::has_value) {
    const Value wanted = argument(node.operands.back());
    if (!status.is_true() || !wanted.is_definite()) return worse(status, wanted);
    return Value::truth(relations_[node.ref].read(arguments) == wanted);
  }
  if (!status.is_true()) return status;
  const Value value = relations_[node.ref].read(arguments);
  if (node.op == Op::value_of && !value.is_definite()) {
    return Value::absent(id, model().terms.make(model().states[node.ref].name, arguments));
  }
  return typed(value, node.type);
}

Hash World::drawer(Hash place, std::span<const VariableId> variables) {
  for (const VariableId variable : variables) {
    if (!plan_.carried[variable])
      place = combine(place, model().terms.stable_hash((*this)[variable]));
  }
  return place;
}

Hash World::drawer(const Expr& draw) {
  Hash hash = draw.constant.as_integer();
  for (const ExprId variable : draw.operands) hash = drawer(hash, {&model()[variable].ref, 1});
  return hash;
}

double World::draw_for_stretch(Hash drawer) const {
  return draw_uniform(seed_, drawer,
                      std::bit_cast<std::uint64_t>(stretch_clock_->real(stretch_start_)));
}

bool World::match_compound(const Match& match, Value value) {
  const Terms& terms = model().terms;
  if (!terms.has_form(value, match.ref, match.parts.size())) return false;
  for (std::size_t i = 0; i < match.parts.size(); ++i) {
    if (!this->match(match.parts[i], terms.arguments(value)[i])) return false;
  }
  return true;
}

bool World::never_vary(StateId state, std::span<const ExprId> arguments) const {
  return model().states[state].closed.empty() && std::ranges::all_of(arguments, [&](ExprId id) {
           const Expr& node = model()[id];
           return node.op == Op::constant ||
                  (node.op == Op::variable && model().sort_of(node.ref).size == 1);
         });
}

Value World::value_given(const Effect& effect) {
  const Value value = argument(effect.value);
  if (!value.is_definite()) return value.is_failure() ? value.as_fault() : value;
  const State& state = model().states[effect.state];
  if (state.type == Type::truth || model().sorts.contains(state.values, value, model().terms)) {
    return value;
  }
  return Value::fault(Fault::outside_sort, effect.value, value);
}

Value World::outcome(const Effect& effect, Tuple& arguments) {
  if (effect.guard != none) {
    const Value guard = evaluate(effect.guard);
    if (!guard.is_true()) return guard.is_failure() ? guard.as_fault() : Value();
  }
  const Value status = gather(effect.arguments, arguments);
  if (!status.is_true()) return status.as_fault();
  const Value value = value_given(effect);
  if (!value.is_definite() && value.cause() != Fault::outside_sort) return value;
  if (const std::uint32_t place = relations_[effect.state].misfit(arguments); place != none) {
    return Value::fault(Fault::outside_sort, effect.arguments[place], arguments[place]);
  }
  const bool is_ignored = value.is_false() && !model().states[effect.state].closed.empty() &&
                          model().fallback(effect.state, arguments) == value;
  return is_ignored ? Value() : value;
}

}  // namespace ensue
