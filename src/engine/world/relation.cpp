#include "engine/world/relation.hpp"

#include <fmt/core.h>

#include "base/limits.hpp"

namespace ensue {

Relation::Relation(const Model& model, StateId state)
    : model_(model),
      state_(state),
      fallback_(model.states[state].fallback),
      has_closed_atoms_(!model.states[state].closed.empty()),
      rows_(model.sorts, model.states[state].arguments) {
  const std::vector<SortId>& sorts = model.states[state].arguments;
  for (std::uint32_t place = 0; place < sorts.size(); ++place) {
    if (sorts[place] != Sorts::anything) restricted_.emplace_back(place, sorts[place]);
  }
}

Value Relation::read_unlisted(Values arguments) const {
  if (fixed_facts_) {
    const std::int64_t position = fixed_facts_->layout().position(arguments);
    if (position >= 0) return fixed_facts_->value(position);
  }
  if (fallback_.is_false()) return fallback_;
  if (misfit(arguments) == none) return model_.fallback(state_, arguments);
  return model_.states[state_].type == Type::truth ? Value::truth(false) : Value();
}

void Relation::for_each_listed(absl::FunctionRef<void(Values, Value)> visit) const {
  for (RowId row = 0; row < rows_.capacity(); ++row) {
    if (is_listed(row)) visit(rows_[row], values_[row]);
  }
  for (std::size_t i = 0; fixed_facts_ && i < fixed_facts_->layout().size(); ++i) {
    if (fixed_facts_->value(i) != fallback_)
      visit(fixed_facts_->layout().atom(i), fixed_facts_->value(i));
  }
}

std::pair<RowId, bool> Relation::insert(Values arguments) {
  const auto [row, is_new] = rows_.insert(arguments);
  if (!is_new) return {row, false};
  if (row == values_.size()) {
    if (row >= limits::atoms) {
      throw Error(model_.states[state_].span,
                  fmt::format("`{}` has more than the limit of {} atoms at one time",
                              model_.name_of(state_), limits::atoms));
    }
    values_.emplace_back();
    marks_.emplace_back();
  }
  marks_[row].is_closed = has_closed_atoms_ && model_.fallback(state_, rows_[row]).is_false();
  values_[row] = fallback(row);
  return {row, true};
}

inline void Relation::file(RowId row, Index& index) {
  index.buckets.remove(row);
  if (!is_listed(row)) return;
  const auto hash = index.projection.hash(model_.terms, rows_[row], values_[row]);
  if (hash) index.buckets.insert(*hash, row);
}

void Relation::file(RowId row) {
  for (Index& index : indexes_) file(row, index);
}

std::uint32_t Relation::index_by(const Projection& projection) {
  if (fixed_facts_) return fixed_facts_->index_by(projection);
  const auto known = std::ranges::find(indexes_, projection, &Index::projection);
  if (known != indexes_.end()) return known - indexes_.begin();
  Index& index = indexes_.emplace_back(Index{projection});
  for (RowId row = 0; row < rows_.capacity(); ++row) file(row, index);
  return indexes_.size() - 1;
}

}  // namespace ensue
