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
  /// The name and accuracy of SLEEF's function for vectors, if that gives the very same.
  const char* in_vectors = nullptr;
  const char* accuracy = "u10";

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
/// For any other exponent. It must not be given -0.
extern const RealFunction general_power;
double real_modulo(double dividend, double divisor);

extern const RealFunction cosine_of_half_turns;

/// Turns two uniform draws from [0, 1) into a standard normal one. `on` has `number`, `add`,
/// `multiply`, and `call` for a RealFunction.
template <class Arithmetic, class Number>
Number standard_normal(const Arithmetic& on, Number first, Number second) {
  static const RealFunction& logarithm = real_functions()[*find_real_function("log")];
  static const RealFunction& square_root = real_functions()[*find_real_function("sqrt")];
  const auto scaled = [&](Number x, double factor) { return on.multiply(x, on.number(factor)); };
  const Number rest = on.add(on.number(1), scaled(first, -1));
  const Number radius = on.call(square_root, scaled(on.call(logarithm, rest), -2));
  return on.multiply(radius, on.call(cosine_of_half_turns, scaled(second, 2)));
}
double standard_normal(double first, double second);

}  // namespace ensue
