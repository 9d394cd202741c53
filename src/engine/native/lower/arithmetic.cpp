// The arithmetic and the comparisons of the Algebra.
#include "engine/native/lower/algebra.hpp"
#include "model/exponential.hpp"
#include "model/functions.hpp"
#include "model/operators.hpp"

namespace ensue::native {
namespace {

constexpr double most_tabulated_results = 16'384;

// Lets the formulas that the evaluator runs on doubles write nodes instead.
struct NodeArithmetic {
  Algebra& builder;
  NodeId guard = yes;

  NodeId call(const RealFunction& called, NodeId x) const {
    return builder.function(called, x, nothing, guard);
  }
  NodeId number(double x) const { return builder.real(x); }
  NodeId add(NodeId x, NodeId y) const { return builder.make(Code::add, x, y); }
  NodeId multiply(NodeId x, NodeId y) const { return builder.make(Code::multiply, x, y); }
  NodeId times_bits(NodeId x, std::int64_t factor) const {
    const NodeId bits = builder.make(Code::reinterpret, x);
    return builder.make(Code::reinterpret, multiply(bits, builder.integer(factor)));
  }
};

Lowered truth_unless(NodeId holds, NodeId fault, Builder& builder) {
  return {.type = Type::truth, .value = builder.either(holds, fault), .fault = fault};
}

}  // namespace

Lowered Algebra::apply(const Expr& node, const Lowered& a, const Lowered& b, NodeId guard) {
  const Lowered operands = with_flags_of(b, a);
  const auto are = [&](Type type) { return a.type == type && b.type == type; };
  const auto is_number = [](Type type) { return type == Type::integer || type == Type::real; };
  if (node.op == Op::identical) {
    if (a.type == Type::real || b.type == Type::real || a.is_vague || b.is_vague) {
      throw Obstacle{node.span, "it tells 1 from 1.0"};
    }
    return given(operands, {Type::truth, same(a, b)});
  }
  if (are(Type::integer)) return given(operands, on_integers(node, a.value, b.value, guard));
  if (is_number(a.type) && is_number(b.type)) {
    return given(operands, on_reals(node, as_real(a), as_real(b), guard));
  }
  if (node.op == Op::finite || node.op == Op::canonical) return a;
  if (node.op != Op::equal && node.op != Op::not_equal) {
    throw Obstacle{node.span, "it computes with something that is no number"};
  }
  return given(operands, {Type::truth, node.op == Op::equal ? same(a, b) : flip(same(a, b))});
}

NodeId Algebra::compared(Op op, NodeId a, NodeId b) {
  switch (op) {
    case Op::less: return less(a, b);
    case Op::less_equal: return at_most(a, b);
    case Op::greater: return less(b, a);
    case Op::greater_equal: return at_most(b, a);
    case Op::equal: return equal(a, b);
    default: return flip(equal(a, b));
  }
}

Lowered Algebra::on_integers(const Expr& node, NodeId m, NodeId n, NodeId guard) {
  const auto checked = [&](Code code, Code overflows, NodeId a, NodeId b) {
    return Lowered{
        .type = Type::integer, .value = make(code, a, b), .fault = make(overflows, a, b)};
  };
  const auto negated = [&] {
    return checked(Code::subtract, Code::subtract_overflows, integer(0), m);
  };
  const Lowered itself{Type::integer, m};
  switch (node.op) {
    case Op::negate: return negated();
    case Op::absolute: return selected(less(m, integer(0)), negated(), itself);
    case Op::add: return checked(Code::add, Code::add_overflows, m, n);
    case Op::subtract: return checked(Code::subtract, Code::subtract_overflows, m, n);
    case Op::multiply: return checked(Code::multiply, Code::multiply_overflows, m, n);
    case Op::modulo: return modulo_of_integers(m, n);
    case Op::exact_divide:
    case Op::quotient: throw Obstacle{node.span, "it divides integers exactly"};
    case Op::exact_power:
      if (!word_of(n) || *word_of(n) > INT32_MAX) {
        throw Obstacle{node.span, "only the run can tell whether this power is an integer"};
      }
      if (*word_of(n) == 0) return {Type::integer, integer(1)};
      return multiply_out(itself, static_cast<int>(*word_of(n)),
                          [&](const Lowered& a, const Lowered& b) {
                            return apply({.op = Op::multiply}, a, b, guard);
                          });
    case Op::sign:
      return {Type::integer, select(less(integer(0), m), integer(1),
                                    select(less(m, integer(0)), integer(-1), integer(0)))};
    case Op::minimum: return {Type::integer, select(less(m, n), m, n)};
    case Op::maximum: return {Type::integer, select(less(n, m), m, n)};
    case Op::floor:
    case Op::ceiling:
    case Op::round:
    case Op::truncate:
    case Op::finite:
    case Op::canonical: return itself;
    default: break;
  }
  if (node.op >= Op::less) return {Type::truth, compared(node.op, m, n)};
  Lowered result = on_reals(node, make(Code::to_real, m), make(Code::to_real, n), guard);
  const bool only_checks = node.op == Op::deviation || node.op == Op::probability;
  return only_checks ? Lowered{Type::integer, m, no, no, result.fault} : result;
}

Lowered Algebra::on_reals(const Expr& node, NodeId x, NodeId y, NodeId guard) {
  const auto plain = [](NodeId value, NodeId fault = no) {
    return Lowered{.type = Type::real, .value = value, .fault = fault};
  };
  switch (node.op) {
    case Op::negate: return plain(make(Code::negate, x));
    case Op::add: return plain(make(Code::add, x, y));
    case Op::subtract: return plain(make(Code::subtract, x, y));
    case Op::multiply: return plain(make(Code::multiply, x, y));
    case Op::exact_divide: return plain(make(Code::divide, x, y), equal(y, real(0)));
    case Op::divide: return plain(make(Code::divide, x, make(Code::unsigned_zero, y)));
    case Op::exact_power:
    case Op::power: return plain(power(x, y, guard));
    case Op::modulo: return plain(modulo_of_reals(x, y, guard));
    case Op::quotient: return {Type::integer, integer(0), no, no, yes};
    case Op::absolute: return plain(make(Code::absolute, x));
    case Op::sign:
      return plain(select(less(real(0), x), real(1), select(less(x, real(0)), real(-1), x)));
    case Op::minimum:
    case Op::maximum: return plain(extreme(node.op, x, y));
    case Op::floor: return whole(Code::floor, x);
    case Op::ceiling: return whole(Code::ceiling, x);
    case Op::round: return whole(Code::round, x);
    case Op::truncate: return whole(Code::truncate, x);
    case Op::call: return plain(function(real_functions()[node.ref], x, y, guard));
    case Op::to_real: return plain(x);
    case Op::deviation: return plain(x, less(x, real(0)));
    case Op::probability:
      return plain(x, flip(both(at_most(real(0), x), at_most(x, real(1 + probability_slack)))));
    case Op::finite:
    case Op::canonical: return plain(x, make(Code::not_finite, x));
    default:
      return truth_unless(compared(node.op, x, y),
                          either(make(Code::not_finite, x), make(Code::not_finite, y)), *this);
  }
}

Lowered Algebra::whole(Code rounding, NodeId x) {
  const NodeId rounded = make(rounding, x);
  const NodeId fits = both(at_most(real(-0x1p63), rounded), less(rounded, real(0x1p63)));
  return {.type = Type::integer, .value = make(Code::to_integer, rounded), .fault = flip(fits)};
}

// A comparison with a NaN is false, so the one instruction passes on a NaN in its second operand.
NodeId Algebra::extreme(Op op, NodeId x, NodeId y) {
  if (is_finite(y)) std::swap(x, y);
  const NodeId chosen = select(op == Op::minimum ? less(x, y) : less(y, x), x, y);
  return select(equal(x, x), chosen, x);
}

// As in `(1 - risk) ^ contacts(I)`.
NodeId Algebra::looked_up(absl::FunctionRef<double(double, double)> costly, NodeId x, NodeId y) {
  const Node varying = (*this)[word_of(x) ? y : x];
  const std::optional<Word> fixed = word_of(x) ? word_of(x) : word_of(y);
  if (!fixed || varying.code != Code::to_real || varying.scope == root) return nothing;
  const NodeId n = varying.operands[0];
  const auto [lowest, highest] = bounds(n);
  if (!bounds(n).is_narrow() || highest - lowest >= most_tabulated_results) return nothing;
  const auto first = static_cast<std::int64_t>(lowest);
  const auto size = static_cast<std::int64_t>(highest) - first + 1;
  // Bounds hold only where the value matters. A mask keeps the others within the table.
  Words table(std::bit_ceil(static_cast<std::size_t>(size)));
  for (std::int64_t i = 0; i < std::ssize(table); ++i) {
    const auto other = std::bit_cast<double>(*fixed);
    const auto whole = static_cast<double>(first + std::min(i, size - 1));
    table[i] = std::bit_cast<Word>(word_of(x) ? costly(other, whole) : costly(whole, other));
  }
  const NodeId index =
      make(Code::low_bits, make(Code::subtract, n, integer(first)), integer(std::ssize(table) - 1));
  const ScopeId scope = loop(table.size());
  return gather(column(scope, Rep::real, std::move(table)), index);
}

NodeId Algebra::power(NodeId x, NodeId y, NodeId guard) {
  for (int exponent = 1; exponent <= largest_multiplied_exponent; ++exponent) {
    if (y != real(exponent)) continue;
    return multiply_out(x, exponent,
                        [&](NodeId a, NodeId b) { return make(Code::multiply, a, b); });
  }
  if (const NodeId found = looked_up(real_power, x, y); found != nothing) return found;
  const NodeId is_small = both(at_most(real(1), y), at_most(y, real(largest_multiplied_exponent)));
  const NodeId is_multiplied = both(is_small, equal(make(Code::floor, y), y));
  const NodeId general =
      function(general_power, make(Code::unsigned_zero, x), y, unless(guard, is_multiplied));
  const NodeId is_needed = guard_within(guard, inner((*this)[x].scope, (*this)[y].scope));
  return call_if(both(is_needed, is_multiplied), real_power, {x, y}, general);
}

// With a whole divisor, every step below is exact, or rounds the same number as `real_modulo`.
NodeId Algebra::modulo_of_reals(NodeId x, NodeId y, NodeId guard) {
  const Bounds divisor = bounds(y);
  if (!word_of(y) || !divisor.is_exact() || divisor.lowest < 1 ||
      divisor.lowest != std::floor(divisor.lowest)) {
    return call(real_modulo, guard, {x, y});
  }
  // As in `time mod 24`. Outside vectors, whole numbers need no division at all.
  if (const Node dividend = (*this)[x];
      dividend.code == Code::to_real && dividend.scope == root && bounds(x).is_exact()) {
    const NodeId whole = integer(static_cast<std::int64_t>(divisor.lowest));
    return make(Code::to_real, modulo_of_integers(dividend.operands[0], whole).value);
  }
  const NodeId times = make(Code::floor, make(Code::divide, x, y));
  const NodeId rest = make(Code::subtract, x, make(Code::multiply, times, y));
  const NodeId usual = select(less(rest, real(0)), make(Code::add, rest, y), rest);
  return call_if(flip(less(make(Code::absolute, x), real(0x1p50))), real_modulo, {x, y}, usual);
}

Lowered Algebra::modulo_of_integers(NodeId m, NodeId n) {
  const NodeId zero = integer(0);
  const bool is_vector = std::max((*this)[m].scope, (*this)[n].scope) != root;
  if (is_vector && !bounds(m).is_narrow() && word_of(n) && bounds(n).lowest > 0 &&
      bounds(n).is_exact() && bounds(m).is_exact()) {
    // Vectors cannot divide such wide integers. Half a unit keeps the quotient clear of rounding.
    const NodeId x = make(Code::to_real, m);
    const NodeId times = make(Code::floor, make(Code::multiply, make(Code::add, x, real(0.5)),
                                                real(1 / bounds(n).lowest)));
    const NodeId rest =
        make(Code::subtract, x, make(Code::multiply, times, make(Code::to_real, n)));
    return {Type::integer, make(Code::to_integer, rest)};
  }
  const NodeId is_zero = equal(n, zero);
  const NodeId divisor = select(either(is_zero, equal(n, integer(-1))), integer(1), n);
  const NodeId rest = make(Code::remainder, m, divisor);
  const NodeId is_opposed = select(less(n, zero), less(zero, rest), less(rest, zero));
  return {.type = Type::integer,
          .value = select(is_opposed, make(Code::add, rest, n), rest),
          .fault = is_zero};
}

NodeId Algebra::normal(NodeId first, NodeId second, NodeId guard) {
  return standard_normal(NodeArithmetic{*this, guard}, first, second);
}

NodeId Algebra::function(const RealFunction& called, NodeId x, NodeId y, NodeId guard) {
  const auto apply = [&](double a, double b) {
    return called.arity() == 1 ? called.unary(a) : called.binary(a, b);
  };
  if (const NodeId found = looked_up(apply, x, called.arity() == 1 ? real(0) : y); found != nothing)
    return found;
  if (called.in_vectors != nullptr) {
    const Word address = called.arity() == 1 ? reinterpret_cast<Word>(called.unary)
                                             : reinterpret_cast<Word>(called.binary);
    kernel().vector_functions[address] = {called.in_vectors, called.accuracy};
  }
  if (called.arity() == 2) return call(called.binary, guard, {x, y});
  if (called.name == "sqrt") return make(Code::square_root, x);
  if (called.name != "exp") return call(called.unary, guard, {x});
  const NodeId is_usual = less(make(Code::absolute, x), real(usual_exponent));
  return call_if(flip(is_usual), called.unary, {x}, usual_exponential(NodeArithmetic{*this}, x));
}

}  // namespace ensue::native
