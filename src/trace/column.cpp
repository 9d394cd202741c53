#include "trace/column.hpp"

#include <algorithm>
#include <cstring>

#include "trace/gallop.hpp"

namespace ensue {

void Column::reserve(std::size_t values) {
  if (flips_ == 0) cells_.reserve(values + 1);
  if (!times_.empty()) times_.reserve(values);
}

void Column::flip(std::span<const Tick> times) {
  for (; !times.empty() && (times_.empty() || times[0] == latest_); times = times.subspan(1)) {
    set(times[0], Value::truth(value(size() - 1).is_false()));
  }
  if (times.empty()) return;
  times_.insert(times_.end(), times.begin(), times.end());
  if (times.size() % 2 == 1) cells_.push_back(cells_.back() ^ 1);
  flips_ += times.size() / 2 * 2;
  latest_ = times.back();
}

void Column::set(std::span<const Tick> times, const double* numbers) {
  const auto is_off_beat = [beat = beat_](Tick a, Tick b) { return b - a != beat; };
  // Numbers that seldom change are better stored one by one.
  const bool changes_often =
      times.size() > 2 && numbers[0] != numbers[1] && numbers[1] != numbers[2];
  if (!changes_often || beat_ == 0 || times.front() != latest_ + beat_ ||
      std::ranges::adjacent_find(times, is_off_beat) != times.end()) {
    for (const Tick time : times) set(time, Value::real(*numbers++));
    return;
  }
  const std::size_t before = size();
  cells_.resize(before + times.size());
  std::memcpy(&cells_[before], numbers, times.size() * sizeof(Cell));
  latest_ = times.back();
}

Column::Cell Column::pack_large(Value value) {
  if (large_.empty() || large_.back() != value.as_integer()) large_.push_back(value.as_integer());
  return box(large_integer, large_.size() - 1);
}

void Column::set_off_beat(Tick from, Cell cell) {
  // Repeating a value for a few beats is cheaper than keeping all times.
  constexpr Tick longest_rest = 4;
  const Tick gap = from - latest_;
  if (gap == 0 || cell != (cells_.back() ^ 1)) {
    for (; flips_ > 0; --flips_) cells_.push_back(cells_.back() ^ 1);
  }
  if (size() > 1 && gap == 0) {
    cells_.back() = cell;
    return;
  }
  if (size() == 2 && times_.empty()) {
    beat_ = gap;
  } else if (beat_ != 0 && gap <= longest_rest * beat_ && gap % beat_ == 0) {
    cells_.resize(size() + (gap / beat_) - 1, Cell{cells_.back()});
  } else if (size() > 1) {
    if (times_.empty()) {
      decltype(times_) times;
      times.reserve(cells_.capacity());
      for (std::size_t entry = 1; entry < size(); ++entry) times.push_back(time(entry));
      times_ = std::move(times);
      beat_ = 0;
    }
    times_.push_back(from);
  }
  latest_ = from;
  cells_.push_back(cell);
}

void Column::refine(Tick factor) {
  for (Tick& tick : times_) tick *= factor;
  latest_ *= factor;
  beat_ *= factor;
}

void Column::forget() {
  const Value latest = value(size() - 1);
  large_.clear();
  times_.clear();
  cells_.resize(1);
  cells_[0] = pack(latest);
  beat_ = 0;
  flips_ = 0;
}

std::size_t Column::find(Tick tick, std::size_t hint) const {
  const auto is_later = [&](std::size_t entry) { return time(entry) > tick; };
  return gallop<std::size_t>(1, size(), hint + 1, is_later) - 1;
}

}  // namespace ensue
