#include "legacy/convert/places.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "legacy/convert/notation.hpp"
#include "legacy/prolog/text.hpp"

namespace ensue::legacy::convert {
namespace {

constexpr std::size_t most_instances = 10'000;
// Past this, listing a finite sort of terms would cost more than it is worth.
constexpr double most_elements = 1e6;

}  // namespace

Places::Places(const Outline& outline, Glossary& glossary, const Terms& terms_of_run,
               bool trusts_run, std::set<const OutlineVariable*>& confined)
    : outline_(outline),
      glossary_(glossary),
      sorts_(glossary.words().model.sorts),
      terms_(glossary.words().model.terms),
      terms_of_run_(terms_of_run),
      trusts_run_(trusts_run),
      confined_(confined) {}

Place Places::argument(const Place& outer, std::size_t position) const {
  const Term& first = *outer.written.front();
  Place inner;
  for (const Term* term : outer.written) inner.written.push_back(&(*term)[position]);
  for (const Value value : outer.in_run) {
    if (value.is(Kind::term) && terms_of_run_.arguments(value).size() == first.arguments.size() &&
        terms_of_run_.spelling(terms_of_run_.functor(value)) == first.name) {
      inner.in_run.push_back(terms_of_run_.arguments(value)[position]);
    }
  }
  return inner;
}

std::string Places::sort_of(const Place& place) { return find(place, true).sum.text(); }

Places::Found Places::find(const Place& place, bool may_confine) {
  std::vector<SortText> sorts;
  std::vector<const Term*> members;
  for (const Term* term : place.written) {
    if (is_computed(*term)) continue;
    if (const OutlineVariable* variable = outline_.variable(*term)) {
      add_sort(variable->sort, sorts);
    } else {
      members.push_back(term);
    }
  }
  add_numbers(place, sorts);
  std::erase_if(members, [&](const Term* term) {
    return std::ranges::any_of(sorts, [&](const SortText& s) { return is_within(*term, s.id); });
  });
  if (const SortText* named = cover(sorts, members)) {
    sorts = {*named};
    members.clear();
  }

  Found found;
  bool has_terms = false;
  for (const SortText& sort : sorts) {
    found.sum.add(sort);
    found.size +=
        sorts_[sort.id].is_finite() ? static_cast<double>(sorts_[sort.id].size) : HUGE_VAL;
    has_terms = has_terms || sorts_[sort.id].type >= Type::term;
  }
  add_members(place, members, may_confine && !has_terms, found);
  if (!may_confine || sorts.size() != 1 || !members.empty()) return found;
  for (const Term* term : place.written) {
    const OutlineVariable* variable = outline_.variable(*term);
    if (variable != nullptr && !variable->is_dependent &&
        is_within(sorts[0].id, variable->sort.id)) {
      confined_.insert(variable);
    }
  }
  return found;
}

void Places::add_sort(const SortText& sort, std::vector<SortText>& sorts) const {
  const auto takes_it = [&](const SortText& known) { return is_within(sort.id, known.id); };
  if (std::ranges::any_of(sorts, takes_it)) return;
  std::erase_if(sorts, [&](const SortText& known) { return is_within(known.id, sort.id); });
  sorts.push_back(sort);
}

// A computed integer that never left the sorts of its neighbours, as `(N + 1) mod 6` may not, needs
// no sort of its own.
void Places::add_numbers(const Place& place, std::vector<SortText>& sorts) const {
  const auto fits = [&](Value value) {
    return !value.is_number() || std::ranges::any_of(sorts, [&](const SortText& sort) {
      return sorts_.contains(sort.id, value, terms_);
    });
  };
  bool has_integers = false;
  for (const Term* term : place.written) {
    if (!is_computed(*term) && (!term->is_number() || fits(term->number))) continue;
    if (!is_integer(*term)) return add_sort({"real", Sorts::numbers}, sorts);
    has_integers = has_integers || is_computed(*term);
  }
  const bool has_neighbours = std::ranges::any_of(
      sorts, [&](const SortText& sort) { return sorts_[sort.id].type == Type::integer; });
  if (has_integers && !(trusts_run_ && has_neighbours && std::ranges::all_of(place.in_run, fits))) {
    add_sort({"integer", Sorts::integers}, sorts);
  }
}

void Places::add_members(const Place& place, const std::vector<const Term*>& members,
                         bool may_confine, Found& found) {
  std::vector<std::vector<const Term*>> groups;
  std::map<std::string, std::size_t> by_signature;
  for (const Term* term : members) {
    const auto [entry, is_new] = by_signature.try_emplace(signature(*term), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(term);
  }
  for (std::vector<const Term*>& group : groups) {
    const Term& first = *group.front();
    if (first.arguments.empty()) {
      found.sum.add_member(glossary_.element(first));
      ++found.size;
      continue;
    }
    const Place compounds{std::move(group), place.in_run};
    std::vector<std::string> texts;
    double size = 1;
    for (std::size_t i = 0; i < first.arguments.size(); ++i) {
      const Found part = find(argument(compounds, i), may_confine);
      texts.push_back(part.sum.argument_text());
      size *= std::max(part.size, 1.0);
    }
    if (std::isfinite(size) && size > most_elements) {
      // One open argument is enough to keep the sort from being listed.
      for (const Term* term : compounds.written) {
        find_within(term->arguments.back(), [&](const Term& part) {
          confined_.erase(outline_.variable(part));
          return false;
        });
      }
      texts.back() = "term";
      size = HUGE_VAL;
    }
    found.sum.add_member(fmt::format("{}({})", glossary_.functor(first.name), joined(texts, ", ")));
    found.size += size;
  }
}

// The smallest of the file's own sorts that takes in all of these. Numbers alone say too little.
const SortText* Places::cover(const std::vector<SortText>& sorts,
                              const std::vector<const Term*>& members) const {
  const bool has_only_numbers = sorts.empty() && std::ranges::all_of(members, &Term::is_number);
  if (has_only_numbers || (sorts.size() == 1 && members.empty())) return nullptr;
  const SortText* best = nullptr;
  for (const SortText& named : glossary_.named_sorts()) {
    const Sort& sort = sorts_[named.id];
    if (sort.is_finite() && (best == nullptr || sort.size < sorts_[best->id].size) &&
        std::ranges::all_of(sorts, [&](const SortText& s) { return is_within(s.id, named.id); }) &&
        std::ranges::all_of(members,
                            [&](const Term* term) { return is_within(*term, named.id); })) {
      best = &named;
    }
  }
  return best;
}

bool Places::is_computed(const Term& term) const {
  if (const OutlineVariable* variable = outline_.variable(term)) return variable->is_dependent;
  return term.is_wildcard() || is_evaluated(term);
}

bool Places::is_integer(const Term& number) const {
  if (const OutlineVariable* variable = outline_.variable(number)) {
    return sorts_[variable->sort.id].type == Type::integer;
  }
  if (number.shape != Term::Shape::compound) return number.number.is(Kind::integer);
  const Op op = operation_of(number).value_or(Expr{.op = Op::call}).op;
  if ((op >= Op::floor && op <= Op::truncate) || op == Op::quotient) return true;
  const bool keeps_integers = (op >= Op::negate && op <= Op::multiply) || op == Op::modulo ||
                              (op >= Op::absolute && op <= Op::maximum);
  return keeps_integers &&
         std::ranges::all_of(number.arguments, [&](const Term& part) { return is_integer(part); });
}

bool Places::is_within(SortId inner, SortId outer) const {
  if (inner == outer || (inner == Sorts::integers && outer == Sorts::numbers)) return true;
  const Sort& sort = sorts_[inner];
  if (!sort.is_finite()) return false;
  for (std::size_t i = 0; i < sort.size; ++i) {
    if (!sorts_.contains(outer, sort[i], terms_)) return false;
  }
  return true;
}

bool Places::is_within(const Term& term, SortId sort) const {
  const Sort& outer = sorts_[sort];
  if (is_computed(term)) return sort == Sorts::numbers;
  if (const OutlineVariable* variable = outline_.variable(term))
    return is_within(variable->sort.id, sort);
  const auto fits = [&](const Term& part, SortId id) { return is_within(part, id); };
  if (outer.shape == Sort::Shape::form) {
    return term.is(terms_.spelling(outer.form.functor)) &&
           std::ranges::equal(term.arguments, outer.form.arguments, fits);
  }
  if (std::ranges::any_of(outer.parts, [&](SortId part) { return fits(term, part); })) return true;
  const auto all = instances(term);
  return all && !all->empty() && std::ranges::all_of(*all, [&](Value value) {
           return sorts_.contains(sort, value, terms_);
         });
}

std::optional<std::vector<Value>> Places::instances(const Term& term) const {
  if (term.is_number()) return std::vector{term.number};
  if (is_computed(term)) return std::nullopt;
  std::vector<Value> all;
  if (const OutlineVariable* variable = outline_.variable(term)) {
    const Sort& sort = sorts_[variable->sort.id];
    if (!sort.is_finite() || sort.size > most_instances) return std::nullopt;
    for (std::size_t i = 0; i < sort.size; ++i) all.push_back(sort[i]);
    return all;
  }
  std::vector<std::vector<Value>> columns;
  std::size_t count = 1;
  for (const Term& part : term.arguments) {
    auto column = instances(part);
    if (!column) return std::nullopt;
    count *= column->size();
    if (count > most_instances) return std::nullopt;
    columns.push_back(std::move(*column));
  }
  for (std::size_t position = 0; position < count; ++position) {
    std::vector<Value> parts;
    parts.reserve(columns.size());
    std::size_t rest = position;
    for (const std::vector<Value>& column : columns) {
      parts.push_back(column[std::exchange(rest, rest / column.size()) % column.size()]);
    }
    all.push_back(terms_.make(terms_.symbol(term.name), parts));
  }
  return all;
}

}  // namespace ensue::legacy::convert
