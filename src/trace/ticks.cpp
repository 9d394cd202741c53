#include "trace/ticks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/diagnostic.hpp"

namespace ensue {

Tick tick_at(const Clock& clock, Time time) {
  __extension__ using Wide = __int128;
  const Wide scaled = static_cast<Wide>(time.numerator()) * clock.ticks_per_unit;
  const Wide tick = (scaled / time.denominator()) - (scaled % time.denominator() < 0 ? 1 : 0);
  return static_cast<Tick>(std::clamp<Wide>(tick, clock.start - 1, clock.end));
}

Tick tick_within(const Clock& clock, Time time) {
  const Tick tick = tick_at(clock, time);
  if (clock.start <= tick && tick < clock.end) return tick;
  throw Error({},
              fmt::format("time {} is outside the run, which goes from {} to just before {}",
                          time.text(), clock.text(clock.start), clock.text(clock.end)),
              tick < clock.start ? "" : "`--end` makes the run longer");
}

}  // namespace ensue
