// A Prolog-style term as it stands in a file, with its place.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.hpp"
#include "model/pattern.hpp"

namespace ensue::legacy {

/// The functor of a list, here and in Terms.
inline constexpr std::string_view list_functor = "[]";

struct Term {
  enum class Shape : std::uint8_t {
    compound,  ///< With no arguments, a name. Operators and lists are compounds too.
    number,
    wildcard,
  };

  std::string name;
  std::vector<Term> arguments = {};
  Span span = {};
  Shape shape = Shape::compound;
  Value number = {};

  static Term of(Value numeric, Span place = {}) {
    return {.span = place, .shape = Shape::number, .number = numeric};
  }

  // Inlined, a comparison with a literal takes an instruction or two, and no call.
  [[gnu::always_inline]] bool is(std::string_view functor) const {
    return shape == Shape::compound && name.size() == functor.size() &&
           std::char_traits<char>::compare(name.data(), functor.data(), functor.size()) == 0;
  }
  [[gnu::always_inline]] bool is(std::string_view functor, std::size_t arity) const {
    return arguments.size() == arity && is(functor);
  }
  bool is_name() const { return shape == Shape::compound && arguments.empty(); }
  bool is_number() const { return shape == Shape::number; }
  bool is_wildcard() const { return shape == Shape::wildcard; }
  bool is_list() const { return is(list_functor); }

  const Term& operator[](std::size_t i) const { return arguments[i]; }
  /// Places are ignored.
  bool operator==(const Term& other) const;
};

/// The first subterm that passes the test, from the outside in and from left to right.
template <class Test>
const Term* find_within(const Term& term, const Test& test) {
  if (test(term)) return &term;
  for (const Term& argument : term.arguments) {
    if (const Term* found = find_within(argument, test)) return found;
  }
  return nullptr;
}

bool mentions(const Term& term, std::string_view name);

/// Throws an Error at the first wildcard, which is most often a name that lacks its quotes.
void refuse_wildcards(const Term& term);

/// What each named wildcard stands for.
using Substitution = std::map<std::string, Term>;

/// Extends the substitution so that the pattern is the term, if it can.
bool match(const Term& pattern, const Term& term, Substitution& substitution);
Term substituted(const Term& term, const Substitution& substitution);

/// These three evaluate nothing. `value_of` throws an Error for a wildcard.
Value value_of(const Term& term, Terms& terms);
Term term_of(Value value, const Terms& terms, Span span = {});
Pattern pattern_of(const Term& term, Terms& terms);

}  // namespace ensue::legacy
