// A run thinned for drawing. Time is cut into a fixed number of slices, and each keeps the lowest
// and the highest value in it, so that memory is fixed and no peak is lost.
#pragma once

#include <limits>
#include <vector>

#include "trace/sink.hpp"

namespace ensue {

/// What one atom held in a slice of time. Truth counts as 0 or 1.
struct Slice {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  Value last = {};  ///< Unknown if the atom had no value throughout.

  bool has_numbers() const { return low <= high; }
  void add(Value value);
  void add(const Slice& later);
};

struct Stroke {
  const Heading* heading;
  std::vector<Slice> slices;
  Value last;  ///< At the end of the run.
  bool changes = false;
  bool has_terms = false;
};

struct Sketch {
  RecordedRun run;
  std::vector<Stroke> strokes;
  std::size_t atoms;  ///< Of a large state only the first get a stroke; this counts all columns.
};

/// A sink that draws each run from its sketch.
class Sketcher : public Sink {
 public:
  static constexpr std::size_t most_strokes_of_state = 400;

  void begin(std::span<const Heading> headings, bool has_named_runs) final;
  bool wants(ColumnId column) const final { return stroke_of_[column] != none; }
  void begin_run(const RecordedRun& run) final;
  void add(const Row& row) final;
  void end_run() final;

 protected:
  /// Called before each run. Returns the number of slices.
  virtual std::size_t lay_out(std::span<const Heading> headings, const Clock& clock) = 0;
  virtual void draw(const Sketch& sketch) = 0;

 private:
  /// Positions in time, in units in which the edges of ticks and of slices are both whole.
  __extension__ using Fine = __int128;

  void enter_next_slice();

  std::span<const Heading> headings_;
  std::vector<std::uint32_t> stroke_of_;
  std::size_t slices_ = 0;
  Sketch sketch_{};
  std::size_t entered_ = 0;  ///< The slices that have begun.
  Fine next_edge_ = 0;
};

}  // namespace ensue
