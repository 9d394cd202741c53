#include "engine/world/draws.hpp"

#include <Random123/philox.h>

#include "model/functions.hpp"

namespace ensue {
namespace {

std::array<std::uint64_t, 2> keys_of(std::uint64_t seed, std::uint64_t moment) {
  const auto low = [](std::uint64_t word) { return static_cast<std::uint32_t>(word); };
  const auto high = [](std::uint64_t word) { return static_cast<std::uint32_t>(word >> 32); };
  const auto bits =
      r123::Philox4x32()({{low(moment), high(moment), 0, 0}}, {{low(seed), high(seed)}});
  return {std::uint64_t{bits[0]} << 32 | bits[1], std::uint64_t{bits[2]} << 32 | bits[3]};
}

double stirred(std::uint64_t key, Hash drawer) {
  std::uint64_t word = key ^ drawer;
  for (const Stir stir : stirs) word = (word ^ (word >> stir.shift)) * stir.factor;
  return static_cast<double>(static_cast<std::int64_t>(word >> bits_left_out)) * 0x1p-52;
}

}  // namespace

double draw_uniform(std::uint64_t seed, Hash drawer, std::uint64_t moment) {
  return stirred(keys_of(seed, moment)[0], drawer);
}

double draw_normal(std::uint64_t seed, Hash drawer, std::uint64_t moment) {
  const auto [first, second] = keys_of(seed, moment);
  return standard_normal(stirred(first, drawer), stirred(second, drawer));
}

}  // namespace ensue
