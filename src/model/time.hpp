// Exact time. A model states its times as fractions; a run counts them in integer ticks, fine
// enough for all of them. Every interval is half-open: [from, to).
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "model/value.hpp"

namespace ensue {

/// A fraction in lowest terms. Overflow and division by zero throw an Error without a place.
class Time {
 public:
  constexpr Time(std::int64_t whole = 0) : numerator_(whole) {}
  Time(std::int64_t numerator, std::int64_t denominator);

  /// The fraction that a number stands for: 0.1 is a tenth, and both 0.1 + 0.2 and 1 / 3 are
  /// what they were meant to be. Anything else keeps 14 digits.
  static Time of(Value number);

  std::int64_t numerator() const { return numerator_; }
  std::int64_t denominator() const { return denominator_; }
  double real() const;
  /// Canonical: an integer if whole.
  Value value() const;
  std::string text() const;

  friend Time operator+(Time a, Time b);
  friend Time operator-(Time a, Time b);
  friend Time operator*(Time a, Time b);
  friend Time operator/(Time a, Time b);
  friend std::strong_ordering operator<=>(Time a, Time b);
  bool operator==(const Time&) const = default;

 private:
  __extension__ using Wide = __int128;
  static Time reduce(Wide numerator, Wide denominator);

  std::int64_t numerator_;
  std::int64_t denominator_ = 1;
};

using Tick = std::int64_t;
inline constexpr Tick never = INT64_MAX;
/// No time or delay is larger, so that a few of them can be added without overflow.
inline constexpr Tick largest_tick = INT64_MAX / 8;

/// The time line of one run.
struct Clock {
  Tick ticks_per_unit = 1;
  Tick start = 0;
  Tick end = 0;
  Tick step = 1;

  /// Makes ticks fine enough to count `time`. Call it before converting anything.
  void admit(Time time);
  /// Of an admitted time. Throws an Error without a place past `largest_tick`.
  Tick ticks(Time time) const;

  double real(Tick tick) const {
    return static_cast<double>(tick) / static_cast<double>(ticks_per_unit);
  }
  std::string text(Tick tick) const { return Time(tick, ticks_per_unit).text(); }

  /// The last step may be cut short by the end.
  std::int64_t steps() const { return (end - start + step - 1) / step; }
  std::int64_t step_at(Tick tick) const { return (tick - start) / step; }
  Tick start_of(std::int64_t step_number) const { return start + (step_number * step); }
};

}  // namespace ensue
