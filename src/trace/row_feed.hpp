// The current values of a table's columns, handed to sinks a row at a time.
#pragma once

#include <utility>
#include <vector>

#include "trace/selection.hpp"
#include "trace/sink.hpp"

namespace ensue {

/// A column before it has its place and its name.
struct Candidate {
  Selection::Rank rank;
  /// Without its value. For a curve, unknown stands where its number belongs.
  Value term;
  Type type;
  Value fallback;
  bool is_curve = false;
};

Candidate candidate_for(const Selection& selection, StateId state, Values arguments, Value term);

class RowFeed {
 public:
  /// Sorts and names the columns, and begins the sinks. The candidates' terms are in `terms`.
  RowFeed(const std::vector<Candidate>& candidates, Terms& terms, std::vector<Sink*> sinks,
          bool has_named_runs);

  /// The column of the candidate at this position; `none` if no sink wants it.
  ColumnId column_of(std::size_t candidate) const { return columns_[candidate]; }
  Value operator[](ColumnId column) const { return values_[column]; }

  void begin_run(const RecordedRun& run);
  void set(ColumnId column, Value value) {
    if (values_[column] == value) return;
    values_[column] = value;
    if (std::exchange(is_touched_[column], 1) == 0) touched_.push_back(column);
  }
  void clear();
  void send(Tick from, Tick to);
  void end_run();
  void finish();

 private:
  std::vector<Sink*> sinks_;
  std::vector<Heading> headings_;
  std::vector<ColumnId> columns_;
  std::vector<ColumnId> wanted_;
  std::vector<Value> values_;
  std::vector<Value> sent_;
  std::vector<std::uint8_t> is_touched_;
  std::vector<ColumnId> touched_;
};

}  // namespace ensue
