#include "stored/row_times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cmath>
#include <numeric>

namespace ensue {
namespace {

Tick power_of_ten(std::size_t places) { return static_cast<Tick>(Decimal::powers_of_ten[places]); }

bool differ_by_rounding(double a, double b) { return std::abs(a - b) <= 4e-16 * std::abs(a); }

// Eight bytes of a table's text, the first in the lowest bits.
using Letters = std::uint64_t;
Letters letters_at(const char* text) {
  return boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(text));
}

}  // namespace

const Tick* RowTimes::next(std::size_t first, std::size_t last) {
  batch_.assign(last, 0);
  for (std::size_t row = follow_beat(first, last); row < last; row = follow_beat(row + 1, last)) {
    table_.select(row);
    const Tick tick = convert();
    if (beat_ == 0 || tick != latest_ + beat_) break_beat(tick);
    ++rows_;
    batch_[row] = latest_ = tick;
  }
  return batch_.data();
}

inline std::optional<Tick> RowTimes::ticks_of(std::optional<Decimal> time) const {
  Tick tick = 0;
  if (!time || factors_[time->places] == 0 ||
      __builtin_mul_overflow(time->digits, factors_[time->places], &tick) || tick > largest_tick ||
      tick < -largest_tick) {
    return std::nullopt;
  }
  return tick;
}

// The fast way. Returns the first row that is not one beat after the row before.
std::size_t RowTimes::follow_beat(std::size_t first, std::size_t last) {
  const Table::Cells cells = table_.cells_of(column_);
  const Tick beat = beat_;
  if (beat == 0) return first;
  Tick* const ticks = batch_.data();
  Tick latest = latest_;
  std::size_t row = first;
  while (row < last) {
    const std::optional<Decimal> time = cells.decimal(row);
    if (ticks_of(time) != latest + beat) break;
    const std::string_view text = cells[row];
    ticks[row++] = latest += beat;
    // Until its last digit overflows, the text of the next time is known, and needs no parsing.
    if (beat != factors_[time->places] || text.size() > sizeof(Letters) || text.front() == '-' ||
        text.back() < '0' || beat > (largest_tick - latest) / 10) {
      continue;
    }
    const std::size_t last_bits = 8 * (text.size() - 1);
    const Letters mask = ~Letters{0} >> (56 - last_bits);
    Letters expected = letters_at(text.data()) & mask;
    for (const std::size_t end = std::min(last, row + ('9' - text.back())); row < end; ++row) {
      expected += Letters{1} << last_bits;
      const std::string_view next = cells[row];
      if (next.size() != text.size() || (letters_at(next.data()) & mask) != expected) break;
      ticks[row] = latest += beat;
    }
  }
  rows_ += row - first;
  latest_ = latest;
  return row;
}

Value RowTimes::spelt_time() const {
  try {
    return table_.number(column_);
  } catch (const Error& error) {
    // The advice for other cells is to leave them empty.
    Diagnostics reworded = error.diagnostics();
    if (!looks_numeric(table_.cell(column_))) {
      reworded.front().suggestion = "give each row its time as a number, or remove the row";
    }
    throw Error(std::move(reworded));
  }
}

Tick RowTimes::convert() {
  const std::optional<Decimal> decimal = table_.decimal(column_);
  if (const std::optional<Tick> tick = ticks_of(decimal)) return *tick;
  const Value number = spelt_time();
  if (!number.is_definite()) throw table_.error(column_, "this row has no time");
  const Clock& clock = recording_.clock;
  const double ticks = std::round(number.as_real() * static_cast<double>(clock.ticks_per_unit));
  if (!decimal && std::abs(ticks) < 0x1p52 &&
      differ_by_rounding(number.as_real(), clock.real(static_cast<Tick>(ticks)))) {
    return static_cast<Tick>(ticks);
  }
  try {
    if (!decimal) return admit(read_time());
    admit(Time(1, power_of_ten(decimal->places)));
    return admit(Time(decimal->digits, power_of_ten(decimal->places)));
  } catch (const Error&) {
    throw table_.error(column_, "the times are too large, or too finely divided, to count exactly",
                       "count from the first row, or use fewer decimals");
  }
}

Time RowTimes::read_time() const {
  const Value number = table_.number(column_);
  const double x = number.as_real();
  if (number.is(Kind::integer) || std::abs(x) >= 1e15) return Time::of(number);
  // Among many rows of noise some are fractions by chance, so only the first may bring one in.
  constexpr std::size_t early = 100;
  constexpr Tick simple = 1000;
  const bool is_short = plain_number(fmt::format("{:.11e}", x)) == number;
  if (is_short || (rows_ < early && std::abs(x) >= 1.0 / simple && std::abs(x) < simple)) {
    const Time exact = Time::of(number);
    if (is_short || exact.denominator() <= simple) return exact;
  }
  std::size_t places = 9;
  while (std::abs(x) * Decimal::powers_of_ten[places] >= 0x1p53) --places;
  return {std::llround(x * Decimal::powers_of_ten[places]), power_of_ten(places)};
}

Tick RowTimes::admit(Time time) {
  Clock& clock = recording_.clock;
  const Tick coarse = clock.ticks_per_unit;
  clock.admit(time);
  if (const Tick factor = clock.ticks_per_unit / coarse; factor > 1) {
    const Clock scale{.ticks_per_unit = factor};
    for (Tick* tick : {&clock.start, &latest_, &beat_}) *tick = scale.ticks(*tick);
    for (Tick& tick : batch_) tick *= factor;
    for (Tick& step : recording_.steps) step *= factor;
    for (Recording::Series& series : recording_.series) series.column.refine(factor);
    for (std::size_t places = 0; places < factors_.size(); ++places) {
      const Tick unit = power_of_ten(places);
      factors_[places] = clock.ticks_per_unit % unit == 0 ? clock.ticks_per_unit / unit : 0;
    }
  }
  return clock.ticks(time);
}

void RowTimes::break_beat(Tick tick) {
  Clock& clock = recording_.clock;
  if (rows_ == 0) {
    clock.start = tick;
    return;
  }
  if (tick <= latest_) {
    throw table_.error(column_,
                       tick == latest_
                           ? fmt::format("the row before has the time {} too", clock.text(tick))
                           : fmt::format("the time goes back from {} to {}", clock.text(latest_),
                                         clock.text(tick)),
                       "sort the rows by time, with one row for each time");
  }
  if (rows_ == 1) {
    beat_ = tick - latest_;
    return;
  }
  std::vector<Tick>& steps = recording_.steps;
  for (std::size_t row = steps.size(); row < rows_; ++row) {
    steps.push_back(clock.start + (static_cast<Tick>(row) * beat_));
  }
  steps.push_back(tick);
  beat_ = 0;
}

bool RowTimes::has_every_step(Tick step) const {
  const Tick start = recording_.clock.start;
  if (recording_.steps.empty()) return beat_ == 0 || step % beat_ == 0;
  const auto is_step = [&](Tick tick) { return (tick - start) % step == 0; };
  return std::ranges::count_if(recording_.steps, is_step) == ((latest_ - start) / step) + 1;
}

// A table does not say where it ends. The last row lasts to the next step if the rows keep to
// steps, and otherwise as long as the row before it.
void RowTimes::finish(const Model& model) {
  Clock& clock = recording_.clock;
  std::vector<Tick>& steps = recording_.steps;
  const bool states_time = model.time_span.file != no_file || !model.rules.empty();
  if (states_time) admit(model.end);
  if (states_time || rows_ == 1) clock.step = admit(model.step);
  if ((states_time || rows_ == 1) && has_every_step(clock.step)) {
    steps = {};
  } else if (steps.empty()) {
    clock.step = beat_;
  } else {
    clock.step = std::transform_reduce(steps.begin() + 1, steps.end(), steps.begin(), Tick{0},
                                       std::ranges::max, std::minus());
    if (!has_every_step(clock.step)) {
      clock.step = latest_ - steps[steps.size() - 2];
      clock.end = latest_ + clock.step;
      return;
    }
  }
  clock.end = clock.start_of(clock.step_at(latest_) + 1);
  if (states_time && clock.ticks(model.end) > latest_) {
    clock.end = std::min(clock.end, clock.ticks(model.end));
  }
}

}  // namespace ensue
