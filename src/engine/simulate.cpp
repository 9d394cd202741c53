#include "engine/simulate.hpp"

#include <fmt/core.h>

#include "engine/choice.hpp"
#include "engine/events/events.hpp"
#include "engine/native/replay.hpp"
#include "plan/lockstep.hpp"

namespace ensue {
namespace {

// Lets one engine take over from another, by not wanting again what the observer has been told.
class Relay final : public Observer {
 public:
  explicit Relay(Observer& observer) : observer_(observer) {}

  void begin(const Clock& clock) override { observer_.begin(clock); }
  bool follows(StateId state) const override { return observer_.follows(state); }
  ColumnId column(StateId state, Values arguments) override {
    return observer_.column(state, arguments);
  }
  Tick next_wanted(Tick now) const override { return observer_.next_wanted(std::max(now, told_)); }
  void set(ColumnId column, Value value) override { observer_.set(column, value); }
  void forget(ColumnId column) override { observer_.forget(column); }
  void clear() override { observer_.clear(); }
  void hold(Tick from, Tick to) override {
    observer_.hold(std::max(from, told_), to);
    told_ = to;
  }
  void finish() override { observer_.finish(); }

 private:
  Observer& observer_;
  Tick told_ = INT64_MIN;
};

Diagnostic refusal(const Obstacle& obstacle) {
  const Span span = obstacle.span.file != no_file || obstacle.clause == nullptr
                        ? obstacle.span
                        : obstacle.clause->span;
  return {span,
          fmt::format("the native engine cannot run {}: {}",
                      obstacle.clause == nullptr ? "this model"
                                                 : fmt::format("`{}`", obstacle.clause->name),
                      obstacle.reason),
          "leave out `--engine native`: the event engine runs every model"};
}

class Run {
 public:
  Run(const Plan& plan, const RunOptions& options, Observer& observer)
      : plan_(plan),
        options_(options),
        summaries_(options.summaries != nullptr ? *options.summaries : Summaries()),
        relay_(observer),
        world_(plan, options.seed),
        timetable_(prepare_with_lists(world_)),
        obstacle_(lockstep_obstacle(plan)) {}

  Engine run() {
    const bool is_asked = options_.engine == Engine::native;
    const bool is_free = options_.engine == Engine::automatic;
    if (is_asked || (is_free && is_large_and_restless(plan_))) lower();
    if (is_asked && obstacle_) throw Error(refusal(*obstacle_));
    relay_.begin(timetable_.clock);
    const Engine engine =
        !blueprint_ && finishes_on_events(is_free) ? Engine::events : run_natively();
    relay_.finish();
    return engine;
  }

 private:
  struct Overtaken {};

  void lower() {
    if (obstacle_ || blueprint_) return;
    try {
      blueprint_ = native::lower_model(world_, timetable_, &relay_, summaries_.expressions);
    } catch (const Obstacle& obstacle) {
      if (!std::exchange(summaries_.expressions, {}).empty()) return lower();
      obstacle_ = obstacle;
    }
  }

  bool finishes_on_events(bool may_switch) {
    std::size_t reports = 0;
    const auto progress = [&](double share) {
      if (options_.progress) options_.progress(share);
      const double left = time_left_on_events(++reports, share);
      if (!may_switch || obstacle_ || left < least_native_time(plan_)) return;
      lower();
      if (blueprint_ && left > native_time(blueprint_->kernel)) throw Overtaken();
    };
    give_rows(world_, timetable_);
    try {
      run_events(world_, timetable_, {timetable_.clock.start, timetable_.clock.end}, &relay_,
                 progress);
    } catch (const Overtaken&) {
      return false;
    }
    return true;
  }

  Engine run_natively() {
    const Clock& clock = timetable_.clock;
    const native::Job job{options_.threads, options_.progress, summaries_.report};
    const std::int64_t stop =
        native::run_native(world_, clock, *blueprint_, clock.steps(), relay_, job);
    if (stop == clock.steps()) return Engine::native;
    blueprint_.reset();
    World world(plan_, options_.seed);
    Timetable timetable = prepare(world);
    const Tick from = native::rewind(world, timetable, stop, job);
    // This nearly always throws. But some checks in machine code err on the safe side.
    run_events(world, timetable, {from, clock.end}, &relay_, options_.progress);
    return Engine::events;
  }

  const Plan& plan_;
  const RunOptions& options_;
  Summaries summaries_;
  Relay relay_;
  World world_;
  Timetable timetable_;
  std::optional<Obstacle> obstacle_;
  std::optional<native::Blueprint> blueprint_;
};

}  // namespace

Engine simulate(const Plan& plan, const RunOptions& options, Observer& observer) {
  return Run(plan, options, observer).run();
}

bool runs_natively(const Plan& plan) {
  if (lockstep_obstacle(plan)) return false;
  try {
    World world(plan, 0);
    native::lower_model(world, prepare_with_lists(world), nullptr);
  } catch (const Obstacle&) {
    return false;
  } catch (const Error&) {
    return true;  // It fails before the first step, on either engine.
  }
  return true;
}

}  // namespace ensue
