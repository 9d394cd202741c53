#include "engine/world/fixed_facts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/limits.hpp"

namespace ensue {

// For the next statements. One value may stand for all of them.
void FixedFacts::add_values(const Clause& clause, std::size_t count, Values values) {
  // A fact may be stated more than once, as an edge that is given in both directions is.
  if (stated_.size() + count > 2 * limits::atoms) {
    throw Error(clause.span,
                fmt::format("this states more than the limit of {} facts", limits::atoms));
  }
  if (sources_.empty() || sources_.back().second != &clause) {
    sources_.emplace_back(stated_.size(), &clause);
  }
  if (values_.empty()) values_.push_back(values[0]);
  if (values_.size() == 1 && values.size() == 1 && values_[0] == values[0]) return;
  values_.resize(stated_.size(), Value(values_[0]));
  values_.insert(values_.end(), values.begin(), values.end());
  values_.resize(stated_.size() + count, values[0]);
}

void FixedFacts::state(Values arguments, Statement statement) {
  add_values(*statement.clause, 1, {&statement.value, 1});
  stated_.push_back(layout_.rank(arguments));
}

void FixedFacts::state(const AtomList& atoms, const Clause& clause) {
  add_values(clause, atoms.size(), atoms.values);
  append(stated_, layout_.ranks_of(atoms));
}

void FixedFacts::close(absl::FunctionRef<void(Values, Statement, Statement)> conflict) {
  if (values_.size() <= 1) return layout_.hold_only(std::move(stated_));
  layout_.hold_only(stated_);
  const Ranks positions = layout_.positions(std::move(stated_));
  const LongVector<Value> given = std::exchange(values_, LongVector<Value>(layout_.size()));
  const auto statement = [&](std::size_t i) {
    const auto next =
        std::ranges::upper_bound(sources_, i, {}, [](const auto& source) { return source.first; });
    return Statement{std::prev(next)->second, given[i]};
  };
  std::vector<std::uint32_t> firsts(layout_.size(), none);
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const std::size_t position = positions[i];
    if (firsts[position] == none) {
      firsts[position] = i;
      values_[position] = given[i];
    } else if (values_[position] != given[i]) {
      conflict(layout_.atom(position), statement(firsts[position]), statement(i));
    }
  }
}

std::uint32_t FixedFacts::index_by(const Projection& projection) {
  const auto known = std::ranges::find(indexes_, projection, &Index::projection);
  if (known != indexes_.end()) return known - indexes_.begin();
  Index& index = indexes_.emplace_back(Index{projection});
  using Use = Projection::Place::Use;
  // If all have one value, that narrows nothing down.
  const std::span places =
      std::span(projection.places)
          .first(projection.places.size() -
                 (values_.size() == 1 && projection.places.back().use == Use::key ? 1 : 0));
  const auto ignored = std::ranges::count(places, Use::ignore, &Projection::Place::use);
  const auto is_entered = [](const Projection::Place& place) { return place.use == Use::enter; };
  index.is_by_leading = std::ranges::none_of(places, is_entered) &&
                        places[layout_.argument(0)].use == Use::key &&
                        ignored + 1 == std::ssize(places);
  if (index.is_by_leading || ignored == std::ssize(places)) {
    return indexes_.size() - 1;
  }

  index.starts.resize(std::bit_ceil(layout_.size()) + 2);
  const std::size_t unmatched = index.starts.size() - 2;
  std::vector<std::uint32_t> groups(layout_.size());
  for (std::size_t position = 0; position < groups.size(); ++position) {
    const auto hash = projection.hash(model_.terms, layout_.atom(position), value(position));
    groups[position] = hash ? *hash & (unmatched - 1) : unmatched;
    ++index.starts[groups[position]];
  }
  std::partial_sum(index.starts.begin(), index.starts.end(), index.starts.begin());
  index.order.resize(groups.size());
  for (std::size_t position = groups.size(); position-- > 0;) {
    index.order[--index.starts[groups[position]]] = position;
  }
  return indexes_.size() - 1;
}

FixedFacts::Range FixedFacts::find(std::uint32_t index, Value first, Hash hash) const {
  const auto& [projection, is_by_leading, order, starts] = indexes_[index];
  if (!starts.empty()) {
    const std::size_t group = hash & (starts.size() - 3);
    return {starts[group], starts[group + 1], order.data()};
  }
  if (!is_by_leading) return {0, static_cast<std::uint32_t>(layout_.size())};
  const std::uint32_t place = layout_.sorts()[layout_.argument(0)]->position(first);
  if (place == none) return {0, 0};
  return {static_cast<std::uint32_t>(layout_.first_with(place)),
          static_cast<std::uint32_t>(layout_.first_with(place + 1))};
}

}  // namespace ensue
