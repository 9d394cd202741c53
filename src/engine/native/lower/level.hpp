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

struct Column {
  VariableId variable;
  std::vector<Value> values = {};  ///< A single one stands for all positions.
  const Sort* whole = nullptr;     ///< In their place: each element, in order.

  Value operator[](std::size_t position) const {
    return whole != nullptr ? (*whole)[position] : values[values.size() == 1 ? 0 : position];
  }
  Column picked(std::span<const std::uint32_t> positions) const;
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
  std::vector<Word> row_starts = {};  ///< If it walks the rows of the loop around it.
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
  void bind(VariableId variable, Value value) { first().columns.push_back({variable, {value}}); }
  /// Goes into a loop, in which each column has a value for each position.
  void enter(ScopeId scope, std::size_t size, std::vector<Column> columns,
             std::vector<Word> row_starts = {});

 private:
  std::deque<Level> levels_;
};

}  // namespace ensue::native
