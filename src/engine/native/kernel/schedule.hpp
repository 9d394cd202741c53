// Turns a kernel's graph into passes, and lays out its memory.
#pragma once

#include "engine/native/kernel/kernel.hpp"

namespace ensue::native {

/// Only a total over a loop, or a look at another position, needs a pass to end before the next
/// begins. Everything else is put off for as long as possible, so that it is fused into the last
/// pass. What neither the fault flag nor an output depends on is dropped; its lines get no array.
/// Throws an Obstacle if it needs too much memory.
void schedule(Kernel& kernel);

}  // namespace ensue::native
