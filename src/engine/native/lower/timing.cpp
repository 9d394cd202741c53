#include "engine/native/lower/timing.hpp"

namespace ensue::native {

// What lies past the end of the run never arrives, however far past it is.
StepTiming::StepTiming(const Timing& timing, const Clock& clock) {
  const auto steps = [&](Time time) {
    return std::min(clock.ticks(time) / clock.step, clock.steps() + 1);
  };
  e_ = steps(timing.e);
  g_ = steps(timing.g);
  h_ = steps(timing.h);
}

// Whether the outcome of g - 1 steps ago counts: its stretch came to last g, and if h is shorter
// than g, went on for the difference.
NodeId StepTiming::is_due(Algebra& algebra, NodeId holds, NodeId is_new) const {
  if (g_ <= 1) return holds;
  const ScopeId scope = Algebra::inner(algebra[holds].scope, algebra[is_new].scope);
  const NodeId age = algebra.recurrence(scope, Rep::integer, 0, [&](NodeId before) {
    const NodeId one = algebra.integer(1);
    const NodeId older =
        algebra.select(holds, algebra.make(Code::add, before, one), algebra.integer(0));
    return algebra.select(is_new, one, older);
  });
  const auto has_lasted = [&](std::int64_t steps) {
    return algebra.at_most(algebra.integer(steps), age);
  };
  const NodeId is_ripe = algebra.recurrence(scope, Rep::flag, 0, [&](NodeId before) {
    return algebra.both(algebra.delayed(holds, g_ - 1),
                        algebra.select(algebra.delayed(is_new, g_ - 1), has_lasted(g_), before));
  });
  return h_ >= g_ ? is_ripe
                  : algebra.both(is_ripe, algebra.delayed(has_lasted(g_ - h_ + 1), h_ - 1));
}

std::vector<Outcome> StepTiming::follow(Algebra& algebra, NodeId holds,
                                        std::span<const NodeId> carried, Outcome outcome) const {
  if (is_pure_delay()) {
    return {
        {algebra.both(holds, outcome.applies), outcome.value, algebra.both(holds, outcome.fault)}};
  }
  NodeId goes_on = algebra.delayed(holds, 1);
  for (const NodeId value : carried) {
    goes_on = algebra.both(goes_on, algebra.equal(value, algebra.delayed(value, 1)));
  }
  const NodeId is_new = algebra.unless(holds, goes_on);
  const std::size_t lag = std::max<std::int64_t>(g_ - 1, 0);
  const auto lagged = [&](NodeId node, std::size_t steps) {
    return algebra.word_of(node) ? node : algebra.delayed(node, steps);
  };
  const NodeId due = is_due(algebra, holds, is_new);
  const Outcome followed{algebra.both(due, lagged(outcome.applies, lag)),
                         lagged(outcome.value, lag), algebra.both(due, lagged(outcome.fault, lag))};
  if (h_ <= g_) return {followed};

  // The last outcome of a stretch is held. If two such overlap, they agreed or the run has stopped.
  const NodeId has_ended = algebra.unless(algebra.delayed(followed.applies, 1),
                                          algebra.delayed(algebra.both(holds, goes_on), lag));
  const ScopeId scope = Algebra::inner(algebra[has_ended].scope, algebra[followed.value].scope);
  const NodeId left = algebra.recurrence(scope, Rep::integer, 0, [&](NodeId before) {
    return algebra.select(has_ended, algebra.integer(h_ - g_),
                          algebra.make(Code::subtract, before, algebra.integer(1)));
  });
  NodeId last = followed.value;
  if (!algebra.word_of(last)) {
    last = algebra.recurrence(scope, algebra[last].rep, 0, [&](NodeId before) {
      return algebra.select(has_ended, algebra.delayed(followed.value, 1), before);
    });
  }
  return {followed, {algebra.less(algebra.integer(0), left), last, no}};
}

}  // namespace ensue::native
