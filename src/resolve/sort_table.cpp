#include "resolve/sort_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.hpp"

namespace ensue::resolve {
namespace {

using Shape = Sort::Shape;

constexpr std::size_t elements_searched = 2'000;
constexpr std::size_t elements_listed = 8;
constexpr std::size_t elements_indexed = 64;

}  // namespace

void SortTable::note_declared(SortId sort) {
  const Sort& declared = sorts_[sort];
  if (!declared.is_finite()) return;
  if (declared.size > elements_indexed) return large_.push_back(sort);
  for (std::size_t i = 0; i < declared.size; ++i) small_by_element_[declared[i]].push_back(sort);
}

SortId SortTable::range(std::int64_t first, std::int64_t last) {
  const auto known = ranges_.find({first, last});
  if (known != ranges_.end()) return known->second;
  const SortId made = sorts_.range(fmt::format("{}..{}", first, last), first, last);
  return ranges_[{first, last}] = made;
}

SortId SortTable::intersect(SortId a, SortId b) {
  if (sorts_[a].shape != Shape::range || sorts_[b].shape != Shape::range) {
    return sorts_.both(a, b, terms_);
  }
  if (is_within(a, b)) return a;
  if (is_within(b, a)) return b;
  const auto last = [&](SortId id) { return sorts_[id][sorts_[id].size - 1].as_integer(); };
  return range(std::max(sorts_[a].first, sorts_[b].first), std::min(last(a), last(b)));
}

SortId SortTable::unite(SortId a, SortId b) {
  const auto [entry, is_new] = unions_.try_emplace({a, b}, a);
  if (is_new && !is_within(b, a)) {
    entry->second = is_within(a, b) ? b : sorts_.either(sorts_[a].name + " + ...", {a, b});
  }
  return entry->second;
}

bool SortTable::are_apart(SortId a, SortId b) {
  if (is_empty(a) || is_empty(b)) return false;
  const auto [lower, higher] = std::minmax({sorts_[a].type, sorts_[b].type});
  if (higher == Type::term && lower != Type::term) return true;
  return is_empty(sorts_[a].size <= sorts_[b].size ? intersect(a, b) : intersect(b, a));
}

bool SortTable::is_open(SortId sort) const {
  const auto open = [&](SortId part) { return is_open(part); };
  switch (sorts_[sort].shape) {
    case Shape::anything: return true;
    case Shape::either: return std::ranges::any_of(sorts_[sort].parts, open);
    case Shape::both: return std::ranges::all_of(sorts_[sort].parts, open);
    default: return false;
  }
}

// For an infinite sort, only where that is plain.
bool SortTable::is_within(SortId inner, SortId outer) const {
  const Sort& small = sorts_[inner];
  const Sort& large = sorts_[outer];
  if (inner == outer || outer == Sorts::anything || is_empty(inner)) return true;
  if (!small.is_finite()) {
    return large.shape == Shape::either &&
           std::ranges::any_of(large.parts, [&](SortId part) { return is_within(inner, part); });
  }
  const auto holds = [&](std::size_t i) { return sorts_.contains(outer, small[i], terms_); };
  if (small.shape == Shape::range && large.shape == Shape::range) {
    return holds(0) && holds(small.size - 1);
  }
  for (std::size_t i = 0; i < small.size; ++i) {
    if (!holds(i)) return false;
  }
  return true;
}

SortId SortTable::cover(SortId sort) const {
  const auto rank = [&](SortId id) { return std::tie(sorts_[id].size, sorts_[id].name); };
  SortId best = none;
  if (is_empty(sort)) return sort;
  std::vector<SortId> candidates = large_;
  if (const auto found = small_by_element_.find(sorts_[sort][0]);
      found != small_by_element_.end()) {
    candidates.insert(candidates.end(), found->second.begin(), found->second.end());
  }
  for (const SortId candidate : candidates) {
    if (sorts_[candidate].size >= sorts_[sort].size &&
        (best == none || rank(candidate) < rank(best)) && is_within(sort, candidate)) {
      best = candidate;
    }
  }
  return best == none ? sort : best;
}

SortId SortTable::home(Value value) {
  const auto [entry, is_new] = homes_.try_emplace(value);
  if (is_new) entry->second = cover(sorts_.list('{' + terms_.text(value) + '}', {&value, 1}));
  return entry->second;
}

const SortTable::Forms& SortTable::compounds_in(SortId list) {
  const auto [entry, is_new] = forms_.try_emplace(list);
  if (!is_new) return entry->second;
  std::map<Forms::key_type, std::vector<std::vector<Value>>> columns;
  for (const Value element : sorts_[list].elements) {
    if (!element.is(Kind::term) || terms_.arguments(element).empty()) continue;
    const Values parts = terms_.arguments(element);
    auto& found = columns[{terms_.functor(element), parts.size()}];
    found.resize(parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i) found[i].push_back(parts[i]);
  }
  for (const auto& [form, found] : columns) {
    for (const std::vector<Value>& column : found) {
      const SortId exact = sorts_.list(
          fmt::format("{} within {}", terms_.spelling(form.first), sorts_[list].name), column);
      const SortId named = cover(exact);
      entry->second[form].push_back(sorts_[named].size == sorts_[exact].size ? named : exact);
    }
  }
  return entry->second;
}

std::optional<std::vector<SortId>> SortTable::arguments(SortId sort, Symbol functor,
                                                        std::size_t arity) {
  const Shape shape = sorts_[sort].shape;
  if (shape == Shape::anything) return std::vector(arity, Sorts::anything);
  if (arity == 0) {
    if (sorts_.contains(sort, terms_.make(functor), terms_)) return std::vector<SortId>();
    return std::nullopt;
  }
  if (shape == Shape::list) {
    const Forms& forms = compounds_in(sort);
    const auto found = forms.find({functor, arity});
    return found == forms.end() ? std::nullopt : std::optional(found->second);
  }
  if (shape == Shape::form) {
    const Form& form = sorts_[sort].form;
    if (form.functor == functor && form.arguments.size() == arity) return form.arguments;
  }
  std::optional<std::vector<SortId>> all;
  // A copy, because making a sort may move the others.
  for (const SortId part : std::vector(sorts_[sort].parts)) {
    auto found = arguments(part, functor, arity);
    if (!found && shape == Shape::both) return std::nullopt;
    if (!found) continue;
    for (std::size_t i = 0; all && i < arity; ++i) {
      SortId& merged = (*found)[i];
      merged = shape == Shape::both ? intersect((*all)[i], merged) : unite((*all)[i], merged);
    }
    all = std::move(found);
  }
  return all;
}

std::vector<std::string> functors_in(const Model& model, SortId sort) {
  const Sort& searched = model.sorts[sort];
  std::vector<std::string> names;
  if (searched.shape == Shape::form) names.push_back(model.terms.spelling(searched.form.functor));
  for (std::size_t i = 0; i < std::min(searched.elements.size(), elements_searched); ++i) {
    if (searched[i].is(Kind::term)) {
      names.push_back(model.terms.spelling(model.terms.functor(searched[i])));
    }
  }
  for (const SortId part : searched.parts) {
    std::ranges::move(functors_in(model, part), std::back_inserter(names));
  }
  return names;
}

Diagnostic outside_sort(const Model& model, Value value, SortId sort, Span span) {
  const Sort& wanted = model.sorts[sort];
  const std::string text = model.terms.text(value);
  std::string advice;
  if (value.is(Kind::term) && model.terms.arguments(value).empty()) {
    advice = suggest(text, functors_in(model, sort));
  }
  if (value.is(Kind::real) && wanted.shape == Shape::range) {
    advice = "a range holds whole numbers; for any number, the sort is `real`";
  }
  if (advice.empty() && wanted.is_finite() && wanted.size > 0) {
    std::vector<std::string> first;
    first.reserve(elements_listed);
    for (std::size_t i = 0; i < std::min(wanted.size, elements_listed); ++i) {
      first.push_back(model.terms.text(wanted[i]));
    }
    advice = wanted.shape == Shape::range
                 ? fmt::format("it runs from {} to {}", wanted.first,
                               wanted[wanted.size - 1].as_integer())
                 : fmt::format("it holds {}{}", fmt::join(first, ", "),
                               wanted.size > elements_listed ? ", ..." : "");
  }
  return {span, fmt::format("`{}` is not in the sort `{}`", text, wanted.name), advice};
}

}  // namespace ensue::resolve
