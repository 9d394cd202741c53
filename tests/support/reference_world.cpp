#include "support/reference_world.hpp"

#include <algorithm>
#include <stdexcept>

#include "engine/world/draws.hpp"
#include "model/operators.hpp"
#include "model/summation.hpp"
#include "plan/uses.hpp"

namespace ensue::testing {
namespace {

const Expr& atom_that_binds(const Model& model, VariableId variable, ExprId condition) {
  for (const ExprId member : conjuncts_of(model, condition)) {
    if (model[member].op != Op::has_value) continue;
    const Expr& value = model[model[member].operands.back()];
    if (value.op == Op::variable && value.ref == variable) return model[member];
  }
  throw std::logic_error("the reference evaluator cannot ground " + model.variables[variable].name);
}

Op operator_of(Op aggregate) {
  switch (aggregate) {
    case Op::product: return Op::multiply;
    case Op::least: return Op::minimum;
    case Op::greatest: return Op::maximum;
    default: return Op::add;
  }
}

}  // namespace

std::uint32_t ReferenceWorld::cell_of(StateId state, Values arguments) const {
  std::size_t cell = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Sort& sort = model().sorts[model().states[state].arguments[i]];
    const std::uint32_t position = sort.position(arguments[i]);
    if (position == none) return none;
    cell = (cell * sort.size) + position;
  }
  return cell;
}

void ReferenceWorld::ground(Variables variables, ExprId condition,
                            const std::function<void()>& visit) {
  // Values come after the arguments that determine them, and so have no say in the order.
  std::vector<VariableId> ordered(variables.begin(), variables.end());
  std::ranges::stable_sort(ordered, {}, [&](VariableId variable) {
    return std::pair(!model().sort_of(variable).is_finite(), bool{plan_.carried[variable]});
  });
  bind(ordered, condition, visit);
}

void ReferenceWorld::bind(Variables unbound, ExprId condition, const std::function<void()>& visit) {
  if (unbound.empty()) return visit();
  const VariableId variable = unbound.front();
  const auto take = [&](Value value) {
    (*this)[variable] = value;
    bind(unbound.subspan(1), condition, visit);
  };
  if (const Sort& sort = model().sort_of(variable); sort.is_finite()) {
    for (std::size_t position = 0; position < sort.size; ++position) take(sort[position]);
    return;
  }
  std::vector<Value> arguments;
  const Value value = look_up(atom_that_binds(model(), variable, condition), arguments);
  const SortId sort = model().variables[variable].sort;
  if (value.is_failure() ||
      (value.is_definite() && model().sorts.contains(sort, value, model().terms))) {
    take(value);
  }
}

Value ReferenceWorld::consult(ExprId id) {
  const Expr& node = model()[id];
  if (node.op == Op::time) return Value::real((model().start + model().step * step_).real());
  if (reads_state(node.op)) return read(id);
  if (is_draw(node.op)) return draw(node);
  return node.op == Op::exists || node.op == Op::forall ? quantify(node) : aggregate(id);
}

// What the atom holds, or the failure of one of its arguments.
Value ReferenceWorld::look_up(const Expr& atom, std::vector<Value>& arguments) {
  Value worst = Value::truth(true);
  for (const ExprId part : arguments_of(atom)) {
    arguments.push_back(argument(part));
    worst = worse(worst, arguments.back());
  }
  if (!worst.is_definite()) return worst;
  const std::uint32_t cell = cell_of(atom.ref, arguments);
  if (cell != none) return table(atom.ref)[cell];
  return atom.op == Op::holds ? Value::truth(false) : Value();
}

Value ReferenceWorld::read(ExprId id) {
  const Expr& node = model()[id];
  if (node.op == Op::previous && step_ == 0) {
    return typed(evaluate(node.operands.back()), node.type);
  }
  std::vector<Value> arguments;
  const Value held = look_up(node, arguments);
  if (node.op == Op::has_value) {
    const Value wanted = argument(node.operands.back());
    if (held.is_failure() || wanted.is_failure()) return worse(held, wanted);
    return Value::truth(held == wanted);
  }
  if (node.op == Op::value_of && held.is(Kind::unknown)) return Value::absent(id);
  return typed(held, node.type);
}

Hash ReferenceWorld::drawer(Hash place, Variables variables) {
  for (const VariableId variable : variables) {
    if (plan_.carried[variable]) continue;
    place = combine(place, model().terms.stable_hash((*this)[variable]));
  }
  return place;
}

double ReferenceWorld::draw_for_stretch(Hash drawer) const {
  return draw_uniform(seed_, drawer, std::bit_cast<std::uint64_t>(stretch_start_.real()));
}

Value ReferenceWorld::draw(const Expr& node) {
  Hash who = node.constant.as_integer();
  for (const ExprId variable : node.operands) who = drawer(who, {&model()[variable].ref, 1});
  switch (node.op) {
    case Op::draw: return Value::real(draw_uniform(seed_, who, step_));
    case Op::normal_draw: return Value::real(draw_normal(seed_, who, step_));
    default: return Value::real(draw_for_stretch(who));
  }
}

Value ReferenceWorld::quantify(const Expr& node) {
  Value result = Value::truth(node.op == Op::forall);
  ground(node.locals, node.operands[0], [&] {
    const Value value = evaluate(node.operands[0]);
    result = node.op == Op::forall ? conjoin(result, value) : disjoin(result, value);
  });
  return result;
}

Value ReferenceWorld::aggregate(ExprId id) {
  const Expr& node = model()[id];
  const Expr fold{.op = operator_of(node.op), .operands = {none, none}};
  const bool has_lanes = node.ref == 1 && node.type == Type::real && fold.op == Op::add;
  LaneSum lanes(0.0, std::plus());
  Value total = typed(Value::integer(node.op == Op::product ? 1 : 0), node.type);
  Value failure;
  std::int64_t count = 0;
  ground(node.locals, node.operands[0], [&] {
    const Value condition = evaluate(node.operands[0]);
    if (condition.is_failure()) failure = condition;
    if (!condition.is_true()) return;
    ++count;
    if (node.op == Op::count) return;
    const Value term = typed(evaluate(node.operands[1]), node.type);
    if (term.is_failure()) {
      failure = term;
    } else if (has_lanes) {
      const VariableId local = node.locals.front();
      lanes.add(model().sort_of(local).position((*this)[local]), term.as_real());
    } else {
      total = count == 1 && node.op >= Op::least ? term : apply(fold, id, total, term);
    }
  });
  if (failure.is_failure()) return failure.as_fault();
  if (node.op == Op::count) return Value::integer(count);
  if (count == 0 && node.op >= Op::mean) return Value::absent(id);
  if (has_lanes) total = Value::real(lanes.total());
  return node.op == Op::mean ? Value::real(total.as_real() / static_cast<double>(count)) : total;
}

}  // namespace ensue::testing
