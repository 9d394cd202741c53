// How true a formula is, over continuous time.
//
// Grades are in one order, so that "and" is the minimum and "or" the maximum, over operands and
// over time alike. Negation is not among the operations: it is pushed down to the atoms, which is
// what keeps a definite verdict from flipping when a run is made longer.
//
// Time is counted in half ticks. Position 2k is the instant k, and 2k + 1 is all that lies between
// it and the next tick. That is exact, since every change and every bound falls on a tick, and it
// can tell a closed end from an open one: `p until[2, 2] q` may hold at a single instant.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/huge_pages.hpp"
#include "model/time.hpp"

namespace ensue::checking {

enum class Grade : std::uint8_t {
  no,
  unknown,
  absent,
  fault,
  pending,  ///< It depends on what comes after the end of the trace.
  yes,
};
inline constexpr std::size_t grades = 6;

/// Turns the order upside down. "For all" is the mirror image of "there is".
constexpr Grade mirror(Grade grade) {
  return static_cast<Grade>(grades - 1 - static_cast<std::size_t>(grade));
}

/// As a value, pending is a special way of being absent.
constexpr Value pending_value(ExprId where) { return Value::absent(where, Value::truth(true)); }
constexpr bool is_pending(Value value) {
  return value.is(Kind::absent) && value.culprit().is_true();
}

using Position = std::int64_t;
/// Longer than any trace, and still safe to add to a position.
inline constexpr Position forever = (4 * largest_tick) + 2;

/// The positions [from, to).
struct Period {
  Position from;
  Position to;

  bool is_empty() const { return from >= to; }
  bool contains(Position position) const { return from <= position && position < to; }
  bool operator==(const Period&) const = default;
};

/// The closed bounds of a temporal operator.
struct Window {
  Position nearest;
  Position farthest;  ///< Or `forever`.
};

/// Each piece lasts until the next one starts, and the last as far as anyone asks.
class Signal {
 public:
  /// Starts must rise.
  void add(Position start, Grade grade) {
    if (!grades_.empty() && grades_.back() == grade) return;
    starts_.push_back(start);
    grades_.push_back(grade);
  }

  /// Adds the start and grade that `piece(i)` gives, for each i in [from, to), to a signal that has
  /// begun. It has no branch that depends on the grades, which noisy data would make costly.
  template <class Piece>
  void add_each(std::size_t from, std::size_t to, const Piece& piece) {
    std::size_t used = size();
    starts_.resize(used + (to - from) + 1);
    grades_.resize(starts_.size());
    Position* const starts = starts_.data();
    Grade* const grades_out = grades_.data();
    for (Grade latest = grades_out[used - 1]; from < to; ++from) {
      const auto [start, grade] = piece(from);
      starts[used] = start;
      grades_out[used] = grade;
      used += static_cast<std::size_t>(grade != latest);
      latest = grade;
    }
    starts_.resize(used);
    grades_.resize(used);
  }

  /// Changes to `other`, and back, at each of these ticks in turn.
  void alternate(Grade other, std::span<const Tick> ticks, Position scale);

  std::size_t size() const { return starts_.size(); }
  Position start(std::size_t piece) const { return starts_[piece]; }
  Position end(std::size_t piece) const { return piece + 1 < size() ? start(piece + 1) : forever; }
  Grade grade(std::size_t piece) const { return grades_[piece]; }
  /// Of a position from the first start on. It is found fastest near `hint`.
  std::size_t piece_at(Position position, std::size_t hint = 0) const;

  /// Adds what another signal is during a period.
  void append(const Signal& other, Period period);
  void mirror();

 private:
  std::vector<Position, HugePages<Position>> starts_;
  std::vector<Grade> grades_;
};

/// These two take signals that start together.
Signal lower_of(const Signal& a, const Signal& b);
Signal higher_of(const Signal& a, const Signal& b);

/// During `period`: the best grade of the goal somewhere in the window ahead, with `kept` (unless
/// it is null) up to there. Before its start, a goal is `no`. `kept` starts with the period.
Signal until(const Signal* kept, const Signal& goal, Window window, Period period);
/// The same, looking back. A goal counts as reached if `kept` begins just as the goal ends.
Signal since(const Signal* kept, const Signal& goal, Window window, Period period);

}  // namespace ensue::checking
