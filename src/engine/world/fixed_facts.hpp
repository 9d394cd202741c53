// The atoms of a large state that never changes, such as the edges of a network. Sorted, they take
// a tenth of the room of a hashed Relation, and a scan reads them in the order of memory.
#pragma once

#include <absl/functional/function_ref.h>

#include <deque>
#include <vector>

#include "engine/world/layout.hpp"
#include "plan/match.hpp"

namespace ensue {

class FixedFacts {
 public:
  struct Statement {
    const Clause* clause;
    Value value;
  };
  /// Some positions: `order[i]` for each i in [first, end), or without an order each i itself.
  struct Range {
    std::uint32_t first;
    std::uint32_t end;
    const std::uint32_t* order = nullptr;

    std::uint32_t operator[](std::uint32_t i) const { return order == nullptr ? i : order[i]; }
  };

  FixedFacts(const Model& model, StateId state)
      : model_(model), layout_(model, state, leading_argument(model, state)) {}

  /// The arguments must lie in the sorts. Nothing may be read until `close`.
  void state(Values arguments, Statement statement);
  void state(const AtomList& atoms, const Clause& clause);
  /// Calls `conflict` for each statement that contradicts the first about its atom.
  void close(absl::FunctionRef<void(Values, Statement, Statement)> conflict);

  const Layout& layout() const { return layout_; }
  Value value(std::size_t position) const { return values_[values_.size() == 1 ? 0 : position]; }

  /// The handle of an index, as in Relation.
  std::uint32_t index_by(const Projection& projection);
  /// At least the atoms with this key, whose first value is given apart from its hash.
  Range find(std::uint32_t index, Value first, Hash hash) const;

 private:
  struct Index {
    Projection projection;
    bool is_by_leading = false;
    /// Unless the layout's own order serves: the positions, grouped by the low bits of their hash.
    std::vector<std::uint32_t> order = {};
    std::vector<std::uint32_t> starts = {};
  };

  void add_values(const Clause& clause, std::size_t count, Values values);

  const Model& model_;
  Layout layout_;
  LongVector<Value> values_;  ///< A single one stands for all.
  std::deque<Index> indexes_;

  // Until `close`.
  Ranks stated_;
  std::vector<std::pair<std::size_t, const Clause*>> sources_;  ///< From which statement on.
};

}  // namespace ensue
