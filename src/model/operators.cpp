#include "model/operators.hpp"

#include <cmath>

#include "model/functions.hpp"

namespace ensue {
namespace {

Value whole_power(std::int64_t base, std::int64_t exponent, ExprId where) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if ((exponent % 2 == 1 && __builtin_mul_overflow(result, base, &result)) ||
        (exponent > 1 && __builtin_mul_overflow(base, base, &base))) {
      return Value::fault(Fault::overflow, where);
    }
  }
  return Value::integer(result);
}

template <class Number>
bool compare(Op op, Number a, Number b) {
  switch (op) {
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::greater: return a > b;
    case Op::greater_equal: return a >= b;
    case Op::equal: return a == b;
    default: return a != b;
  }
}

Value to_integer(double whole, ExprId where) {
  if (!std::isfinite(whole)) return Value::fault(Fault::not_finite, where, Value::real(whole));
  const Value result = canonical(Value::real(whole));
  return result.is(Kind::integer) ? result : Value::fault(Fault::overflow, where);
}

Value choose_between(Op op, Value a, Value b) {
  const double x = a.as_real();
  const double y = b.as_real();
  if (std::isnan(x) || std::isnan(y)) return std::isnan(x) ? a : b;
  if (x == y) return a.is(Kind::real) ? a : b;
  return (x < y) == (op == Op::minimum) ? a : b;
}

Value apply_to_reals(const Expr& node, ExprId where, Value a, Value b) {
  const double x = a.as_real();
  const double y = b.as_real();
  switch (node.op) {
    case Op::negate: return Value::real(-x);
    case Op::add: return Value::real(x + y);
    case Op::subtract: return Value::real(x - y);
    case Op::multiply: return Value::real(x * y);
    case Op::exact_divide:
      return y == 0 ? Value::fault(Fault::division_by_zero, where) : Value::real(x / y);
    case Op::divide: return Value::real(x / (y + 0.0));  // -0 is 0
    case Op::exact_power:
    case Op::power: return Value::real(real_power(x, y));
    case Op::modulo: return Value::real(real_modulo(x, y));
    case Op::quotient: return Value::fault(Fault::not_an_integer, where, a.is(Kind::real) ? a : b);
    case Op::absolute: return Value::real(std::abs(x));
    case Op::sign: return x > 0 || x < 0 ? Value::real(std::copysign(1.0, x)) : a;
    case Op::minimum:
    case Op::maximum: return choose_between(node.op, a, b);
    case Op::floor: return to_integer(std::floor(x), where);
    case Op::ceiling: return to_integer(std::ceil(x), where);
    case Op::round: return to_integer(std::round(x), where);
    case Op::truncate: return to_integer(std::trunc(x), where);
    case Op::call: {
      const RealFunction& function = real_functions()[node.ref];
      return Value::real(function.arity() == 1 ? function.unary(x) : function.binary(x, y));
    }
    case Op::to_real: return Value::real(x);
    case Op::deviation: return x < 0 ? Value::fault(Fault::not_a_deviation, where, a) : a;
    case Op::probability:
      return x >= 0 && x <= 1 + probability_slack
                 ? a
                 : Value::fault(Fault::not_a_probability, where, a);
    default: break;
  }
  if (!std::isfinite(x)) return Value::fault(Fault::not_finite, where, a);
  if (!std::isfinite(y)) return Value::fault(Fault::not_finite, where, b);
  if (node.op == Op::finite) return a;
  if (node.op == Op::canonical) return canonical(a);
  return Value::truth(compare(node.op, x, y));
}

Value apply_to_integers(const Expr& node, ExprId where, Value a, Value b) {
  const std::int64_t m = a.as_integer();
  const std::int64_t n = b.as_integer();
  std::int64_t result = 0;
  const auto unless = [&](bool overflowed) {
    return overflowed ? Value::fault(Fault::overflow, where) : Value::integer(result);
  };
  switch (node.op) {
    case Op::absolute: return m >= 0 ? a : unless(__builtin_sub_overflow(0, m, &result));
    case Op::negate: return unless(__builtin_sub_overflow(0, m, &result));
    case Op::add: return unless(__builtin_add_overflow(m, n, &result));
    case Op::subtract: return unless(__builtin_sub_overflow(m, n, &result));
    case Op::multiply: return unless(__builtin_mul_overflow(m, n, &result));
    case Op::modulo:
      if (n == 0) return Value::fault(Fault::division_by_zero, where);
      result = n == -1 ? 0 : m % n;
      return Value::integer(result != 0 && (result < 0) != (n < 0) ? result + n : result);
    case Op::exact_divide:
    case Op::quotient:
      if (n == 0) return Value::fault(Fault::division_by_zero, where);
      if (n == -1) return unless(__builtin_sub_overflow(0, m, &result));
      if (node.op == Op::quotient || m % n == 0) return Value::integer(m / n);
      break;
    case Op::exact_power:
      if (n >= 0) return whole_power(m, n, where);
      break;
    case Op::sign: return Value::integer(m > 0 ? 1 : m < 0 ? -1 : 0);
    case Op::minimum: return m < n ? a : b;
    case Op::maximum: return m > n ? a : b;
    case Op::floor:
    case Op::ceiling:
    case Op::round:
    case Op::truncate: return a;
    default:
      if (node.op >= Op::less) return Value::truth(compare(node.op, m, n));
  }
  return apply_to_reals(node, where, a, b);
}

}  // namespace

Value apply(const Expr& node, ExprId where, Value a, Value b) {
  if (node.operands.size() == 1) b = a;
  if (!a.is_definite() || !b.is_definite()) return worse(a, b);
  if (node.op == Op::identical) return Value::truth(a == b);
  if (a.is(Kind::integer) && b.is(Kind::integer)) return apply_to_integers(node, where, a, b);
  if (a.is_number() && b.is_number()) return apply_to_reals(node, where, a, b);
  switch (node.op) {
    case Op::equal: return Value::truth(a == b);
    case Op::not_equal: return Value::truth(a != b);
    case Op::finite:
    case Op::canonical: return a;
    default: return Value::fault(Fault::not_a_number, where, a.is_number() ? b : a);
  }
}

}  // namespace ensue
