#include "report/cells.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace ensue {

void append_number(std::string& out, Value number, Type type) {
  // Beyond this, a double's shortest text is no longer that of the integer.
  constexpr std::int64_t exact = std::int64_t{1} << 53;
  number = canonical(number);
  const std::int64_t whole = number.as_integer();
  const bool is_whole =
      number.is(Kind::integer) && (type != Type::real || (whole >= -exact && whole <= exact));
  // With an exponent where `number_text` has one. This is a sixth faster than fmt.
  const double x = number.as_real();
  const auto form = std::abs(x) < 1e-4 || std::abs(x) >= 1e16 ? std::chars_format::scientific
                                                              : std::chars_format::fixed;
  std::array<char, 32> text;
  const char* end = is_whole ? std::to_chars(text.begin(), text.end(), whole).ptr
                             : std::to_chars(text.begin(), text.end(), x, form).ptr;
  out.append(text.data(), end - text.data());
}

void append_time(std::string& out, const Clock& clock, Tick tick) {
  append_number(out,
                clock.ticks_per_unit == 1 ? Value::integer(tick) : Value::real(clock.real(tick)));
}

}  // namespace ensue
