// How many threads an experiment uses unless it is told.
#pragma once

#include <sched.h>

namespace ensue::experiment {

/// A scheduler may allow fewer than the machine has.
inline unsigned cores_allowed() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace ensue::experiment
