#include "legacy/prolog/term.hpp"

#include <absl/container/inlined_vector.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/diagnostic.hpp"

namespace ensue::legacy {
namespace {

using Labels = std::map<std::string, std::uint32_t>;

Pattern labelled_pattern(const Term& term, Terms& terms, Labels& labels) {
  if (term.is_number()) return {.shape = Pattern::Shape::constant, .constant = term.number};
  if (term.is_wildcard()) {
    if (term.name == "_") return {};
    return {.label = labels.try_emplace(term.name, labels.size()).first->second};
  }
  Pattern pattern{Pattern::Shape::compound, terms.symbol(term.name)};
  for (const Term& argument : term.arguments) {
    pattern.arguments.push_back(labelled_pattern(argument, terms, labels));
  }
  return pattern;
}

}  // namespace

bool Term::operator==(const Term& other) const {
  return shape == other.shape && number == other.number && name == other.name &&
         arguments == other.arguments;
}

bool mentions(const Term& term, std::string_view name) {
  return find_within(term, [&](const Term& part) { return part.is(name, 0); }) != nullptr;
}

void refuse_wildcards(const Term& term) {
  const Term* found = find_within(term, [](const Term& part) { return part.is_wildcard(); });
  if (found == nullptr) return;
  throw Error(
      found->span, fmt::format("the wildcard `{}` cannot stand here", found->name),
      fmt::format("a name that starts with a capital or `_` needs quotes: '{}'", found->name));
}

bool match(const Term& pattern, const Term& term, Substitution& substitution) {
  if (pattern.is_wildcard()) {
    return pattern.name == "_" ||
           substitution.try_emplace(pattern.name, term).first->second == term;
  }
  if (pattern.is_number()) return pattern == term;
  return term.is(pattern.name) &&
         std::ranges::equal(pattern.arguments, term.arguments, [&](const Term& a, const Term& b) {
           return match(a, b, substitution);
         });
}

Term substituted(const Term& term, const Substitution& substitution) {
  if (term.is_wildcard() && substitution.contains(term.name)) return substitution.at(term.name);
  Term result{term.name, {}, term.span, term.shape, term.number};
  for (const Term& argument : term.arguments) {
    result.arguments.push_back(substituted(argument, substitution));
  }
  return result;
}

Value value_of(const Term& term, Terms& terms) {
  if (term.is_number()) return term.number;
  if (term.is_wildcard()) refuse_wildcards(term);
  absl::InlinedVector<Value, 6> parts;
  for (const Term& argument : term.arguments) parts.push_back(value_of(argument, terms));
  return terms.make(terms.symbol(term.name), parts);
}

Term term_of(Value value, const Terms& terms, Span span) {
  if (value.is_number()) return Term::of(value, span);
  Term term{terms.spelling(terms.functor(value)), {}, span};
  for (const Value part : terms.arguments(value))
    term.arguments.push_back(term_of(part, terms, span));
  return term;
}

Pattern pattern_of(const Term& term, Terms& terms) {
  Labels labels;
  return labelled_pattern(term, terms, labels);
}

}  // namespace ensue::legacy
