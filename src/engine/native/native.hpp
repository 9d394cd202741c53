// The native engine. It runs a lockstep model as machine code, and stops that code only where an
// input changes or the observer wants to look.
#pragma once

#include <functional>

#include "engine/native/lower/blueprint.hpp"

namespace ensue::native {

struct Job {
  unsigned threads;
  std::function<void(double)> progress;
  std::function<void(Tick, Values)> report_summaries = {};  ///< If the blueprint has any.
};

/// Runs the steps before `end`, for the observer that the blueprint was made for. Machine code
/// cannot word an error, so this only returns the first step that may have one, or else `end`.
std::int64_t run_native(const World& world, const Clock& clock, const Blueprint& blueprint,
                        std::int64_t end, Observer& observer, const Job& job);

/// About how many nanoseconds one step takes.
double cost_of_step(const Kernel& kernel);

}  // namespace ensue::native
