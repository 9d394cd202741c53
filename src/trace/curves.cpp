#include "trace/curves.hpp"

#include <absl/container/inlined_vector.h>

#include <utility>

#include "trace/rewriting.hpp"

namespace ensue {
namespace {

// A copy, since making a term may move the arguments of all others.
using Parts = absl::InlinedVector<Value, 6>;

Parts parts_of(Values arguments) { return {arguments.begin(), arguments.end()}; }

// Cuts the number at the end of the path, or with no path the last one.
Value cut_from(Terms& terms, Parts& parts, std::span<const std::uint32_t> path) {
  for (std::size_t i = parts.size(); i-- > 0;) {
    if (!path.empty() && i != path.front()) continue;
    if (parts[i].is_number()) return std::exchange(parts[i], Value());
    if (!parts[i].is(Kind::term)) continue;
    Parts inner = parts_of(terms.arguments(parts[i]));
    const Value number = cut_from(terms, inner, path.empty() ? path : path.subspan(1));
    if (!number.is_definite()) continue;
    parts[i] = terms.make(terms.functor(parts[i]), inner);
    return number;
  }
  return {};
}

}  // namespace

CutAtom cut_number(Terms& terms, Symbol name, Values arguments,
                   const std::vector<NumberPlace>& places) {
  Parts parts = parts_of(arguments);
  std::span<const std::uint32_t> path;
  for (const NumberPlace& place : places) {
    if (path.empty() && place.atoms.matches(terms, name, parts)) path = place.path;
  }
  const Value number = cut_from(terms, parts, path);
  return {terms.make(name, parts), number};
}

Value with_hole_filled(Terms& terms, Value stem, Value filling) {
  return rewritten(stem, terms, terms,
                   [&](Value part) { return part.is_definite() ? part : filling; });
}

Value without_hole(Terms& terms, Value stem) {
  if (!stem.is(Kind::term)) return stem;
  const Symbol functor = terms.functor(stem);
  const bool keeps_all = terms.spelling(functor) == "|" || terms.spelling(functor) == "[]";
  Parts kept;
  for (const Value part : parts_of(terms.arguments(stem))) {
    if (part.is_definite()) {
      kept.push_back(without_hole(terms, part));
    } else if (keeps_all) {
      kept.push_back(terms.name("_"));
    }
  }
  return terms.make(functor, kept);
}

}  // namespace ensue
