#include "engine/simulate.hpp"

#include "engine/events/events.hpp"

namespace ensue {

Engine simulate(const Plan& plan, const RunOptions& options, Observer& observer) {
  if (options.engine == Engine::native) throw Error({}, "the native engine cannot run this model");
  World world(plan, options.seed);
  const Timetable timetable = prepare(world);
  const Clock& clock = timetable.clock;
  observer.begin(clock);
  run_events(world, timetable, {clock.start, clock.end}, &observer, options.progress);
  observer.finish();
  return Engine::events;
}

bool runs_natively(const Plan& /*plan*/) { return false; }

}  // namespace ensue
