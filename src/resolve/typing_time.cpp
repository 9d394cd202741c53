// The types of what looks at another time: `prev` in a model, and the operators of properties.
#include <fmt/core.h>

#include <algorithm>

#include "resolve/typing.hpp"

namespace ensue::resolve {

// Turns `prev(X, START)` into a read of a hidden state that holds X for each of its variables.
void Typing::remember(Expr& node) {
  ExprId value = node.operands[0];
  ExprId start = node.operands[1];
  State memory{.name = model_.terms.symbol("prev"),
               .role = State::Role::memory,
               .type = unify(value, start),
               .span = node.span};
  if (memory.type == Type::truth) {
    memory.fallback = Value::truth(false);
  } else {
    memory.values =
        is_guess(value) ? sort_of(start) : context_.sorts.unite(sort_of(value), sort_of(start));
  }
  Definition definition;
  std::vector<VariableId> bound;
  collect_free(value, bound, definition.variables);
  node.ref = static_cast<StateId>(model_.states.size());
  node.operands.clear();
  for (const VariableId variable : definition.variables) {
    memory.arguments.push_back(model_.variables[variable].sort);
    node.operands.push_back(build({.op = Op::variable, .ref = variable, .span = node.span}));
  }
  definition.name = "prev";
  definition.span = node.span;
  definition.condition = model_.add_constant(Value::truth(true), node.span);
  definition.effects = {{node.ref, node.operands, as_value(value, memory), none, node.span}};
  node.operands.push_back(start);
  model_.states.push_back(std::move(memory));
  model_.definitions.push_back(std::move(definition));
}

void Typing::collect_free(ExprId id, std::vector<VariableId>& bound,
                          std::vector<VariableId>& free) {
  Expr& node = model_.exprs[id];
  const auto is_unfit = [&](ExprId variable) {
    const VariableId ref = model_[variable].ref;
    return !model_.sort_of(ref).is_finite() && std::ranges::count(bound, ref) == 0;
  };
  if (is_draw(node.op)) std::erase_if(node.operands, is_unfit);
  if (node.op == Op::variable) {
    if (is_unfit(id) && !is_guess(id) && !draft_.facts(node.ref).is_fixed) {
      throw Error(
          node.span,
          fmt::format("`prev` cannot remember a value for every `{}`, which ranges over `{}`",
                      model_.variables[node.ref].name, model_.sort_of(node.ref).name),
          "read the state as a function inside it, as in `prev(level(I), 0)`");
    }
    if (std::ranges::count(bound, node.ref) + std::ranges::count(free, node.ref) == 0) {
      free.push_back(node.ref);
    }
  }
  bound.insert(bound.end(), node.locals.begin(), node.locals.end());
  for (const ExprId operand : node.operands) collect_free(operand, bound, free);
  bound.resize(bound.size() - node.locals.size());
}

Type Typing::type_over_time(Expr& node) {
  std::vector<ExprId>& operands = node.operands;
  if (is_temporal(node.op)) {
    const std::size_t formulas = node.op >= Op::until ? 2 : 1;
    for (const ExprId formula : std::span(operands).first(formulas)) require_truth(formula);
    for (const ExprId bound : std::span(operands).subspan(formulas)) require_number(bound);
    return Type::truth;
  }
  switch (node.op) {
    case Op::at: locate(node); return model_[operands[0]].type;
    case Op::step_before: return unify(operands[0], operands[1]);
    case Op::final: return model_[operands[0]].type;
    case Op::highest:
    case Op::lowest: return model_[require_number(operands[0])].type;
    case Op::average: require_number(operands[0]); return Type::real;
    case Op::first_time:
    case Op::duration: require_truth(operands[0]); return Type::real;
    default: return Type::real;  // The start and the last step.
  }
}

// After `@`, a number is a time and a term is a run.
void Typing::locate(Expr& node) {
  const ExprId place = node.operands[1];
  const Expr where = model_[place];
  if (is_guess(place) || is_numeric(where.type)) return;
  if (where.type != Type::term) {
    throw Error(where.span, "after `@` stands a time or a run",
                where.op != Op::variable ? ""
                                         : fmt::format("say which: `{0} in time` or `{0} in runs`",
                                                       model_.variables[where.ref].name));
  }
  node.op = Op::in_run;
  if (context_.runs == none) return;
  const SortId sort = sort_of(place);
  const Sort& possible = model_.sorts[sort];
  const std::vector names =
      where.op == Op::constant ? std::vector{where.constant} : possible.elements;
  for (const Value name : names) {
    if (model_.sorts[context_.runs].position(name) != none) continue;
    const std::string text = model_.terms.text(name);
    throw Error(where.span, fmt::format("there is no run `{}`", text),
                context_.guess(text, {}, functors_in(model_, context_.runs)));
  }
}

}  // namespace ensue::resolve
