// A run thinned for drawing. Time is cut into a fixed number of slices. Where an atom changes often
// within one, only its first, lowest, highest and last values are kept, each at its own time. So
// memory is bounded and no peak is lost.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "trace/sink.hpp"

namespace ensue {

struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  bool has_numbers() const { return low <= high; }
  void widen(const Range& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
  /// Truth counts as 0 or 1, and what is no number does not count.
  void widen(Value value);
  /// Where a number lies between the ends, from 0 to 1.
  double share_of(double x) const;
};

/// Whether two curves can share an axis without either being flattened.
bool have_like_scales(const Range& a, const Range& b);

inline bool is_number_type(Type type) { return type != Type::truth && type != Type::term; }

struct Stroke {
  struct Change {
    Tick at;
    Value value;
  };

  const Heading* heading;
  std::vector<Change> changes;  ///< The first is at the start of the run.
  Range range = {};
  bool is_thinned = false;  ///< Some changes were left out.
  bool has_terms = false;

  bool is_curve() const { return is_number_type(heading->type) && !has_terms; }
};

using Strokes = std::vector<const Stroke*>;

struct Sketch {
  RecordedRun run;
  std::size_t slices;
  std::vector<Stroke> strokes;
  std::size_t atoms;  ///< Of a large state only the first get a stroke; this counts all columns.

  /// Slices are equally long, and their edges may lie between ticks.
  std::size_t slice_at(Tick tick) const;
  /// The tick during which the slice starts.
  Tick tick_at(std::size_t slice) const;
  /// The first tick at or after the slice's start.
  Tick start_of(std::size_t slice) const;
  /// In their order. If not all fit, atoms that change go first, then those that are set at all.
  /// Among equals, the states take turns.
  Strokes choose(std::size_t most) const;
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
  /// The slice in which a stroke last changed.
  struct Tail {
    std::size_t first_change = 0;
    Tick end = 0;
    bool is_crowded = false;
  };

  static void thin(Stroke& stroke, Tail& tail);

  std::span<const Heading> headings_;
  std::vector<std::uint32_t> stroke_of_;
  Sketch sketch_{};
  std::vector<Tail> tails_;
  Tick slice_end_ = 0;
};

}  // namespace ensue
