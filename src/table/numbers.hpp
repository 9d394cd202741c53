// Numbers as they are spelt in tables: `1234.5`, `1,234.5`, `1.234,5`, `1 234,5`, `+1.2345E3`.
//
// One cell cannot say whether `1,234` is a thousand or about one. The table's other numbers may,
// and where they do not it is an error.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "model/value.hpp"

namespace ensue {

/// digits / 10^places, exactly.
struct Decimal {
  static constexpr std::size_t most_digits = 15;
  static constexpr std::array<double, most_digits + 1> powers_of_ten = {
      1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

  std::int64_t digits = 0;
  std::size_t places = 0;

  /// Correctly rounded, because both operands are exact.
  double real() const { return static_cast<double>(digits) / powers_of_ten[places]; }
};

/// The fast way to read nearly every number: a few digits, perhaps with a minus and a `mark`.
inline std::optional<Decimal> short_decimal(std::string_view text, char mark) {
  if (text.empty() || text.size() > Decimal::most_digits) return std::nullopt;
  const char* at = text.data();
  const char* const end = at + text.size();
  const bool is_negative = *at == '-';
  at += is_negative ? 1 : 0;
  std::int64_t digits = 0;
  const auto take_digits = [&] {
    const char* const first = at;
    for (; at != end && static_cast<unsigned char>(*at - '0') < 10; ++at) {
      digits = (digits * 10) + (*at - '0');
    }
    return static_cast<std::size_t>(at - first);
  };
  if (take_digits() == 0) return std::nullopt;
  std::size_t places = 0;
  if (at != end && *at == mark) {
    ++at;
    places = take_digits();
  }
  if (at != end) return std::nullopt;
  return Decimal{is_negative ? -digits : digits, places};
}

/// A finite number in the notation of C. It is real if it has a point or an exponent.
std::optional<Value> plain_number(std::string_view text);

/// Whether it is a number under any style.
bool looks_numeric(std::string_view text);

/// What a point and a comma mean in one table.
class NumberStyle {
 public:
  /// Where semicolons separate cells, it is because the comma is the decimal mark.
  explicit NumberStyle(bool favours_comma = false) : favours_comma_(favours_comma) {}

  /// Takes note of how a cell uses the marks, if it is a number that leaves no doubt.
  void learn(std::string_view cell);
  /// The mark that is decimal wherever it stands alone.
  char decimal_mark() const;
  /// Canonical; nothing if it is no number. Throws an Error without a place if it is ambiguous.
  std::optional<Value> read(std::string_view cell) const;

 private:
  enum class Meaning : std::uint8_t { unclear, decimal, thousands };
  struct Uses {
    bool decimal = false;
    bool thousands = false;
  };

  Meaning meaning_of(char mark) const;

  Uses point_;
  Uses comma_;
  bool favours_comma_;
};

}  // namespace ensue
