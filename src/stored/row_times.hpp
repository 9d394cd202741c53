// The times of a table's rows as exact ticks, which get finer when a row needs it.
//
// A short decimal is taken as it stands. A long one comes from a program that counted in doubles:
// it is a simple fraction such as a third, or else it is rounded to at most nine places.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "stored/recording.hpp"
#include "table/table.hpp"

namespace ensue {

class RowTimes {
 public:
  /// Keeps the recording's clock, steps and columns in the same ticks.
  RowTimes(Table& table, std::size_t column, Recording& recording)
      : table_(table), column_(column), recording_(recording) {}

  /// Of the rows [first, last) of the table's batch, by their place in it. Throws an Error unless
  /// each is later than the row before.
  const Tick* next(std::size_t first, std::size_t last);
  std::size_t rows() const { return rows_; }

  /// Settles the step and the end, after at least one row.
  void finish(const Model& model);

 private:
  std::size_t follow_beat(std::size_t first, std::size_t last);
  std::optional<Tick> ticks_of(std::optional<Decimal> time) const;
  Value spelt_time() const;
  Tick convert();
  Time read_time() const;
  Tick admit(Time time);
  void break_beat(Tick tick);
  bool has_every_step(Tick step) const;

  Table& table_;
  std::size_t column_;
  Recording& recording_;
  /// Ticks for a last digit in each decimal place; 0 where the ticks are too coarse.
  std::array<Tick, Decimal::most_digits + 1> factors_ = {1};
  std::vector<Tick> batch_;
  std::size_t rows_ = 0;
  Tick latest_ = 0;
  Tick beat_ = 0;  ///< The gap between rows, for as long as it is always the same.
};

}  // namespace ensue
