// Random draws. There is no stream: each draw is a function of the seed, of who draws (the place
// in a rule and the instance) and of when. So no order of evaluation can change a result.
//
// Philox makes a key of the seed and the moment, and SplitMix64's finaliser stirs the drawer's hash
// into it. A million edges thus share one Philox a step, and pay two multiplications each.
#pragma once

#include <array>
#include <cstdint>

#include "base/hash.hpp"

namespace ensue {

/// The word is shifted right and added to itself without carries, and then multiplied.
struct Stir {
  int shift;
  std::uint64_t factor;
};
inline constexpr std::array<Stir, 3> stirs{
    {{30, 0xBF58476D1CE4E5B9U}, {27, 0x94D049BB133111EBU}, {31, 1}}};
/// A uniform draw is the top 52 bits of the result, as a fraction.
inline constexpr int bits_left_out = 12;

/// In [0, 1).
double draw_uniform(std::uint64_t seed, Hash drawer, std::uint64_t moment);
double draw_normal(std::uint64_t seed, Hash drawer, std::uint64_t moment);

}  // namespace ensue
