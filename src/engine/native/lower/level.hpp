// Bindings of variables, as the kernel sees them.
//
// A variable that tells instances apart is known before the run: it has a column, with a value for
// each position of a loop. A carried variable, such as V in `level(I, V)`, is a node.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <map>
#include <optional>

#include "engine/native/lower/algebra.hpp"
#include "engine/world/world.hpp"

namespace ensue::native {

/// What a variable is at each position of a loop. If there is one value, it stands for all.
class Column {
 public:
  Column(VariableId bound, const Sort& sort) : variable(bound), sort_(&sort) {}
  Column(VariableId bound, const Sort& sort, Places places)
      : variable(bound), sort_(&sort), places_(std::move(places)) {}
  /// Each element of a finite sort, in order.
  static Column whole(VariableId bound, const Sort& sort);

  VariableId variable;

  const Sort& sort() const { return *sort_; }
  bool is_whole() const { return is_whole_; }
  /// Whether it has the same value everywhere.
  bool is_uniform() const;
  /// In its sort, if that is finite.
  std::uint32_t place(std::size_t position) const {
    return is_whole_ ? position : places_[places_.size() == 1 ? 0 : position];
  }
  Value operator[](std::size_t position) const {
    return sort_->is_finite() ? (*sort_)[place(position)]
                              : values_[values_.size() == 1 ? 0 : position];
  }
  /// All of them, for so many positions. `room` is used if they are not at hand.
  std::span<const std::uint32_t> places(std::size_t size, Places& room) const;

  void add_place(std::uint32_t place) { places_.push_back(place); }
  void add(Value value) {
    sort_->is_finite() ? add_place(sort_->position(value)) : values_.push_back(value);
  }
  Column picked(std::span<const std::uint32_t> positions) const;

 private:
  const Sort* sort_;
  bool is_whole_ = false;
  Places places_;
  std::vector<Value> values_;  ///< Of an infinite sort.
};

/// Some more variables, bound within those of the levels around it.
struct Level {
  /// A result that was lowered here. It is good only where `guard` is set.
  struct Memo {
    Lowered result;
    NodeId guard;
  };

  Level* outer = nullptr;
  ScopeId scope = root;
  std::size_t size = 1;
  Words row_starts = {};  ///< If it walks the rows of the loop around it.
  std::vector<Column> columns = {};
  absl::flat_hash_map<VariableId, Lowered> carried = {};
  absl::flat_hash_map<ExprId, Memo> memos = {};
  /// Where atoms lie, by the sorts and variables of their arguments.
  std::map<std::vector<std::uint32_t>, Lowered> places = {};

  /// These two look at the outer levels too.
  const Column* column_of(VariableId variable) const;
  const Lowered* carried_by(VariableId variable) const;
  /// The innermost level that binds one of the variables; failing that `last`, or the outermost.
  Level& owner(const VariableSet& variables, const Level* last = nullptr);
  /// The places of a variable in its finite sort, at each position of this level.
  std::span<const std::uint32_t> places_of(VariableId variable, Places& room) const;
  /// Of the atoms that `are_plain` arguments name, if each has a column.
  Words ranks_in(const Layout& layout, const Model& model, std::span<const ExprId> arguments) const;
  /// Calls `visit` for each position, with these variables bound in the world.
  void each(World& world, const VariableSet& variables, absl::FunctionRef<void()> visit) const;
};

/// The levels of one batch of instances. What is the same in all of them is bound outside their
/// loop, so that what depends on nothing else is computed there.
class Levels {
 public:
  explicit Levels(Level& outer);
  Levels(const Levels&) = delete;
  Levels& operator=(const Levels&) = delete;

  Level& first() { return levels_.front(); }
  Level& last() { return levels_.back(); }
  /// To the value that the column has at one position.
  void bind(const Column& column, std::uint32_t position) {
    first().columns.push_back(column.picked({&position, 1}));
  }
  /// Goes into a loop, in which each column has a value for each position.
  void enter(ScopeId scope, std::size_t size, std::vector<Column> columns, Words row_starts = {});

 private:
  std::deque<Level> levels_;
};

}  // namespace ensue::native
