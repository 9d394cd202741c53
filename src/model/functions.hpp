// The built-in functions of reals. Adding a row to the table adds a function to the language and
// to both engines.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace ensue {

/// Exactly one of the two pointers is set.
struct RealFunction {
  std::string_view name;
  double (*unary)(double) = nullptr;
  double (*binary)(double, double) = nullptr;

  std::size_t arity() const { return unary != nullptr ? 1 : 2; }
};

std::span<const RealFunction> real_functions();
std::optional<std::uint32_t> find_real_function(std::string_view name);

/// Whole exponents up to this are multiplied out, so that `X ^ 2` is `X * X`.
inline constexpr int largest_multiplied_exponent = 8;

/// The order of those multiplications, for whatever `times` multiplies.
template <class Number, class Times>
Number multiply_out(Number base, int exponent, Times times) {
  if (exponent == 1) return base;
  const Number half = multiply_out(base, exponent / 2, times);
  const Number even = times(half, half);
  return exponent % 2 == 0 ? even : times(even, base);
}

double real_power(double base, double exponent);
double real_modulo(double dividend, double divisor);
/// Turns two uniform draws from [0, 1) into a standard normal one.
double standard_normal(double first, double second);

}  // namespace ensue
