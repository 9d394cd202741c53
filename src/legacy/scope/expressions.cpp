#include "legacy/scope/expressions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "model/functions.hpp"

namespace ensue::legacy {
namespace {

struct Function {
  std::string_view name;
  std::size_t arity;
  Op op;
};

constexpr auto everywhere = std::to_array<Function>({
    {"+", 2, Op::add},
    {"-", 2, Op::subtract},
    {"*", 2, Op::multiply},
    {"/", 2, Op::exact_divide},
    {"-", 1, Op::negate},
    {"mod", 2, Op::modulo},
    {"max", 2, Op::maximum},
    {"min", 2, Op::minimum},
});

// Beside these, arithmetic knows all of `real_functions()`.
constexpr auto within_arithmetic = std::to_array<Function>({
    {"^", 2, Op::exact_power},
    {"**", 2, Op::exact_power},
    {"//", 2, Op::quotient},
    {"abs", 1, Op::absolute},
    {"sign", 1, Op::sign},
    {"round", 1, Op::round},
    {"integer", 1, Op::round},
    {"floor", 1, Op::floor},
    {"ceiling", 1, Op::ceiling},
    {"truncate", 1, Op::truncate},
    {"float", 1, Op::to_real},
});

const Function* find_in(std::span<const Function> table, const Term& term) {
  const auto found =
      std::ranges::find_if(table, [&](const Function& f) { return term.is(f.name, f.arity); });
  return found == table.end() ? nullptr : &*found;
}

[[noreturn]] void refuse_unbound(const std::string& name, Span span, Expressions::Place place) {
  using enum Expressions::Place;
  if (place == consequent) {
    throw Error(span, fmt::format("the antecedent does not bind the variable `{}`", name),
                "use it in an atom of the antecedent, or put a `forall` round the consequent");
  }
  throw Error(span,
              fmt::format("the variable `{}` is first met in {}, which cannot bind it", name,
                          place == comparison ? "a comparison" : "arithmetic"),
              "an atom further left must have it as a plain argument");
}

}  // namespace

bool is_evaluated(const Term& term) {
  return term.is("exp", 1) || find_in(everywhere, term) != nullptr;
}

std::optional<Expr> operation_of(const Term& term) {
  const Function* function = find_in(everywhere, term);
  if (function == nullptr) function = find_in(within_arithmetic, term);
  if (function != nullptr) return Expr{.op = function->op, .span = term.span};
  const auto call = find_real_function(term.is("atan", 2) ? "atan2" : term.name);
  if (!call || real_functions()[*call].arity() != term.arguments.size()) return std::nullopt;
  return Expr{.op = Op::call, .ref = *call, .span = term.span};
}

std::optional<double> named_number(const Term& term) {
  if (term.is("pi", 0)) return std::numbers::pi;
  if (term.is("e", 0)) return std::numbers::e;
  return std::nullopt;
}

ExprId Expressions::variable(Binding& binding, Span span, Place place) {
  if (!binding.is_bound && place != Place::pattern) refuse_unbound(binding.name(), span, place);
  binding.is_bound = true;
  if (binding.value.is_definite()) return model_.add_constant(binding.value, span);
  return model_.add({.op = Op::variable, .ref = binding.variable, .span = span});
}

ExprId Expressions::argument(const Term& term, Scope& scope, Place place) {
  if (term.is_number()) return model_.add_constant(term.number, term.span);
  if (term.is_wildcard()) refuse_wildcards(term);
  if (Binding* binding = find_variable(term, scope)) return variable(*binding, term.span, place);
  const std::size_t first = model_.exprs.size();
  if (is_evaluated(term)) {
    const ExprId result = number(term, scope, place == Place::pattern ? Place::arithmetic : place);
    return fold({.op = Op::finite, .operands = {result}, .span = term.span}, first);
  }
  Expr compound{Op::compound, Type::term, model_.terms.symbol(term.name)};
  compound.span = term.span;
  for (const Term& part : term.arguments) compound.operands.push_back(argument(part, scope, place));
  return fold(std::move(compound), first);
}

ExprId Expressions::arithmetic(const Term& term, Scope& scope, Place place, bool folds) {
  if (const auto known = named_number(term); known && find_variable(term, scope) == nullptr) {
    return model_.add_constant(Value::real(*known), term.span);
  }
  std::optional<Expr> node = operation_of(term);
  if (!node) return argument(term, scope, place);
  const std::size_t first = model_.exprs.size();
  for (const Term& part : term.arguments) {
    node->operands.push_back(arithmetic(part, scope, place, folds));
  }
  return folds ? fold(std::move(*node), first) : model_.add(std::move(*node));
}

ExprId Expressions::number(const Term& term, Scope& scope, Place place) {
  return arithmetic(term, scope, place, true);
}

ExprId Expressions::exact_number(const Term& term, Scope& scope) {
  return arithmetic(term, scope, Place::arithmetic, false);
}

ExprId Expressions::comparison(const Term& term, Scope& scope) {
  const Op op = *comparison_of(term);
  const bool is_ordering = op < Op::equal;
  std::vector<ExprId> sides;
  sides.reserve(term.arguments.size());
  for (const Term& side : term.arguments) {
    sides.push_back(is_ordering ? number(side, scope, Place::comparison)
                                : argument(side, scope, Place::comparison));
  }
  const ExprId test = apply(is_ordering ? op : Op::identical, std::move(sides), term.span);
  return op == Op::not_equal ? apply(Op::negation, {test}, term.span) : test;
}

ExprId Expressions::apply(Op op, std::vector<ExprId> operands, Span span) {
  const Type type = op >= Op::less && op <= Op::disjunction ? Type::truth : Type::any;
  return fold({.op = op, .type = type, .operands = std::move(operands), .span = span},
              model_.exprs.size());
}

ExprId Expressions::fold(Expr node, std::size_t first) {
  const bool is_known = std::ranges::all_of(
      node.operands, [&](ExprId operand) { return model_[operand].op == Op::constant; });
  const Span span = node.span;
  const ExprId id = model_.add(std::move(node));
  const Value result = is_known ? evaluator_.evaluate(id) : Value();
  if (!result.is_definite()) return id;
  model_.exprs.resize(first);
  return model_.add_constant(result, span);
}

Value Expressions::value(const Term& term, Scope& scope) {
  const std::size_t first = model_.exprs.size();
  const Value result = evaluator_.argument(argument(term, scope, Place::arithmetic));
  if (result.is_failure()) throw Error(describe(model_, result));
  model_.exprs.resize(first);
  return result;
}

std::optional<Value> Expressions::known_number(const Term& term) {
  if (!term.is_number() && (!is_evaluated(term) || find_within(term, [](const Term& part) {
                                                     return part.is(":", 2);
                                                   }) != nullptr)) {
    return std::nullopt;
  }
  Scope scope;
  const std::size_t first = model_.exprs.size();
  const Value result = evaluator_.argument(argument(term, scope, Place::arithmetic));
  model_.exprs.resize(first);
  return result.is_number() ? std::optional(result) : std::nullopt;
}

Time Expressions::time(const Term& term, Scope& scope) {
  const std::size_t first = model_.exprs.size();
  const Time result = evaluator_.exact(exact_number(term, scope));
  model_.exprs.resize(first);
  return result;
}

}  // namespace ensue::legacy
