// The atoms of one state as they are now. An atom without a row holds its fallback.
#pragma once

#include <memory>
#include <vector>

#include "engine/world/fixed_facts.hpp"
#include "engine/world/rows.hpp"
#include "plan/match.hpp"

namespace ensue {

class Relation {
 public:
  Relation(const Model& model, StateId state);

  /// A large constant state keeps its atoms there, and has no rows.
  FixedFacts* fixed_facts() const { return fixed_facts_.get(); }
  void use_fixed_facts() { fixed_facts_ = std::make_unique<FixedFacts>(model_, state_); }
  /// Calls `visit(arguments, value)` for each atom that holds something other than its fallback.
  void for_each_listed(absl::FunctionRef<void(Values, Value)> visit) const;

  const Rows& rows() const { return rows_; }
  Value value(RowId row) const { return values_[row]; }
  Value fallback(RowId row) const {
    return marks_[row].is_closed ? Value::truth(false) : fallback_;
  }
  /// Whether the row holds something other than its fallback. A removed row does not.
  bool is_listed(RowId row) const { return marks_[row].is_listed; }

  /// An atom outside the sorts is false, or has no value.
  Value read(Values arguments) const {
    const RowId row = rows_.find(arguments);
    return row != none ? values_[row] : read_unlisted(arguments);
  }
  /// The place of the first argument that is outside its sort, or `none`.
  std::uint32_t misfit(Values arguments) const {
    for (const auto& [place, sort] : restricted_) {
      if (!model_.sorts.contains(sort, arguments[place], model_.terms)) return place;
    }
    return none;
  }

  /// The row of an atom within the sorts, and whether it is new, in which case it holds its
  /// fallback.
  std::pair<RowId, bool> insert(Values arguments);
  RowId add(Values arguments) { return insert(arguments).first; }
  /// The row must hold its fallback.
  void remove(RowId row) { rows_.remove(row); }
  void set(RowId row, Value value) {
    values_[row] = value;
    marks_[row].is_listed = value != fallback(row);
    if (!indexes_.empty()) file(row);
  }

  /// The handle of an index over the listed atoms, which is kept up from now on.
  std::uint32_t index_by(const Projection& projection);
  const Buckets& index(std::uint32_t handle) const { return indexes_[handle].buckets; }

 private:
  struct Index {
    Projection projection;
    Buckets buckets = {};
  };
  struct Marks {
    bool is_listed = false;
    bool is_closed = false;  ///< Whether one of the state's closed-world patterns matches it.
  };

  Value read_unlisted(Values arguments) const;
  /// Moves a row to the buckets where it now belongs.
  void file(RowId row);
  void file(RowId row, Index& index);

  const Model& model_;
  StateId state_;
  Value fallback_;
  bool has_closed_atoms_;
  /// The arguments whose sorts do not take everything.
  std::vector<std::pair<std::uint32_t, SortId>> restricted_;
  Rows rows_;
  std::vector<Value> values_;
  std::vector<Marks> marks_;
  std::vector<Index> indexes_;
  std::unique_ptr<FixedFacts> fixed_facts_;
};

}  // namespace ensue
