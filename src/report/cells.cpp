#include "report/cells.hpp"

#include <fmt/compile.h>

#include <array>

namespace ensue {

void append_number(std::string& out, Value number, Type type) {
  // Beyond this, a double's shortest text is no longer that of the integer.
  constexpr std::int64_t exact = std::int64_t{1} << 53;
  number = canonical(number);
  const std::int64_t whole = number.as_integer();
  const bool is_whole =
      number.is(Kind::integer) && (type != Type::real || (whole >= -exact && whole <= exact));
  std::array<char, 32> text;
  const char* end = is_whole ? fmt::format_to(text.data(), FMT_COMPILE("{}"), whole)
                             : fmt::format_to(text.data(), FMT_COMPILE("{}"), number.as_real());
  out.append(text.data(), end - text.data());
}

void append_time(std::string& out, const Clock& clock, Tick tick) {
  append_number(out,
                clock.ticks_per_unit == 1 ? Value::integer(tick) : Value::real(clock.real(tick)));
}

}  // namespace ensue
