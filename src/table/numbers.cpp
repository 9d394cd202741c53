#include "table/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <utility>

#include "base/diagnostic.hpp"

namespace ensue {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// With the typographic minus as `-`, and every kind of space or apostrophe as ' '.
std::string in_ascii(std::string_view cell) {
  constexpr std::array<std::pair<std::string_view, char>, 6> stand_ins = {{{"\u2212", '-'},
                                                                           {"\u00A0", ' '},
                                                                           {"\u202F", ' '},
                                                                           {"\u2009", ' '},
                                                                           {"\u2019", ' '},
                                                                           {"'", ' '}}};
  std::string text;
  while (!cell.empty()) {
    const auto* found = std::ranges::find_if(
        stand_ins, [&](const auto& entry) { return cell.starts_with(entry.first); });
    text += found == stand_ins.end() ? cell.front() : found->second;
    cell.remove_prefix(found == stand_ins.end() ? 1 : found->first.size());
  }
  return text;
}

// Whether digits come in groups of three after a first one that does not start with 0.
bool is_grouped(std::string_view digits, char mark) {
  if (digits.size() % 4 == 0 || digits.front() == '0') return false;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if ((digits.size() - i) % 4 == 0 ? digits[i] != mark : !is_digit(digits[i])) return false;
  }
  return true;
}

struct Reading {
  Value value;
  bool is_grouped;
};

// The number that the cell is if `mark` is the decimal mark.
std::optional<Reading> reading_with(std::string text, char mark) {
  const std::size_t first = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const std::size_t end = std::min(text.find_first_of(std::string{mark} + "eE"), text.size());
  if (end < first) return std::nullopt;
  std::string whole = text.substr(first, end - first);
  const auto other = std::ranges::find_if_not(whole, is_digit);
  bool uses_other_mark = false;
  if (other != whole.end()) {
    const char group = *other;
    const bool may_group = group == '.' || group == ',' || group == ' ';
    if (!may_group || !is_grouped(whole, group)) return std::nullopt;
    std::erase(whole, group);
    uses_other_mark = group != ' ';
  }
  if (end < text.size() && text[end] == mark) text[end] = '.';
  const std::optional<Value> value = plain_number(text.replace(first, end - first, whole));
  if (!value) return std::nullopt;
  return Reading{canonical(*value), uses_other_mark};
}

struct Readings {
  explicit Readings(std::string_view cell) {
    constexpr std::size_t longest = 400;
    if (cell.size() > longest || std::ranges::none_of(cell, is_digit)) return;
    const std::string text = in_ascii(cell);
    with_point = reading_with(text, '.');
    with_comma = reading_with(text, ',');
  }

  std::optional<Reading> with_point;
  std::optional<Reading> with_comma;
};

}  // namespace

std::optional<Decimal> plain_decimal(std::string_view text, char mark) {
  if (text.size() > Decimal::most_digits) return std::nullopt;
  const bool is_negative = text.starts_with('-');
  Decimal number;
  std::size_t digits = 0;
  bool has_mark = false;
  for (const char c : text.substr(is_negative ? 1 : 0)) {
    if (is_digit(c)) {
      number.digits = (number.digits * 10) + (c - '0');
      number.places += has_mark ? 1 : 0;
      ++digits;
    } else if (c != mark || std::exchange(has_mark, true)) {
      return std::nullopt;
    }
  }
  if (digits == 0) return std::nullopt;
  if (is_negative) number.digits = -number.digits;
  return number;
}

std::optional<Value> plain_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto reads_as = [&](auto& number) {
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && stop == text.data() + text.size();
  };
  if (std::int64_t whole = 0; reads_as(whole)) return Value::integer(whole);
  if (double real = 0; reads_as(real) && std::isfinite(real)) return Value::real(real);
  return std::nullopt;
}

bool looks_numeric(std::string_view text) {
  if (plain_number(text)) return true;
  const Readings readings(text);
  return readings.with_point || readings.with_comma;
}

void NumberStyle::learn(std::string_view cell) {
  if (cell.find_first_of(".,") == std::string_view::npos) return;
  const auto [with_point, with_comma] = Readings(cell);
  if (with_point.has_value() == with_comma.has_value()) return;
  (with_point ? point_ : comma_).decimal = true;
  if ((with_point ? with_point : with_comma)->is_grouped) {
    (with_point ? comma_ : point_).thousands = true;
  }
}

NumberStyle::Meaning NumberStyle::meaning_of(char mark) const {
  const Uses& own = mark == '.' ? point_ : comma_;
  const Uses& other = mark == '.' ? comma_ : point_;
  if (own.decimal != own.thousands) return own.decimal ? Meaning::decimal : Meaning::thousands;
  if (own.decimal || other.decimal) return Meaning::unclear;
  return mark == '.' || favours_comma_ ? Meaning::decimal : Meaning::unclear;
}

char NumberStyle::decimal_mark() const {
  if (meaning_of('.') == Meaning::decimal) return '.';
  // UTF-8 never has the last byte, so with that only whole numbers are read the fast way.
  return meaning_of(',') == Meaning::decimal ? ',' : '\xFF';
}

std::optional<Value> NumberStyle::read(std::string_view cell) const {
  if (meaning_of('.') == Meaning::decimal) {
    if (const std::optional<Value> plain = plain_number(cell)) return canonical(*plain);
  }
  const auto [with_point, with_comma] = Readings(cell);
  if (!with_point && !with_comma) return std::nullopt;
  if (!with_point) return with_comma->value;
  if (!with_comma || with_comma->value == with_point->value) return with_point->value;

  const Reading& fraction = with_point->is_grouped ? *with_comma : *with_point;
  const Reading& thousands = with_point->is_grouped ? *with_point : *with_comma;
  const char mark = with_point->is_grouped ? ',' : '.';
  if (meaning_of(mark) == Meaning::decimal) return fraction.value;
  if (meaning_of(mark) == Meaning::thousands) return thousands.value;
  throw Error({},
              fmt::format("`{}` may mean {} or {}", cell, fraction.value.as_real(),
                          thousands.value.as_real()),
              "save the table with one decimal mark, and without separators between thousands");
}

}  // namespace ensue
