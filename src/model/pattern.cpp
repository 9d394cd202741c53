#include "model/pattern.hpp"

#include <algorithm>
#include <map>

namespace ensue {
namespace {
using Labelled = std::map<std::uint32_t, Value>;

bool match_value(const Terms& terms, const Pattern& pattern, Value value, Labelled& seen);

bool match_parts(const Terms& terms, const Pattern& pattern, Symbol name, Values values,
                 Labelled& seen) {
  switch (pattern.shape) {
    case Pattern::Shape::wildcard: return true;
    case Pattern::Shape::functor: return pattern.functor == name;
    case Pattern::Shape::constant:
      return terms.has_form(pattern.constant, name, values.size()) &&
             std::ranges::equal(terms.arguments(pattern.constant), values);
    case Pattern::Shape::compound:
      return pattern.functor == name &&
             std::ranges::equal(pattern.arguments, values, [&](const Pattern& part, Value value) {
               return match_value(terms, part, value, seen);
             });
  }
  return false;
}

bool match_value(const Terms& terms, const Pattern& pattern, Value value, Labelled& seen) {
  if (pattern.shape == Pattern::Shape::wildcard) {
    return pattern.label == none || seen.try_emplace(pattern.label, value).first->second == value;
  }
  if (pattern.shape == Pattern::Shape::constant) return pattern.constant == value;
  return value.is(Kind::term) &&
         match_parts(terms, pattern, terms.functor(value), terms.arguments(value), seen);
}

}  // namespace

bool Pattern::matches(const Terms& terms, Symbol name, Values values) const {
  Labelled seen;
  return match_parts(terms, *this, name, values, seen);
}

}  // namespace ensue
