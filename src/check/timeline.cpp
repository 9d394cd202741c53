#include "check/timeline.hpp"

#include <cmath>

#include "trace/gallop.hpp"

namespace ensue::checking {

std::int64_t Grid::index_from(Position position, std::int64_t hint) const {
  if (listed != nullptr || (hint < size && (*this)[hint] >= position)) {
    return gallop<std::int64_t>(0, size, hint, [&](auto i) { return (*this)[i] >= position; });
  }
  return position <= first ? 0 : std::min(size, ((position - first - 1) / stride) + 1);
}

Grid Grid::within(Period period) const {
  const std::int64_t from = index_from(period.from);
  const std::int64_t to = std::max(from, index_from(period.to, size));
  return {first + (from * stride), stride, to - from, listed != nullptr ? listed + from : nullptr};
}

Grid View::steps() const {
  if (trace->steps.empty()) return {period.from, trace->clock.step * scale, trace->clock.steps()};
  return {0, scale, std::ssize(trace->steps), trace->steps.data()};
}

Timeline::Timeline(const Model& model, const Evidence& evidence, const Cuts* cuts,
                   Tick ticks_per_unit)
    : model_(model),
      evidence_(evidence),
      cuts_(cuts),
      ticks_per_unit_(ticks_per_unit),
      views_(model.runs.size() + 1) {
  if (cuts == nullptr || cuts->ticks.empty()) return;
  intervals_ = {0, scale_of(cuts->ticks_per_unit), std::ssize(cuts->ticks) - 1, cuts->ticks.data()};
  for (const Tick end : {cuts->ticks.front(), cuts->ticks.back()}) {
    position({end, cuts->ticks_per_unit});  // It must not be too large.
  }
}

Position Timeline::scale_of(Tick their_ticks_per_unit) const {
  return position({1, their_ticks_per_unit});
}

const View& Timeline::open(std::uint32_t run) {
  const Trace& trace = evidence_.trace(run);
  const Clock& clock = trace.clock;
  const Position scale = scale_of(clock.ticks_per_unit);
  const Period period{position({clock.start, clock.ticks_per_unit}),
                      position({clock.end, clock.ticks_per_unit})};
  return views_[run == none ? 0 : run + 1] = {&trace, scale, period};
}

std::optional<std::uint32_t> Timeline::run_named(Value name) const {
  const auto run = std::ranges::find(model_.runs, name, &NamedRun::name);
  if (run == model_.runs.end()) return std::nullopt;
  return static_cast<std::uint32_t>(run - model_.runs.begin());
}

Period Timeline::span_of_intervals() const {
  if (intervals_.listed == nullptr) return {0, 0};
  return {intervals_[0], intervals_[intervals_.size]};
}

Position Timeline::position(Time time) const {
  Clock clock{.ticks_per_unit = ticks_per_unit_};
  clock.admit(time);
  if (clock.ticks_per_unit != ticks_per_unit_) throw NeedsFinerTicks{clock.ticks_per_unit};
  return 2 * clock.ticks(time);
}

Position Timeline::position_near(Value number) const {
  constexpr Tick farthest = largest_tick + 1;
  Tick tick = 0;
  if (number.is(Kind::integer) &&
      !__builtin_mul_overflow(number.as_integer(), ticks_per_unit_, &tick)) {
    return 2 * std::clamp(tick, -farthest, farthest);
  }
  const double x = number.as_real();
  const double scaled = x * static_cast<double>(ticks_per_unit_);
  if (!(std::abs(scaled) < static_cast<double>(largest_tick))) return (x < 0 ? -2 : 2) * farthest;
  tick = static_cast<Tick>(scaled < 0 ? scaled - 0.5 : scaled + 0.5);
  const double nearest = static_cast<double>(tick) / static_cast<double>(ticks_per_unit_);
  if (nearest == x) return 2 * tick;
  return nearest < x ? (2 * tick) + 1 : (2 * tick) - 1;
}

}  // namespace ensue::checking
