#include "model/time.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <utility>

#include "base/diagnostic.hpp"

namespace ensue {
namespace {

[[noreturn]] void overflow() {
  throw Error({}, "the model's times are too large, or too finely divided, to count exactly",
              "use fewer decimals in times and delays, or a shorter run");
}

// The decimal with this many significant digits that is nearest to x.
Time decimal(double x, int digits) {
  std::string text = fmt::format("{:.{}e}", x, digits - 1);
  const std::size_t mark = text.find('e');
  int exponent = std::stoi(text.substr(mark + 1)) - (digits - 1);
  text.erase(mark);
  std::erase(text, '.');
  Time time = std::stoll(text);
  for (; exponent > 0; --exponent) time = time * 10;
  for (; exponent < 0; ++exponent) time = time / 10;
  return time;
}

// A fraction with a small denominator that differs from x by rounding alone: a convergent of its
// continued fraction.
std::optional<Time> simple_fraction(double x) {
  double rest = x;
  double numerator = 1;
  double denominator = 0;
  double earlier_numerator = 0;
  double earlier_denominator = 1;
  while (true) {
    const double whole = std::floor(rest);
    earlier_numerator = std::exchange(numerator, (whole * numerator) + earlier_numerator);
    earlier_denominator = std::exchange(denominator, (whole * denominator) + earlier_denominator);
    if (!(denominator <= 1e5 && std::abs(numerator) < 0x1p53)) return std::nullopt;
    if (std::abs((numerator / denominator) - x) <= 1e-15 * std::abs(x)) {
      return Time(static_cast<std::int64_t>(numerator), static_cast<std::int64_t>(denominator));
    }
    rest = 1 / (rest - whole);
  }
}

}  // namespace

Time::Time(std::int64_t numerator, std::int64_t denominator)
    : Time(reduce(numerator, denominator)) {}

Time Time::reduce(Wide numerator, Wide denominator) {
  if (denominator == 0) throw Error({}, "division by zero in a time");
  if (denominator != 1) {
    Wide divisor = denominator;
    for (Wide rest = numerator; rest != 0;) divisor = std::exchange(rest, divisor % rest);
    if ((divisor < 0) != (denominator < 0)) divisor = -divisor;
    numerator /= divisor;
    denominator /= divisor;
  }
  if (numerator > INT64_MAX || numerator < -INT64_MAX || denominator > INT64_MAX) overflow();
  Time time(static_cast<std::int64_t>(numerator));
  time.denominator_ = static_cast<std::int64_t>(denominator);
  return time;
}

Time Time::of(Value number) {
  number = canonical(number);
  if (number.is(Kind::integer)) return number.as_integer();
  const double x = number.as_real();
  if (!std::isfinite(x)) overflow();
  // Most times have few decimals, which a table of a million rows should not find out through text.
  constexpr double millionths = 1e6;
  if (const double scaled = std::round(x * millionths);
      std::abs(scaled) < 1e15 && scaled / millionths == x) {
    return {static_cast<std::int64_t>(scaled), static_cast<std::int64_t>(millionths)};
  }
  const bool is_short_decimal = std::strtod(fmt::format("{:.14e}", x).c_str(), nullptr) == x;
  if (is_short_decimal) return decimal(x, 15);
  if (const auto fraction = simple_fraction(x)) return *fraction;
  return decimal(x, 14);
}

double Time::real() const {
  return static_cast<double>(numerator_) / static_cast<double>(denominator_);
}

Value Time::value() const {
  return denominator_ == 1 ? Value::integer(numerator_) : Value::real(real());
}

std::string Time::text() const {
  return denominator_ == 1 ? fmt::to_string(numerator_) : fmt::to_string(real());
}

Time operator+(Time a, Time b) {
  using Wide = Time::Wide;
  return Time::reduce((Wide{a.numerator_} * b.denominator_) + (Wide{b.numerator_} * a.denominator_),
                      Wide{a.denominator_} * b.denominator_);
}

Time operator-(Time a, Time b) { return a + b * -1; }

Time operator*(Time a, Time b) {
  using Wide = Time::Wide;
  return Time::reduce(Wide{a.numerator_} * b.numerator_, Wide{a.denominator_} * b.denominator_);
}

Time operator/(Time a, Time b) { return a * Time(b.denominator_, b.numerator_); }

std::strong_ordering operator<=>(Time a, Time b) {
  using Wide = Time::Wide;
  return Wide{a.numerator_} * b.denominator_ <=> Wide{b.numerator_} * a.denominator_;
}

void Clock::admit(Time time) {
  if (ticks_per_unit % time.denominator() == 0) return;
  const Tick finer = time.denominator() / std::gcd(ticks_per_unit, time.denominator());
  if (__builtin_mul_overflow(ticks_per_unit, finer, &ticks_per_unit)) overflow();
}

Tick Clock::ticks(Time time) const {
  Tick tick = 0;
  if (__builtin_mul_overflow(time.numerator(), ticks_per_unit / time.denominator(), &tick) ||
      tick > largest_tick || tick < -largest_tick) {
    overflow();
  }
  return tick;
}

}  // namespace ensue
