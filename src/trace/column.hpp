// What one atom holds over time: a series of values, each from its time until the next one's.
//
// A value takes eight bytes: a real as it is, and anything else within the bits of a NaN. Times
// take nothing for as long as the changes keep to a regular beat, as measurements do. A
// truth that only flips takes nothing but its times.
#pragma once

#include <absl/container/inlined_vector.h>

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/huge_pages.hpp"
#include "model/time.hpp"

namespace ensue {

class Column {
 public:
  Column(Value atom, Value fallback) : atom_(atom), cells_{pack(fallback)} {}

  /// A term: the state's name with its arguments, without the value.
  Value atom() const { return atom_; }

  /// The atom holds this from `from` on. Times may not fall; of two values at one time, the later
  /// counts. Unknown is an empty cell. A whole number may come as an integer or as a real.
  void set(Tick from, Value value) {
    const Cell cell = pack(value);
    if (cell == cells_.back()) return;
    if (beat_ != 0 && from == latest_ + beat_) {
      latest_ = from;
      cells_.push_back(cell);
    } else {
      set_off_beat(from, cell);
    }
  }
  /// The same for many finite numbers, at times that rise.
  void set(std::span<const Tick> times, const double* numbers);
  /// It is true or false, and takes the other truth at each of these times, which rise.
  void flip(std::span<const Tick> times);
  /// Saves copying, for a reader that knows how many values may come.
  void reserve(std::size_t values);
  /// Multiplies every time, for a reader that finds that it needs finer ticks.
  void refine(Tick factor);
  /// Keeps only the latest value, as if it had always held.
  void forget();

  /// Entry 0 holds since before all time. Neighbours may be equal.
  std::size_t size() const { return cells_.size() + flips_; }
  /// Of an entry from 1 on.
  Tick time(std::size_t entry) const {
    return times_.empty() ? latest_ - (static_cast<Tick>(size() - 1 - entry) * beat_)
                          : times_[entry - 1];
  }
  Value value(std::size_t entry) const {
    if (entry >= cells_.size())
      return Value::truth(((cells_.back() + size() - 1 - entry) & 1) != 0);
    const Cell cell = cells_[entry];
    if (cell < boxed) return Value::real(std::bit_cast<double>(cell));
    return unpack(cell);
  }
  /// The times of the last so many entries, each of which is the opposite of the one before.
  std::span<const Tick> flips() const { return std::span(times_).last(flips_); }
  /// The entry that holds at a time. It is found fastest near `hint`, which may be any number.
  std::size_t find(Tick tick, std::size_t hint = 0) const;

 private:
  using Cell = std::uint64_t;
  enum Box : std::uint8_t { truth, small_integer, term, unknown, large_integer };
  static constexpr Cell boxed = 0xFFF9'0000'0000'0000;
  static constexpr int payload_bits = 48;
  static constexpr Cell payload = (Cell{1} << payload_bits) - 1;

  static constexpr Cell box(Box kind, Cell bits) {
    return boxed + (Cell{kind} << payload_bits) + (bits & payload);
  }
  static constexpr std::int64_t widen(Cell bits) {
    return static_cast<std::int64_t>(bits << (64 - payload_bits)) >> (64 - payload_bits);
  }

  Cell pack(Value value) {
    const auto bits = static_cast<Cell>(value.as_integer());
    if (value.is(Kind::real)) return bits < boxed ? bits : boxed - 1;
    if (value.is(Kind::truth)) return box(truth, bits);
    if (value.is(Kind::term)) return box(term, bits);
    if (!value.is(Kind::integer)) return box(unknown, 0);
    return widen(bits) == value.as_integer() ? box(small_integer, bits) : pack_large(value);
  }
  Value unpack(Cell cell) const {
    switch ((cell - boxed) >> payload_bits) {
      case truth: return Value::truth((cell & 1) != 0);
      case small_integer: return Value::integer(widen(cell));
      case term: return Value::term(static_cast<TermId>(cell));
      case large_integer: return Value::integer(large_[cell & payload]);
      default: return {};
    }
  }
  Cell pack_large(Value value);
  void set_off_beat(Tick from, Cell cell);

  Value atom_;
  std::vector<std::int64_t> large_;
  // An .fm trace has an atom for each value, most of them true just once.
  absl::InlinedVector<Cell, 3, HugePages<Cell>> cells_;
  std::vector<Tick, HugePages<Tick>> times_;  ///< Empty while there is a beat.
  /// After the cells come so many entries, each the opposite of the one before. It is even, so the
  /// last cell is always the latest value.
  std::size_t flips_ = 0;
  Tick latest_ = 0;
  Tick beat_ = 0;
};

}  // namespace ensue
