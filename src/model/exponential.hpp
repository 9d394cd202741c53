// The exponential function, written once for the evaluator and for machine code.
//
// Logistic units and decays put `exp` on the critical path of many models. As plain additions and
// multiplications it gives the same bits at every vector width, like SLEEF's, but can be inlined
// and takes half as long. Its error is below one unit in the last place.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace ensue {

/// Below this magnitude of the argument, the result is a normal double.
inline constexpr double usual_exponent = 700;

/// `on` has `number`, `add`, `multiply`, and `times_bits`, which multiplies a double's bits.
template <class Arithmetic, class Number>
Number usual_exponential(const Arithmetic& on, Number x) {
  const auto scaled = [&](Number a, double factor) { return on.multiply(a, on.number(factor)); };
  // x = k ln 2 + r. Adding the shifter rounds to a whole k, and leaves k + 1023 in the low bits.
  constexpr double shifter = 0x1.8p52 + 1023;
  const Number shifted = on.add(scaled(x, 0x1.71547652b82fep0), on.number(shifter));
  const Number k = on.add(shifted, on.number(-shifter));
  const Number high = on.add(x, scaled(k, -0x1.62e42fee00000p-1));  // exact
  const Number low = scaled(k, -0x1.a39ef35793c76p-33);
  const Number r = on.add(high, low);

  // e^r = 1 + r + r^2 (1/2! + ... + r^11/13!), by Estrin's scheme, whose chain is short.
  std::array<Number, 6> pairs{};
  double factorial = 1;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const double even = factorial * static_cast<double>((2 * i) + 2);
    factorial = even * static_cast<double>((2 * i) + 3);
    pairs[i] = on.add(on.number(1 / even), scaled(r, 1 / factorial));
  }
  const Number r2 = on.multiply(r, r);
  const Number r4 = on.multiply(r2, r2);
  const auto quartet = [&](std::size_t i) {
    return on.add(pairs[i], on.multiply(r2, pairs[i + 1]));
  };
  const Number r6 = on.multiply(r4, r2);
  const Number tail =
      on.add(on.multiply(r6, quartet(2)), on.multiply(on.multiply(r6, r4), quartet(4)));
  // What 1 + high loses in rounding is added back with the small terms.
  const Number head = on.add(on.number(1), high);
  const Number lost = on.add(on.add(on.number(1), scaled(head, -1)), high);
  const Number rest = on.add(on.add(on.multiply(r2, quartet(0)), on.add(low, lost)), tail);
  return on.multiply(on.add(head, rest), on.times_bits(shifted, std::int64_t{1} << 52));
}

}  // namespace ensue
