// Turns the kernel of one run into that of many, with a position of one loop for each run.
#pragma once

#include <span>

#include "engine/native/kernel/kernel.hpp"

namespace ensue::native {

/// Whether all that changes lies in the root, so that the runs can have the vectors to themselves.
bool can_spread(const Kernel& kernel);

/// The `varied` arrays, and the outputs that depend on them, get a place for each run. The rest,
/// such as the clock and the stimuli, is still computed once for all. A fault no longer stops the
/// kernel: a further output says whether a run has had one.
Kernel spread(Kernel kernel, std::span<const ArrayId> varied, std::size_t runs);

}  // namespace ensue::native
