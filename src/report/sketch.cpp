#include "report/sketch.hpp"

#include <map>

namespace ensue {
namespace {

constexpr std::size_t most_strokes = 2'000;

}  // namespace

void Slice::add(Value value) {
  if (!value.is_definite()) return;
  last = value;
  if (value.is(Kind::term)) return;
  const double x = value.as_real();
  low = std::min(low, x);
  high = std::max(high, x);
}

void Slice::add(const Slice& later) {
  add(later.last);
  low = std::min(low, later.low);
  high = std::max(high, later.high);
}

void Sketcher::begin(std::span<const Heading> headings, bool /*has_named_runs*/) {
  headings_ = headings;
  std::map<std::string_view, std::size_t> seen;
  std::uint32_t strokes = 0;
  for (const Heading& heading : headings) {
    const bool is_kept = ++seen[heading.state] <= most_strokes_of_state && strokes < most_strokes;
    stroke_of_.push_back(is_kept ? strokes++ : none);
  }
}

void Sketcher::begin_run(const RecordedRun& run) {
  slices_ = lay_out(headings_, run.clock);
  sketch_ = {run, {}, headings_.size()};
  for (ColumnId id = 0; id < headings_.size(); ++id) {
    if (!wants(id)) continue;
    const Heading& heading = headings_[id];
    sketch_.strokes.push_back({.heading = &heading,
                               .slices = std::vector<Slice>(slices_),
                               .last = heading.fallback,
                               .has_terms = heading.type == Type::term});
  }
  entered_ = 0;
  next_edge_ = 0;
}

void Sketcher::enter_next_slice() {
  for (Stroke& stroke : sketch_.strokes) stroke.slices[entered_].add(stroke.last);
  ++entered_;
  next_edge_ += sketch_.run.clock.end - sketch_.run.clock.start;
}

void Sketcher::add(const Row& row) {
  const Fine now = Fine{row.from - sketch_.run.clock.start} * static_cast<Tick>(slices_);
  while (next_edge_ < now) enter_next_slice();
  for (const ColumnId id : row.changed) {
    if (!wants(id)) continue;
    Stroke& stroke = sketch_.strokes[stroke_of_[id]];
    stroke.last = row.values[id];
    stroke.changes = now > 0;
    stroke.has_terms |= stroke.last.is(Kind::term);
    // A change on an edge belongs to the next slice alone, which takes it on entry.
    if (next_edge_ > now) stroke.slices[entered_ - 1].add(stroke.last);
  }
}

void Sketcher::end_run() {
  while (entered_ < slices_) enter_next_slice();
  draw(sketch_);
}

}  // namespace ensue
