// The atoms of one state as they are now. An atom without a row holds its fallback.
#pragma once

#include <vector>

#include "engine/world/rows.hpp"
#include "plan/match.hpp"

namespace ensue {

class Relation {
 public:
  Relation(const Model& model, StateId state)
      : model_(model), state_(state), rows_(model.sorts, model.states[state].arguments) {}

  const Rows& rows() const { return rows_; }
  Value value(RowId row) const { return values_[row]; }
  Value fallback(RowId row) const {
    const State& state = model_.states[state_];
    return state.closed.empty() ? state.fallback : model_.fallback(state_, rows_[row]);
  }
  /// Whether the row holds something other than its fallback. A removed row does not.
  bool is_listed(RowId row) const { return is_listed_[row] != 0; }

  /// An atom outside the sorts is false, or has no value.
  Value read(Values arguments) const {
    const RowId row = rows_.find(arguments);
    return row != none ? values_[row] : read_unlisted(arguments);
  }
  /// The place of the first argument that is outside its sort, or `none`.
  std::uint32_t misfit(Values arguments) const;

  /// A new row, within the sorts, that holds its fallback.
  RowId add(Values arguments);
  /// The row must hold its fallback.
  void remove(RowId row) { rows_.remove(row); }
  void set(RowId row, Value value);

  /// The handle of an index over the listed atoms, which is kept up from now on.
  std::uint32_t index_by(const Projection& projection);
  const Buckets& index(std::uint32_t handle) const { return indexes_[handle].buckets; }

 private:
  struct Index {
    Projection projection;
    Buckets buckets = {};
  };

  Value read_unlisted(Values arguments) const;
  std::optional<Hash> hash_in(const Index& index, RowId row) const {
    return index.projection.hash(model_.terms, rows_[row], values_[row]);
  }

  const Model& model_;
  StateId state_;
  Rows rows_;
  std::vector<Value> values_;
  std::vector<std::uint8_t> is_listed_;
  std::vector<Index> indexes_;
};

}  // namespace ensue
