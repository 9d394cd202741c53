// One time line for all the traces that a property reads, in positions fine enough for each.
#pragma once

#include <optional>

#include "check/check.hpp"
#include "check/dependence.hpp"
#include "check/signal.hpp"

namespace ensue::checking {

/// Thrown when a time turns up that the ticks cannot count. The check starts over with finer ones.
struct NeedsFinerTicks {
  Tick ticks_per_unit;
};

/// The places of an axis: the steps of a run, the cuts of an .fm property, or whole times.
struct Grid {
  Position first = 0;  ///< Unless they are listed.
  Position stride = 1;
  std::int64_t size = 0;
  const Tick* listed = nullptr;  ///< In strides.

  Position operator[](std::int64_t index) const {
    return listed != nullptr ? listed[index] * stride : first + (index * stride);
  }
  /// The first place from this position on, or `size`.
  std::int64_t index_from(Position position, std::int64_t hint = 0) const;
  Grid within(Period period) const;
};

/// A trace on the common time line.
struct View {
  const Trace* trace = nullptr;
  Position scale = 2;  ///< Positions in one of its ticks.
  Period period = {};

  Tick tick_at(Position position) const {
    if (scale == 2) return position >> 1;
    return (position / scale) - (position % scale < 0 ? 1 : 0);
  }
  /// Where a column's entry ends.
  Position end_of(const Column& column, std::size_t entry) const {
    return entry + 1 < column.size() ? column.time(entry + 1) * scale : period.to;
  }
  Grid steps() const;
};

/// The runs of a scope, taken together.
struct Extent {
  Period period;
  const View* lead;  ///< Whose steps count.

  Grid steps() const { return lead->steps().within(period); }
};

class Timeline {
 public:
  /// `cuts` is null for a property that is not from an .fm file.
  Timeline(const Model& model, const Evidence& evidence, const Cuts* cuts, Tick ticks_per_unit);

  /// Of a place in Model::runs, or `none`.
  const View& view(std::uint32_t run) {
    const View& known = views_[run == none ? 0 : run + 1];
    return known.trace != nullptr ? known : open(run);
  }
  /// The place in Model::runs of the run with this name.
  std::optional<std::uint32_t> run_named(Value name) const;

  bool has_intervals() const { return cuts_ != nullptr; }
  /// The beginnings of the intervals. The end of the last can be looked up too.
  const Grid& intervals() const { return intervals_; }
  Period span_of_intervals() const;

  Position unit() const { return 2 * ticks_per_unit_; }
  /// Throws NeedsFinerTicks, or an Error without a place if the time is too large.
  Position position(Time time) const;
  /// Where a number lies: on the tick that it is the nearest double to, or else between two.
  Position position_near(Value number) const;
  /// Canonical.
  Value number(Position position) const {
    if (ticks_per_unit_ == 1) return Value::integer(position >> 1);
    if (position % unit() == 0) return Value::integer(position / unit());
    return Value::real(static_cast<double>(position) / static_cast<double>(unit()));
  }
  /// Of the instant at or just before a position.
  Time time(Position position) const { return {position >> 1, ticks_per_unit_}; }

 private:
  const View& open(std::uint32_t run);
  Position scale_of(Tick their_ticks_per_unit) const;

  const Model& model_;
  const Evidence& evidence_;
  const Cuts* cuts_;
  Tick ticks_per_unit_;
  Grid intervals_;
  std::vector<View> views_;
};

}  // namespace ensue::checking
