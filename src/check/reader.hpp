// Computes expressions at one time in one run, and notes for how long the answer stays the same.
//
// Whoever moves along time sets a horizon, and every read brings it forward to the next change of
// what was read. The mover then jumps there. So the cost of any formula follows the changes of the
// atoms that decide it, and not the length of the trace.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "check/compiler.hpp"
#include "check/timeline.hpp"
#include "model/evaluator.hpp"

namespace ensue::checking {

/// Where expressions are read.
struct Standpoint {
  Position time = 0;
  Position* horizon = nullptr;  ///< Null if nobody moves this time along.
  std::uint32_t run = none;
};

/// A place on an axis.
struct Mark {
  Position time = 0;
  Position horizon = 0;
};

/// Gives something its value back at the end of a block.
template <class Thing>
class Restorer {
 public:
  explicit Restorer(Thing& thing) : thing_(thing), saved_(thing) {}
  Restorer(const Restorer&) = delete;
  ~Restorer() { thing_ = saved_; }

 private:
  Thing& thing_;
  Thing saved_;
};

class Reader : public Evaluator {
 public:
  /// `overall` is what the whole property reads. With `part`, it sees only that much of the
  /// model's own run, in ticks, although it knows all the steps.
  Reader(Compiler& compiler, Timeline& timeline, Scope overall, std::optional<Period> part);

  Compiler& compiler;
  Timeline& timeline;
  Standpoint here;
  std::vector<Mark> marks;  ///< By variable.

  /// Goes to the first time of the property.
  void go_to_start();
  /// Use this, and not `evaluate`, for an expression that may have an axis in it.
  Value value(ExprId id) {
    stir(compiler.restless(id));
    return evaluate(id);
  }
  /// Moves the standpoint as `at`, `at_interval` or `in_run` says. Returns true, false if there is
  /// no such interval or run, or a failure.
  Value enter(ExprId frame);

  Extent extent(const Scope& scope);
  /// The time that is there to be searched.
  Period period(const Scope& scope);
  /// The atom that a read names, as a term; or a failure.
  Value atom_of(const Expr& read);
  /// What the atom of a read holds now, or why that cannot be told.
  Value stored(ExprId id);

 protected:
  Value consult(ExprId id) override;

  void stir(const VariableSet& axes) {
    for (const VariableId axis : axes) marks[axis].horizon = marks[axis].time + 1;
  }
  void expect_change_at(Position position) const {
    if (here.horizon != nullptr) *here.horizon = std::min(*here.horizon, position);
  }
  const View& view() { return timeline.view(here.run); }
  /// All that the property reads.
  std::vector<std::uint32_t> runs_read();
  /// Throws an Error if the current run's trace does not have the state.
  const View& view_with(const Expr& read);
  /// In the spelling in which atoms are matched.
  Value as_matched(StateId state, Value value) const {
    return model().states[state].type == Type::any ? value : canonical(value);
  }
  /// Of `holds` or `value_of`, if its atom is the same at all times and has a column that covers
  /// the period.
  const Column* steady_column(ExprId id, Period period);

 private:
  struct Cursor {
    const View* view = nullptr;  ///< Set once an atom with fixed arguments has been looked up.
    const Column* column = nullptr;
    Value unlisted;
    std::size_t entry = 0;
    Period valid = {};  ///< Of the entry, if the view is set.
    bool is_growing = false;
  };
  /// A column's entries, sorted by the hash of their values.
  using Occurrences = std::vector<std::pair<Hash, std::size_t>>;

  Cursor& cursor_of(ExprId id) {
    if (cursor_of_[id] == nullptr) cursor_of_[id] = &cursors_.emplace_back();
    return *cursor_of_[id];
  }
  Value look_up(ExprId id, const View& view);
  Value outside(ExprId id, const View& view);
  Value has_value(ExprId id);
  Position next_occurrence(const Expr& read, const Cursor& cursor, Value wanted);
  Value enter_time(ExprId frame);
  Value step_before(const Expr& node);
  std::int64_t current_step(const Grid& steps);
  Value end_step(ExprId id, const Scope& scope);
  Value exact_time(const Expr& node);
  std::optional<Position> sum_of_times(ExprId id);
  Value run_parameter(ExprId id);
  Value on_intervals(ExprId id);

  Scope overall_;
  std::optional<Period> part_;
  std::deque<Cursor> cursors_;
  std::vector<Cursor*> cursor_of_;  ///< By expression. Most belong to other properties.
  absl::flat_hash_map<const Column*, Occurrences> occurrences_;
};

}  // namespace ensue::checking
