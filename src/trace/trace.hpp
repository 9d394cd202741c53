// A stored trace: a column for each atom, in the states and terms of the model whose properties
// will read it. It covers [clock.start, clock.end). An atom holds its fallback until it is set,
// and throughout if it has no column.
#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "trace/column.hpp"
#include "trace/observer.hpp"

namespace ensue {

class Trace {
 public:
  /// `wanted` says, by state, what is worth keeping. The model must outlive the trace.
  Trace(const Model& model, std::vector<bool> wanted);

  Trace(Trace&&) noexcept = default;
  Trace& operator=(Trace&&) noexcept = default;

  const Model& model() const { return *model_; }
  /// Whoever fills a trace leaves out the other states.
  bool wants(StateId state) const { return wanted_[state]; }

  /// Adds the column if it is new. The reference stays valid.
  Column& column(StateId state, Values arguments);
  /// Null if the atom has none.
  const Column* find(StateId state, Values arguments) const;
  const std::vector<Column*>& columns_of(StateId state) const { return of_state_[state]; }

  /// Makes ticks finer by a factor: in the clock, the steps and every column. Throws an Error
  /// without a place if the clock's start or end gets too large.
  void refine(Tick factor);

  Clock clock;
  /// Where the steps start, if that is not every `clock.step`: the rows of irregular measurements.
  std::vector<Tick> steps;
  /// By state: whether the source speaks of it at all, if only to leave every atom at its fallback.
  /// `column` sets it. Reading any other state is an error, so that a misspelt name never passes.
  std::vector<bool> covers;
  /// Those of the run, if they are known.
  std::vector<std::pair<Symbol, Value>> parameters;

 private:
  const Model* model_;
  std::vector<bool> wanted_;
  std::deque<Column> columns_;
  std::vector<std::vector<Column*>> of_state_;
  std::vector<Column*> of_term_;
};

/// Fills a trace from a run of `source`, which may be the trace's own model. If it is another,
/// states are matched by their names and numbers of arguments.
class TraceKeeper : public Observer {
 public:
  TraceKeeper(const Model& source, Trace& trace);

  void begin(const Clock& clock) override;
  bool follows(StateId state) const override { return targets_[state] != none; }
  ColumnId column(StateId state, Values arguments) override;
  Tick next_wanted(Tick now) const override { return now; }
  void set(ColumnId column, Value value) override;
  void clear() override;
  void hold(Tick from, Tick to) override;
  void finish() override {}

 protected:
  /// How many values have been set, and how many columns there are.
  std::size_t changes() const { return changes_; }
  std::size_t width() const { return kept_.size(); }

 private:
  struct Kept {
    Column* column;
    Value fallback;
    Value next = {};
    bool is_pending = false;
  };

  Value translate(Value value);
  void put_off(ColumnId column, Value value);

  const Model& source_;
  Trace& trace_;
  std::vector<StateId> targets_;
  std::vector<Kept> kept_;
  std::vector<ColumnId> kept_of_term_;
  std::vector<Value> translations_;
  std::vector<ColumnId> pending_;
  std::size_t changes_ = 0;
};

}  // namespace ensue
