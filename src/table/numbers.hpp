// Numbers as they are spelt in tables: `1234.5`, `1,234.5`, `1.234,5`, `1 234,5`, `+1.2345E3`.
//
// One cell cannot say whether `1,234` is a thousand or about one. The table's other numbers may,
// and where they do not it is an error.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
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
  Value value() const {
    return places == 0 ? Value::integer(digits) : canonical(Value::real(real()));
  }
};

/// Up to fifteen digits, perhaps with a minus and a `mark`; nothing for any other text.
std::optional<Decimal> plain_decimal(std::string_view text, char mark);

/// The same, for text after whose start eight bytes may be read. Most numbers fit in those, and are
/// converted all digits at once.
inline std::optional<Decimal> padded_decimal(std::string_view text, char mark) {
  constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
  if (std::endian::native != std::endian::little || text.size() - 1 >= 8) {
    return plain_decimal(text, mark);
  }
  std::uint64_t word = 0;
  std::memcpy(&word, text.data(), sizeof word);
  // A minus becomes a leading zero, and the last digit moves to the highest byte.
  const bool is_negative = text.front() == '-';
  word ^= ('0' * each_byte) ^ (static_cast<std::uint64_t>(is_negative) * ('-' ^ '0'));
  word <<= 8 * (8 - text.size());
  const std::uint64_t others = (word | (word + (0x76 * each_byte))) & (0x80 * each_byte);
  std::size_t places = 0;
  std::size_t digits = text.size() - static_cast<std::size_t>(is_negative);
  if (others != 0) {
    const int shift = std::countr_zero(others) - 7;
    if ((others & (others - 1)) != 0 || static_cast<char>((word >> shift) ^ '0') != mark) {
      return std::nullopt;
    }
    const std::uint64_t whole = word & ((std::uint64_t{1} << shift) - 1);
    word = (word & (~std::uint64_t{0xFF} << shift)) | (whole << 8);
    places = static_cast<std::size_t>(7 - (shift / 8));
    --digits;
  }
  if (digits == 0) return std::nullopt;
  word = ((word * 10) + (word >> 8)) & 0x00FF'00FF'00FF'00FF;
  word = ((word * 100) + (word >> 16)) & 0x0000'FFFF'0000'FFFF;
  const auto size = static_cast<std::int64_t>(((word * 10'000) + (word >> 32)) & 0xFFFF'FFFF);
  return Decimal{is_negative ? -size : size, places};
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
