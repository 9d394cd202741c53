// Builds a term anew, in the same store of terms or in another.
#pragma once

#include <absl/container/inlined_vector.h>

#include "model/terms.hpp"

namespace ensue {

/// `change` gives what takes the place of each part that has no arguments: a number, a hole, or a
/// name, which is already in `to`.
template <class Change>
Value rewritten(Value value, const Terms& from, Terms& to, const Change& change) {
  if (!value.is(Kind::term)) return change(value);
  // A copy, since making a term may move the arguments of all others.
  absl::InlinedVector<Value, 6> parts(from.arguments(value).begin(), from.arguments(value).end());
  if (parts.empty() && &from == &to) return change(value);
  for (Value& part : parts) part = rewritten(part, from, to, change);
  const Symbol functor = from.functor(value);
  const Value term = to.make(&from == &to ? functor : to.symbol(from.spelling(functor)), parts);
  return parts.empty() ? change(term) : term;
}

/// The same term in another store.
inline Value carried_over(Value value, const Terms& from, Terms& to) {
  return &from == &to ? value : rewritten(value, from, to, [](Value part) { return part; });
}

}  // namespace ensue
