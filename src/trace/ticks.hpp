// Times that a user names, on the time line of a run.
#pragma once

#include "model/time.hpp"

namespace ensue {

/// The tick at or before a time, which stands for it, as nothing changes between ticks. For any
/// time outside the run, it is the nearest tick outside.
Tick tick_at(const Clock& clock, Time time);

/// The same, but it throws an Error for a time outside the run.
Tick tick_within(const Clock& clock, Time time);

}  // namespace ensue
