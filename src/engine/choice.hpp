// Which engine is the faster for a run. Both give the same bits, so a wrong guess costs only time.
//
// The event engine's cost follows what changes, which only running can tell. So most runs begin on
// it, and begin again natively once it is clear that machine code would finish sooner.
#pragma once

#include "engine/native/kernel/kernel.hpp"
#include "plan/plan.hpp"

namespace ensue {

/// Whether so many numbers change, or so many instances draw, that even one step on the event
/// engine would be a waste.
bool is_large_and_restless(const Plan& plan);

/// In nanoseconds, as are the others.
inline constexpr double starting_llvm = 15e6;
double time_left_on_events(std::size_t progress_reports, double share_done);
double least_native_time(const Plan& plan);
double compiling_time(const native::Kernel& kernel);
double native_time(const native::Kernel& kernel);

}  // namespace ensue
