// The event engine. It runs every model, going from one change to the next, and looks only at the
// instances that a change concerns.
#pragma once

#include <functional>

#include "engine/world/timetable.hpp"
#include "trace/observer.hpp"

namespace ensue {

/// The part of a run to simulate.
struct Passage {
  Tick from;  ///< The start of a step.
  Tick to;
};

/// Throws an Error for an error in the model. To begin later than the run does, set the world's
/// memories, and add inputs for the states over as long as the longest rule takes.
void run_events(World& world, const Timetable& timetable, Passage passage, Observer* observer,
                const std::function<void(double)>& progress);

}  // namespace ensue
