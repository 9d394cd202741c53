#include "engine/world/relation.hpp"

#include <fmt/core.h>

#include "base/limits.hpp"

namespace ensue {

Value Relation::read_unlisted(Values arguments) const {
  if (misfit(arguments) == none) return model_.fallback(state_, arguments);
  return model_.states[state_].type == Type::truth ? Value::truth(false) : Value();
}

std::uint32_t Relation::misfit(Values arguments) const {
  const std::vector<SortId>& sorts = model_.states[state_].arguments;
  for (std::uint32_t i = 0; i < sorts.size(); ++i) {
    if (!model_.sorts.contains(sorts[i], arguments[i], model_.terms)) return i;
  }
  return none;
}

RowId Relation::add(Values arguments) {
  if (rows_.capacity() >= limits::atoms) {
    throw Error(model_.states[state_].span,
                fmt::format("`{}` has more than the limit of {} atoms at one time",
                            model_.name_of(state_), limits::atoms));
  }
  const RowId row = rows_.add(arguments);
  values_.resize(rows_.capacity());
  is_listed_.resize(rows_.capacity());
  values_[row] = fallback(row);
  return row;
}

void Relation::set(RowId row, Value value) {
  if (is_listed(row)) {
    for (Index& index : indexes_) {
      if (const auto hash = hash_in(index, row)) index.buckets.remove(*hash, row);
    }
  }
  values_[row] = value;
  is_listed_[row] = value != fallback(row) ? 1 : 0;
  if (!is_listed(row)) return;
  for (Index& index : indexes_) {
    if (const auto hash = hash_in(index, row)) index.buckets.insert(*hash, row);
  }
}

std::uint32_t Relation::index_by(const Projection& projection) {
  const auto known = std::ranges::find(indexes_, projection, &Index::projection);
  if (known != indexes_.end()) return known - indexes_.begin();
  Index& index = indexes_.emplace_back(Index{projection});
  for (RowId row = 0; row < rows_.capacity(); ++row) {
    if (!is_listed(row)) continue;
    if (const auto hash = hash_in(index, row)) index.buckets.insert(*hash, row);
  }
  return indexes_.size() - 1;
}

}  // namespace ensue
