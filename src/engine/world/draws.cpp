#include "engine/world/draws.hpp"

#include <Random123/philox.h>

#include <utility>

#include "model/functions.hpp"

namespace ensue {
namespace {

std::pair<double, double> two_uniforms(std::uint64_t seed, Hash drawer, std::uint64_t moment) {
  const auto low = [](std::uint64_t word) { return static_cast<std::uint32_t>(word); };
  const auto high = [](std::uint64_t word) { return static_cast<std::uint32_t>(word >> 32); };
  const auto unit = [](std::uint64_t upper, std::uint64_t lower) {
    return static_cast<double>(static_cast<std::int64_t>((upper << 32 | lower) >> 11)) * 0x1p-53;
  };
  const auto bits = r123::Philox4x32()({{low(moment), high(moment), low(drawer), high(drawer)}},
                                       {{low(seed), high(seed)}});
  return {unit(bits[0], bits[1]), unit(bits[2], bits[3])};
}

}  // namespace

double draw_uniform(std::uint64_t seed, Hash drawer, std::uint64_t moment) {
  return two_uniforms(seed, drawer, moment).first;
}

double draw_normal(std::uint64_t seed, Hash drawer, std::uint64_t moment) {
  const auto [first, second] = two_uniforms(seed, drawer, moment);
  return standard_normal(first, second);
}

}  // namespace ensue
