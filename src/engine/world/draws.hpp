// Random draws. There is no stream: each draw is a function of the seed, of who draws (the place
// in a rule and the instance) and of when. So no order of evaluation can change a result.
#pragma once

#include <cstdint>

#include "base/hash.hpp"

namespace ensue {

/// In [0, 1).
double draw_uniform(std::uint64_t seed, Hash drawer, std::uint64_t moment);
double draw_normal(std::uint64_t seed, Hash drawer, std::uint64_t moment);

}  // namespace ensue
