#include "engine/native/lower/algebra.hpp"

namespace ensue::native {
namespace {

/// Up to this many elements, comparing with each is faster than a table.
constexpr std::size_t few_elements = 8;
constexpr std::size_t most_compared_elements = 1024;

bool is_numeric(Type type) { return type == Type::integer || type == Type::real; }

}  // namespace

Word word_of(Value value, Type type) {
  if (!value.is_definite()) return type == Type::truth ? 1 : 0;
  return type == Type::real ? std::bit_cast<Word>(value.as_real()) : value.as_integer();
}

Lowered Algebra::known(Value value, Type type) {
  const auto flag = [&](Kind kind) { return value.is(kind) ? yes : no; };
  return {type, constant(rep_of(type), native::word_of(value, type)), flag(Kind::unknown),
          flag(Kind::absent), flag(Kind::fault)};
}

Lowered Algebra::with_flags_of(const Lowered& other, Lowered a) {
  a.unknown = either(a.unknown, other.unknown);
  a.absent = either(a.absent, other.absent);
  a.fault = either(a.fault, other.fault);
  return a;
}

Lowered Algebra::given(const Lowered& operand, Lowered result) {
  const NodeId is_void = indefinite(operand);
  result.unknown = either(operand.unknown, result.unknown);
  result.absent = either(operand.absent, unless(result.absent, operand.unknown));
  result.fault =
      either(operand.fault, unless(result.fault, either(operand.unknown, operand.absent)));
  if (result.type == Type::truth) result.value = either(result.value, is_void);
  return result;
}

Lowered Algebra::selected(NodeId condition, const Lowered& a, const Lowered& b) {
  return {a.type,
          select(condition, a.value, b.value),
          select(condition, a.unknown, b.unknown),
          select(condition, a.absent, b.absent),
          select(condition, a.fault, b.fault),
          a.is_vague || b.is_vague};
}

Lowered Algebra::negation(Lowered a) {
  a.value = flip(is_true(a));
  return a;
}

Lowered Algebra::conjunction(std::span<const Lowered> members, Lift lift) {
  Lowered all{Type::truth, yes};
  for (const Lowered& member : members) {
    all.value = both(all.value, member.value);
    all.unknown = either(all.unknown, unless(member.unknown, failed(member)));
    all.absent = either(all.absent, unless(member.absent, member.fault));
    all.fault = either(all.fault, member.fault);
  }
  const NodeId value = flip(lift(flip(all.value)));
  const NodeId unknown = lift(all.unknown);
  const NodeId absent = lift(all.absent);
  return {Type::truth, value, both(value, unknown), both(value, unless(absent, unknown)),
          both(value, unless(lift(all.fault), either(unknown, absent)))};
}

Lowered Algebra::disjunction(std::span<const Lowered> members, Lift lift) {
  Lowered any{Type::truth, no};
  for (const Lowered& member : members) {
    any.value = either(any.value, is_true(member));
    any.unknown = either(any.unknown, member.unknown);
    any.absent = either(any.absent, member.absent);
    any.fault = either(any.fault, member.fault);
  }
  any.value = lift(any.value);
  for (NodeId* const flag : {&any.unknown, &any.absent, &any.fault}) {
    *flag = unless(lift(*flag), any.value);
  }
  any.value = either(any.value, indefinite(any));
  return any;
}

Algebra::Fitted Algebra::as_integer(const Lowered& a) {
  if (a.type != Type::real) return {a.value, a.type == Type::integer ? yes : no};
  const NodeId n = make(Code::to_integer, a.value);
  return {n, both(equal(make(Code::to_real, n), a.value), less(a.value, real(0x1p63)))};
}

NodeId Algebra::same(const Lowered& a, const Lowered& b) {
  if (a.type == b.type) return equal(a.value, b.value);
  if (!is_numeric(a.type) || !is_numeric(b.type)) return no;
  if (bounds(a.type == Type::integer ? a.value : b.value).is_exact()) {
    return equal(as_real(a), as_real(b));
  }
  const Fitted m = as_integer(a);
  const Fitted n = as_integer(b);
  return both(both(m.fits, n.fits), equal(m.value, n.value));
}

Algebra::Fitted Algebra::fitted(const Lowered& a, const Sort& sort, Span span) {
  NodeId fits = yes;
  if (sort.is_finite()) {
    fits = position_in(a, sort, span).fits;
  } else if (sort.shape == Sort::Shape::integers) {
    fits = as_integer(a).fits;
  } else if (sort.shape == Sort::Shape::numbers) {
    fits = is_numeric(a.type) ? yes : no;
  } else if (sort.shape != Sort::Shape::anything) {
    throw Obstacle{span, "a changing value must be found in an infinite sort"};
  }
  if (sort.type == Type::any || sort.type == a.type) return {a.value, fits};
  if (!is_numeric(a.type) || !is_numeric(sort.type)) return {constant(rep_of(sort.type), 0), no};
  return {sort.type == Type::real ? as_real(a) : as_integer(a).value, fits};
}

Algebra::Fitted Algebra::position_in(const Lowered& a, const Sort& sort, Span span) {
  const auto offset_in = [&](Fitted n, std::int64_t first, std::size_t size) {
    const NodeId last = integer(first + static_cast<std::int64_t>(size) - 1);
    const NodeId fits =
        both(n.fits, both(at_most(integer(first), n.value), at_most(n.value, last)));
    return Fitted{select(fits, make(Code::subtract, n.value, integer(first)), integer(0)), fits};
  };
  if (sort.shape == Sort::Shape::range) return offset_in(as_integer(a), sort.first, sort.size);

  if (a.type == Type::term && sort.type == Type::term && sort.size > few_elements) {
    const auto [lowest, highest] = std::ranges::minmax(sort.elements, {}, &Value::as_term);
    Words table(highest.as_term() - lowest.as_term() + 1, ~Word{0});
    for (std::size_t i = 0; i < sort.size; ++i) table[sort[i].as_term() - lowest.as_term()] = i;
    const Fitted offset = offset_in({a.value, yes}, lowest.as_term(), table.size());
    const ScopeId scope = loop(table.size());
    const NodeId found = gather(column(scope, Rep::integer, std::move(table)), offset.value);
    const NodeId fits = both(offset.fits, at_most(integer(0), found));
    return {select(fits, found, integer(0)), fits};
  }
  if (sort.size > most_compared_elements) {
    throw Obstacle{span, "a changing value must be found in a long list of numbers"};
  }
  Fitted found{integer(0), no};
  for (std::size_t i = 0; i < sort.size; ++i) {
    const NodeId is_it = same(a, known(sort[i], type_of_value(sort[i])));
    found = {select(is_it, integer(static_cast<std::int64_t>(i)), found.value),
             either(found.fits, is_it)};
  }
  return found;
}

}  // namespace ensue::native
