#include "resolve/typing.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ensue::resolve {
namespace {

// Whether nothing can be of both types.
bool clash(Type a, Type b) {
  if (a == Type::truth || b == Type::truth) return a != b;
  return a != Type::any && b != Type::any && is_numeric(a) != is_numeric(b);
}

Type type_of_value(Value value) {
  switch (value.kind()) {
    case Kind::truth: return Type::truth;
    case Kind::integer: return Type::integer;
    case Kind::real: return Type::real;
    case Kind::term: return Type::term;
    default: return Type::any;
  }
}

std::string_view noun(Type type) {
  if (type == Type::truth) return "true or false";
  if (type == Type::any) return "a number or a term";
  return type == Type::term ? "a term" : "a number";
}

}  // namespace

Type wider(Type a, Type b) {
  if (a == b) return a;
  return is_numeric(a) && is_numeric(b) ? Type::real : Type::any;
}

void Typing::infer_variables() {
  for (const VariableId variable : draft_.variables()) infer(variable);
}

void Typing::infer(VariableId variable) {
  if (model_.variables[variable].sort != Sorts::anything || !inferring_.insert(variable).second) {
    return;
  }
  for (const auto& [equation, side] : draft_.facts(variable).equations) {
    const DraftId other = draft_[equation].operands[side];
    if (draft_[other].op == Op::variable && inferring_.contains(draft_[other].ref) &&
        model_.variables[draft_[other].ref].sort == Sorts::anything) {
      continue;
    }
    const ExprId value = emit(other);
    if (model_[value].type == Type::truth) {
      throw mismatch(value, "a number or a term for the variable",
                     "to name a condition, use `define`");
    }
    model_.variables[variable].sort = sort_of(value);
    if (is_guess(value)) guessed_variables_.insert(variable);
    if (model_.variables[variable].sort != Sorts::anything) return;
  }
}

ExprId Typing::emit(DraftId id) {
  if (const auto known = emitted_.find(id); known != emitted_.end()) return known->second;
  const Context::Descent descent(context_, draft_[id].span);
  Expr node = draft_[id];
  if (node.op == Op::variable) infer(node.ref);
  for (ExprId& operand : node.operands) operand = emit(operand);
  return emitted_[id] = build(std::move(node));
}

ExprId Typing::build(Expr node) {
  node.type = type_of(node);
  const bool is_guessed =
      node.type == Type::any &&
      (node.op == Op::constant || (node.op == Op::value_of && context_.untyped[node.ref]) ||
       (node.op == Op::variable && guessed_variables_.contains(node.ref)) ||
       (node.op == Op::previous && is_guess(node.operands.back())) ||
       (!reads_state(node.op) &&
        std::ranges::any_of(node.operands, [&](ExprId operand) { return is_guess(operand); })));
  const ExprId id = model_.add(std::move(node));
  if (is_guessed) guesses_.insert(id);
  return id;
}

Type Typing::type_of(Expr& node) {
  std::vector<ExprId>& operands = node.operands;
  if (node.op >= Op::negate && node.op <= Op::probability) return type_of_arithmetic(node);
  if (reads_state(node.op)) return type_of_read(node);
  if (node.op >= Op::always && node.op != Op::run_parameter) return type_over_time(node);
  switch (node.op) {
    case Op::constant:
    case Op::run_parameter: return type_of_value(node.constant);
    case Op::parameter: return type_of_value(model_.parameters[node.ref].value);
    case Op::variable: return model_.sort_of(node.ref).type;
    case Op::compound:
      for (ExprId& part : operands) part = as_argument(part, Sorts::anything);
      return Type::term;
    case Op::less:
    case Op::less_equal:
    case Op::greater:
    case Op::greater_equal:
      for (const ExprId side : operands) require_number(side);
      return Type::truth;
    case Op::equal:
    case Op::not_equal: check_comparable(node); return Type::truth;
    case Op::in_sort: operands[0] = as_argument(operands[0], node.ref); return Type::truth;
    case Op::in_range:
      for (const ExprId part : operands) require_number(part);
      operands[0] = as_argument(operands[0], Sorts::integers);
      return Type::truth;
    case Op::negation:
    case Op::conjunction:
    case Op::disjunction:
    case Op::exists:
    case Op::forall:
      for (const ExprId part : operands) require_truth(part);
      return Type::truth;
    case Op::conditional: require_truth(operands[0]); return unify(operands[1], operands[2]);
    case Op::count: require_truth(operands[0]); return Type::integer;
    case Op::sum:
    case Op::product:
    case Op::mean:
    case Op::least:
    case Op::greatest:
      require_truth(operands[0]);
      require_number(operands[1]);
      return node.op == Op::mean ? Type::real : model_[operands[1]].type;
    default: return Type::real;  // The step, the time and draws.
  }
}

Type Typing::type_of_arithmetic(Expr& node) {
  for (const ExprId operand : node.operands) require_number(operand);
  const Type a = model_[node.operands.front()].type;
  const Type b = model_[node.operands.back()].type;
  switch (node.op) {
    case Op::divide:
    case Op::call: return Type::real;
    case Op::floor:
    case Op::ceiling:
    case Op::round: return Type::integer;
    case Op::minimum:
    case Op::maximum: return unify(node.operands[0], node.operands[1]);
    case Op::power: {
      const Expr& exponent = model_[node.operands[1]];
      const bool is_whole =
          exponent.op == Op::constant && b == Type::integer && exponent.constant.as_integer() >= 0;
      if (is_whole && is_guess(node.operands[0])) return Type::any;
      if (!is_whole || a != Type::integer) return Type::real;
      node.op = Op::exact_power;
      return Type::integer;
    }
    default: return a == Type::real || b == Type::real ? Type::real : wider(a, b);
  }
}

Type Typing::type_of_read(Expr& node) {
  if (node.op == Op::previous) {
    remember(node);
    return model_.states[node.ref].type;
  }
  const State& state = model_.states[node.ref];
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    const SortId sort = i < state.arguments.size() ? state.arguments[i] : state.values;
    node.operands[i] = as_argument(node.operands[i], sort);
  }
  return node.op == Op::value_of ? state.type : Type::truth;
}

// Of two expressions, either of which may become the result.
Type Typing::unify(ExprId& a, ExprId& b) {
  const Type first = model_[a].type;
  const Type second = model_[b].type;
  if (is_guess(a) || is_guess(b)) return is_guess(a) ? second : first;
  if ((first == Type::truth) != (second == Type::truth)) {
    throw mismatch(b, fmt::format("{}, like the other choice", noun(first)));
  }
  const Type both = wider(first, second);
  if (both == Type::real) {
    a = as_real(a);
    b = as_real(b);
  }
  return both;
}

void Typing::check_comparable(const Expr& node) const {
  const ExprId a = node.operands[0];
  const ExprId b = node.operands[1];
  if (!is_guess(a) && !is_guess(b) && clash(model_[a].type, model_[b].type)) {
    throw Error(node.span,
                fmt::format("one side is {} and the other is {}, so they are never equal",
                            noun(model_[a].type), noun(model_[b].type)));
  }
}

SortId Typing::sort_of(ExprId id) {
  const Expr& node = model_[id];
  if (is_numeric(node.type)) return node.type == Type::real ? Sorts::numbers : Sorts::integers;
  if (is_guess(id)) return Sorts::anything;
  if (passes_value_on(node.op)) return sort_of(node.operands[0]);
  switch (node.op) {
    case Op::constant: return context_.sorts.home(node.constant);
    case Op::variable: return model_.variables[node.ref].sort;
    case Op::value_of:
    case Op::previous: return model_.states[node.ref].values;
    case Op::parameter: {
      const SortId declared = context_.parameters[node.ref].sort;
      return declared != none ? declared : context_.sorts.home(model_.parameters[node.ref].value);
    }
    case Op::conditional:
      if (is_guess(node.operands[1])) return sort_of(node.operands[2]);
      if (is_guess(node.operands[2])) return sort_of(node.operands[1]);
      return context_.sorts.unite(sort_of(node.operands[1]), sort_of(node.operands[2]));
    default: return Sorts::anything;
  }
}

Effect Typing::effect(const Effect& drafted) {
  Effect made = drafted;
  for (std::size_t i = 0; i < made.arguments.size(); ++i) {
    const ExprId argument = emit(made.arguments[i]);
    made.arguments[i] = as_argument(argument, model_.states[made.state].arguments[i]);
  }
  const ExprId value = emit(made.value);
  made.value = as_value(value, model_.states[made.state]);
  if (made.guard != none) made.guard = formula(made.guard);
  return made;
}

ExprId Typing::require_truth(ExprId id) const {
  const Expr& node = model_[id];
  if (node.type == Type::truth || is_guess(id)) return id;
  if (node.op != Op::value_of) throw mismatch(id, "true or false");
  throw mismatch(id, "true or false",
                 fmt::format("`{}` has values: compare it, or add a variable for its value as a "
                             "last argument",
                             model_.name_of(node.ref)));
}

ExprId Typing::require_number(ExprId id) const {
  const Expr& node = model_[id];
  if (!clash(node.type, Type::real)) return id;
  throw mismatch(id, "a number",
                 node.op == Op::has_value   ? "leave out its last argument to read the value"
                 : node.type == Type::truth ? "to count it, write `if ... then 1 else 0`"
                                            : "");
}

ExprId Typing::as_real(ExprId id) {
  const Expr& node = model_[id];
  if (node.type != Type::integer) return id;
  if (node.op == Op::constant)
    return model_.add_constant(typed(node.constant, Type::real), node.span);
  return model_.add({.op = Op::to_real, .type = Type::real, .operands = {id}, .span = node.span});
}

ExprId Typing::as_argument(ExprId id, SortId sort) {
  const Expr& node = model_[id];
  if (is_guess(id)) return id;
  if (clash(node.type, model_.sorts[sort].type)) {
    throw mismatch(id, sort == Sorts::anything
                           ? std::string(noun(Type::any))
                           : fmt::format("something in the sort `{}`", model_.sorts[sort].name));
  }
  if (node.op == Op::variable || node.type == Type::integer || node.type == Type::term) return id;
  if (node.op == Op::constant) return model_.add_constant(canonical(node.constant), node.span);
  return model_.add({.op = Op::canonical, .type = node.type, .operands = {id}, .span = node.span});
}

ExprId Typing::as_value(ExprId id, const State& state) {
  if (state.type == Type::truth) return require_truth(id);
  return as_argument(state.type == Type::real ? as_real(id) : id, state.values);
}

Error Typing::mismatch(ExprId id, std::string_view wanted, std::string advice) const {
  return {model_[id].span,
          fmt::format("expected {}, but this is {}", wanted, noun(model_[id].type)),
          std::move(advice)};
}

}  // namespace ensue::resolve
