#include "report/sketch.hpp"

#include <array>
#include <map>
#include <tuple>

namespace ensue {
namespace {

constexpr std::size_t most_strokes = 2'000;
/// A slice with no more changes than this keeps them all.
constexpr std::size_t few_changes = 4;
/// A slice is thinned whenever it has gathered this many.
constexpr std::size_t many_changes = 64;

/// Positions in time, in units in which the edges of ticks and of slices are both whole.
__extension__ using Fine = __int128;

}  // namespace

void Range::widen(Value value) {
  if (value.is_number() || value.is(Kind::truth)) widen(Range{value.as_real(), value.as_real()});
}

double Range::share_of(double x) const {
  // Halves keep the differences finite.
  const double extent = (high / 2) - (low / 2);
  return extent > 0 ? ((x / 2) - (low / 2)) / extent : 0.5;
}

bool have_like_scales(const Range& a, const Range& b) {
  Range both = a;
  both.widen(b);
  return std::ranges::all_of(std::array{a, b}, [&](const Range& own) {
    return own.low == own.high || both.share_of(own.high) - both.share_of(own.low) > 0.2;
  });
}

std::size_t Sketch::slice_at(Tick tick) const {
  const Clock& clock = run.clock;
  return static_cast<std::size_t>(Fine{tick - clock.start} * slices / (clock.end - clock.start));
}

Tick Sketch::tick_at(std::size_t slice) const {
  const Clock& clock = run.clock;
  return clock.start + static_cast<Tick>(Fine{clock.end - clock.start} * slice / slices);
}

Tick Sketch::start_of(std::size_t slice) const {
  const Clock& clock = run.clock;
  return clock.start +
         static_cast<Tick>(((Fine{clock.end - clock.start} * slice) + slices - 1) / slices);
}

Strokes Sketch::choose(std::size_t most) const {
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> turns;
  std::vector<std::tuple<std::size_t, std::size_t, const Stroke*>> queue;
  for (const Stroke& stroke : strokes) {
    const bool is_set = stroke.changes[0].value != stroke.heading->fallback;
    const std::size_t dullness = stroke.changes.size() > 1 ? 0 : is_set ? 1 : 2;
    queue.emplace_back(dullness, turns[{dullness, stroke.heading->state}]++, &stroke);
  }
  std::ranges::sort(queue);
  queue.resize(std::min(queue.size(), most));
  Strokes chosen;
  for (const auto& [dullness, turn, stroke] : queue) chosen.push_back(stroke);
  std::ranges::sort(chosen);
  return chosen;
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
  sketch_ = {run, lay_out(headings_, run.clock), {}, headings_.size()};
  for (ColumnId id = 0; id < headings_.size(); ++id) {
    if (!wants(id)) continue;
    const Heading& heading = headings_[id];
    sketch_.strokes.push_back({.heading = &heading,
                               .changes = {{run.clock.start, heading.fallback}},
                               .has_terms = heading.type == Type::term});
  }
  slice_end_ = sketch_.start_of(1);
  tails_.assign(sketch_.strokes.size(), {.end = slice_end_});
}

void Sketcher::thin(Stroke& stroke, Tail& tail) {
  const std::span slice = std::span(stroke.changes).subspan(tail.first_change);
  if (slice.size() <= few_changes && !tail.is_crowded) return;
  std::size_t lowest = 0;
  std::size_t highest = 0;
  Range range;
  for (std::size_t i = 0; i < slice.size(); ++i) {
    const Range before = range;
    range.widen(slice[i].value);
    if (range.low < before.low) lowest = i;
    if (range.high > before.high) highest = i;
  }
  std::size_t kept = 0;
  for (std::size_t i = 0; i < slice.size(); ++i) {
    if (i == 0 || i == lowest || i == highest || i + 1 == slice.size()) slice[kept++] = slice[i];
  }
  stroke.changes.resize(tail.first_change + kept);
  stroke.is_thinned = tail.is_crowded = true;
}

void Sketcher::add(const Row& row) {
  if (row.from >= slice_end_) slice_end_ = sketch_.start_of(sketch_.slice_at(row.from) + 1);
  for (const ColumnId id : row.changed) {
    if (!wants(id)) continue;
    Stroke& stroke = sketch_.strokes[stroke_of_[id]];
    Tail& tail = tails_[stroke_of_[id]];
    if (row.from >= tail.end) {
      thin(stroke, tail);
      tail = {stroke.changes.size(), slice_end_};
    } else if (stroke.changes.back().at == row.from) {
      stroke.changes.pop_back();  // The fallback never held.
    } else if (stroke.changes.size() - tail.first_change >= many_changes) {
      thin(stroke, tail);
    }
    stroke.changes.push_back({row.from, row.values[id]});
    stroke.has_terms |= row.values[id].is(Kind::term);
  }
}

void Sketcher::end_run() {
  for (std::size_t i = 0; i < tails_.size(); ++i) {
    Stroke& stroke = sketch_.strokes[i];
    thin(stroke, tails_[i]);
    for (const Stroke::Change& change : stroke.changes) stroke.range.widen(change.value);
  }
  draw(sketch_);
}

}  // namespace ensue
