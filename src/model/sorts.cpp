#include "model/sorts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/limits.hpp"

namespace ensue {
namespace {

using Shape = Sort::Shape;

Type type_of(Value value) {
  if (value.is(Kind::term)) return Type::term;
  return value.is(Kind::integer) ? Type::integer : Type::real;
}

Type wider(Type a, Type b) {
  if (a == b) return a;
  return std::max(a, b) == Type::real ? Type::real : Type::any;
}

bool is_gap(Value a, Value b) {
  return a.is(Kind::real) || !b.is(a.kind()) || a.as_integer() >= b.as_integer() ||
         a.as_integer() + 1 != b.as_integer();
}

void check_size(const std::string& name, std::size_t size) {
  if (size <= limits::sort_elements) return;
  throw Error({}, fmt::format("the sort `{}` has more than the limit of {} elements", name,
                              limits::sort_elements));
}

}  // namespace

std::uint32_t Sort::search(Value value) const {
  if (size <= 8) {
    const auto found = std::ranges::find(elements, value);
    return found == elements.end() ? none : static_cast<std::uint32_t>(found - elements.begin());
  }
  const auto found = positions.find(value);
  return found == positions.end() ? none : found->second;
}

Sorts::Sorts() {
  add({"integer", Shape::integers, Type::integer});
  add({"real", Shape::numbers, Type::real});
  add({"term", Shape::anything, Type::any});
}

SortId Sorts::add(Sort sort) {
  sorts_.push_back(std::move(sort));
  return static_cast<SortId>(sorts_.size() - 1);
}

SortId Sorts::range(std::string name, std::int64_t first, std::int64_t last) {
  std::size_t size = 0;
  if (first <= last) {
    const std::size_t width = static_cast<std::uint64_t>(last) - static_cast<std::uint64_t>(first);
    size = std::min(width, limits::sort_elements) + 1;
  }
  check_size(name, size);
  Sort sort{std::move(name), Shape::range, Type::integer, first, size};
  sort.origin = Value::integer(first);
  return add(std::move(sort));
}

SortId Sorts::list(std::string name, Values elements) {
  Sort sort{std::move(name)};
  const bool is_run =
      !elements.empty() && std::ranges::adjacent_find(elements, is_gap) == elements.end();
  if (is_run) sort.origin = elements.front();
  for (const Value element : elements) {
    if (!is_run && !sort.positions.try_emplace(element, sort.size).second) continue;
    sort.type = sort.size == 0 ? type_of(element) : wider(sort.type, type_of(element));
    sort.elements.push_back(element);
    check_size(sort.name, ++sort.size);
  }
  return add(std::move(sort));
}

SortId Sorts::compounds(std::string name, const Form& form, Terms& terms) {
  const std::size_t size = count(form.arguments);
  const auto is_finite = [&](SortId id) { return sorts_[id].is_finite(); };
  if (size > 0 && !std::ranges::all_of(form.arguments, is_finite)) {
    return add({.name = std::move(name), .shape = Shape::form, .type = Type::term, .form = form});
  }
  check_size(name, size);
  std::vector<Value> elements(size);
  for (std::size_t i = 0; i < size; ++i) {
    elements[i] = terms.make(form.functor, tuple(form.arguments, i));
  }
  return list(std::move(name), elements);
}

SortId Sorts::either(std::string name, const std::vector<SortId>& parts) {
  if (parts.size() == 1) {
    Sort renamed = sorts_[parts.front()];
    renamed.name = std::move(name);
    return add(std::move(renamed));
  }
  if (std::ranges::all_of(parts, [&](SortId id) { return sorts_[id].is_finite(); })) {
    std::vector<Value> elements;
    for (const SortId part : parts) {
      check_size(name, elements.size() + sorts_[part].size);
      for (std::size_t i = 0; i < sorts_[part].size; ++i) elements.push_back(sorts_[part][i]);
    }
    return list(std::move(name), elements);
  }
  Type type = sorts_[parts.front()].type;
  for (const SortId part : parts) type = wider(type, sorts_[part].type);
  return add({.name = std::move(name), .shape = Shape::either, .type = type, .parts = parts});
}

SortId Sorts::both(SortId a, SortId b, const Terms& terms) {
  if (!sorts_[a].is_finite() && sorts_[b].is_finite()) std::swap(a, b);
  const auto is_within = [&](SortId inner, SortId outer) {
    const Shape shape = sorts_[outer].shape;
    const Type type = sorts_[inner].type;
    return inner == outer || shape == Shape::anything ||
           (shape == Shape::numbers && (type == Type::real || type == Type::integer)) ||
           (shape == Shape::integers && type == Type::integer);
  };
  if (is_within(a, b)) return a;
  if (is_within(b, a)) return b;
  const std::uint64_t pair = std::uint64_t{a} << 32 | b;
  if (const auto known = intersections_.find(pair); known != intersections_.end()) {
    return known->second;
  }
  std::string name = fmt::format("{} and {}", sorts_[a].name, sorts_[b].name);
  if (!sorts_[a].is_finite()) {
    const Type type = std::min(sorts_[a].type, sorts_[b].type);
    return intersections_[pair] =
               add({.name = std::move(name), .shape = Shape::both, .type = type, .parts = {a, b}});
  }
  std::vector<Value> shared;
  for (std::size_t i = 0; i < sorts_[a].size; ++i) {
    if (contains(b, sorts_[a][i], terms)) shared.push_back(sorts_[a][i]);
  }
  return intersections_[pair] = shared.size() == sorts_[a].size ? a : list(std::move(name), shared);
}

bool Sorts::describes(const Sort& sort, Value value, const Terms& terms) const {
  const auto in_part = [&](SortId part) { return contains(part, value, terms); };
  switch (sort.shape) {
    case Shape::integers: return value.is(Kind::integer);
    case Shape::numbers: return value.is_number();
    case Shape::either: return std::ranges::any_of(sort.parts, in_part);
    case Shape::both: return std::ranges::all_of(sort.parts, in_part);
    case Shape::form:
      return terms.has_form(value, sort.form.functor, sort.form.arguments.size()) &&
             std::ranges::equal(sort.form.arguments, terms.arguments(value),
                                [&](SortId part, Value x) { return contains(part, x, terms); });
    default: return true;
  }
}

std::size_t Sorts::count(std::span<const SortId> sorts) const {
  std::size_t total = 1;
  for (const SortId id : sorts) {
    const std::size_t size = sorts_[id].is_finite() ? sorts_[id].size : SIZE_MAX;
    if (__builtin_mul_overflow(total, size, &total)) total = SIZE_MAX;
  }
  return total;
}

std::vector<Value> Sorts::tuple(std::span<const SortId> sorts, std::size_t position) const {
  std::vector<Value> values(sorts.size());
  for (std::size_t i = sorts.size(); i-- > 0;) {
    const Sort& sort = sorts_[sorts[i]];
    values[i] = sort[position % sort.size];
    position /= sort.size;
  }
  return values;
}

}  // namespace ensue
