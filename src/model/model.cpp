#include "model/model.hpp"

#include <algorithm>

namespace ensue {

std::string Timing::objection() const {
  if (std::min({e, f, g, h}) < 0) return "none of its times may be negative";
  if (e > f) return "the shortest delay e is longer than the longest delay f";
  if (h == 0 && g != 0) return "the result would last for no time: h may be 0 only if g is";
  if (e + g == 0) return "the result would begin at the same instant as its cause";
  return {};
}

Timing Timing::fixed_at(Time lambda) const {
  const Time delay = e + lambda * (f - e);
  return {delay, delay, g, h};
}

ExprId Model::add(Expr expr) {
  exprs.push_back(std::move(expr));
  return static_cast<ExprId>(exprs.size() - 1);
}

ExprId Model::add_constant(Value value, Span span) {
  Type type = Type::term;
  if (value.is(Kind::truth)) type = Type::truth;
  if (value.is(Kind::integer)) type = Type::integer;
  if (value.is(Kind::real)) type = Type::real;
  return add({.type = type, .constant = value, .span = span});
}

Value Model::fallback(StateId state, Values arguments) const {
  const State& declared = states[state];
  for (const Pattern& pattern : declared.closed) {
    if (pattern.matches(terms, declared.name, arguments)) return Value::truth(false);
  }
  return declared.fallback;
}

}  // namespace ensue
