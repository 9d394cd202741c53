#include "model/evaluator.hpp"

#include <absl/container/inlined_vector.h>
#include <fmt/core.h>

#include <cmath>

#include "model/operators.hpp"

namespace ensue {
namespace {

bool is_real_arithmetic(const Expr& node) {
  return node.op >= Op::add && node.op <= Op::multiply && node.type == Type::real;
}

}  // namespace

// Most operands are leaves, which are not worth a call.
inline Value Evaluator::operand(ExprId id) {
  const Expr& node = model_[id];
  if (node.op == Op::variable) return typed(bindings_[node.ref], node.type);
  if (node.op == Op::constant) return node.constant;
  if (node.op == Op::parameter) return typed(model_.parameters[node.ref].value, node.type);
  return evaluate(id);
}

inline double Evaluator::real_operand(ExprId id, Value& failure) {
  const Expr& node = model_[id];
  if (is_real_arithmetic(node)) return compute(node, failure);
  const Value value = node.op == Op::variable    ? bindings_[node.ref]
                      : node.op == Op::constant  ? node.constant
                      : node.op == Op::parameter ? model_.parameters[node.ref].value
                                                 : evaluate(id);
  if (value.is(Kind::real)) [[likely]]
    return value.as_real();
  if (value.is(Kind::integer)) return value.as_real();
  failure =
      worse(failure, value.is_definite() ? Value::fault(Fault::not_a_number, id, value) : value);
  return 0;
}

// Most of a numeric model's time is spent here, so doubles travel bare.
double Evaluator::compute(const Expr& node, Value& failure) {
  const ExprId* const operands = node.operands.data();
  const double a = real_operand(operands[0], failure);
  const double b = real_operand(operands[1], failure);
  if (node.op == Op::multiply) return a * b;
  return node.op == Op::add ? a + b : a - b;
}

Value Evaluator::evaluate(ExprId id) {
  const Expr& node = model_[id];
  if (is_real_arithmetic(node)) {
    Value failure = Value::truth(true);
    const double result = compute(node, failure);
    return failure.is_true() ? Value::real(result) : failure;
  }
  if (node.op < Op::negate || node.op > Op::identical) return evaluate_rare(id);
  const Value a = operand(node.operands[0]);
  if (node.operands.size() == 1) {
    const bool is_finite_real = a.is(Kind::real) && std::isfinite(a.as_real());
    if (is_finite_real && node.op == Op::canonical) return canonical(a);
    return is_finite_real && node.op == Op::finite ? a : apply(node, id, a);
  }
  const Value b = operand(node.operands[1]);
  if ((a.is(Kind::real) && b.is_number()) || (b.is(Kind::real) && a.is(Kind::integer))) {
    if (node.op == Op::multiply) return Value::real(a.as_real() * b.as_real());
    if (node.op == Op::add) return Value::real(a.as_real() + b.as_real());
    if (node.op == Op::subtract) return Value::real(a.as_real() - b.as_real());
  }
  return apply(node, id, a, b);
}

Value Evaluator::evaluate_rare(ExprId id) {
  const Expr& node = model_[id];
  switch (node.op) {
    case Op::constant:
    case Op::parameter:
    case Op::variable: return operand(id);
    case Op::step: return typed(model_.step.value(), node.type);
    case Op::compound: return build(node);
    case Op::in_sort: {
      const Value value = argument(node.operands[0]);
      if (!value.is_definite()) return value;
      return Value::truth(model_.sorts.contains(node.ref, value, model_.terms));
    }
    case Op::in_range: return in_range(node, id);
    case Op::negation: return negate_truth(evaluate(node.operands[0]));
    case Op::conjunction: {
      Value all = Value::truth(true);
      for (std::size_t i = 0; i < node.operands.size() && !all.is_false(); ++i) {
        all = conjoin(all, evaluate(node.operands[i]));
      }
      return all;
    }
    case Op::disjunction: {
      Value any = Value::truth(false);
      for (std::size_t i = 0; i < node.operands.size() && !any.is_true(); ++i) {
        any = disjoin(any, evaluate(node.operands[i]));
      }
      return any;
    }
    case Op::conditional: {
      const Value condition = evaluate(node.operands[0]);
      if (condition.is_definite()) return operand(node.operands[condition.is_true() ? 1 : 2]);
      const bool has_no_branch = condition.is(Kind::unknown) && node.type != Type::truth;
      return has_no_branch ? Value::absent(id) : condition;
    }
    default: return consult(id);
  }
}

Value Evaluator::build(const Expr& compound) {
  absl::InlinedVector<Value, 6> parts;
  Value worst = Value::truth(true);
  for (const ExprId part : compound.operands) {
    parts.push_back(argument(part));
    worst = worse(worst, parts.back());
  }
  if (!worst.is_definite()) return worst;
  try {
    return model_.terms.make(compound.ref, parts);
  } catch (const Error& error) {
    throw Error(compound.span, error.what(), "look for a rule that feeds on its own results");
  }
}

Value Evaluator::in_range(const Expr& node, ExprId id) {
  static const Expr at_most{.op = Op::less_equal, .operands = {none, none}};
  const Value value = argument(node.operands[0]);
  const Value first = evaluate(node.operands[1]);
  const Value last = evaluate(node.operands[2]);
  if (value.is_definite() && !value.is(Kind::integer)) return Value::truth(false);
  return conjoin(apply(at_most, id, first, value), apply(at_most, id, value, last));
}

Time Evaluator::exact(ExprId id) {
  const Expr& node = model_[id];
  const auto part = [&](std::size_t i) { return exact(node.operands[i]); };
  try {
    switch (node.op) {
      case Op::step: return model_.step;
      case Op::to_real:
      case Op::finite:
      case Op::canonical: return part(0);
      case Op::negate: return Time() - part(0);
      case Op::add: return part(0) + part(1);
      case Op::subtract: return part(0) - part(1);
      case Op::multiply: return part(0) * part(1);
      case Op::divide:
      case Op::exact_divide: return part(0) / part(1);
      default: break;
    }
    const Value value = evaluate(id);
    if (value.is_number()) return Time::of(value);
    throw Error(describe(
        model_, value.is_failure() ? value : Value::fault(Fault::not_a_number, id, value)));
  } catch (const Error& error) {
    Diagnostic placed = error.diagnostics().front();
    if (placed.span.file == no_file) placed.span = node.span;
    throw Error(std::move(placed));
  }
}

Value Evaluator::consult(ExprId id) {
  throw Error(model_[id].span, "this must be known before the run starts",
              "only numbers, parameters and functions of them can stand here");
}

Diagnostic describe(const Model& model, Value failure) {
  const Expr& node = model[failure.where()];
  const Value culprit = failure.culprit();
  const std::string text = model.terms.text(canonical(culprit));
  const auto say = [&](std::string message, std::string suggestion = {}) {
    return Diagnostic{node.span, std::move(message), std::move(suggestion)};
  };
  switch (failure.cause()) {
    case Fault::no_value:
      if (culprit.is_definite()) {
        return say(fmt::format("`{}` has no value", text),
                   "give its state a default, or read it only where it has a value");
      }
      return say(binds_locals(node.op) ? "there is nothing to aggregate, so this has no value"
                                       : "the condition is unknown, so this has no value");
    case Fault::not_finite:
      return say(std::isnan(culprit.as_real()) ? "the result is not a number (NaN)"
                                               : "the result is infinite",
                 "look for a division by zero, or a value that grows without bound");
    case Fault::overflow: return say("integer overflow");
    case Fault::division_by_zero: return say("division by zero");
    case Fault::not_a_number: return say(fmt::format("`{}` is not a number", text));
    case Fault::not_an_integer:
      return say(fmt::format("{} is not an integer", model.terms.text(culprit)));
    case Fault::not_a_deviation:
      return say(fmt::format("a standard deviation cannot be negative, but this is {}", text));
    case Fault::not_a_probability:
      return say(fmt::format("a probability, or their sum, is {}: outside 0 to 1", text));
    case Fault::outside_sort: return say(fmt::format("`{}` is outside its sort", text));
  }
  return {};
}

}  // namespace ensue
