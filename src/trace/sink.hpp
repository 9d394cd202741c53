// What a recorder makes of a run: a table whose columns are known before its first row.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "trace/observer.hpp"

namespace ensue {

/// Which times of a run are recorded.
struct Sampling {
  /// Every so many steps. 0 is every step, and every change between steps too.
  std::int64_t every = 0;
  bool only_last = false;

  bool takes_all() const { return every == 0 && !only_last; }

  /// The start of the first recorded step at or after `now`; `never` if there is none.
  Tick next_step(const Clock& clock, Tick now) const {
    const std::int64_t last = clock.steps() - 1;
    std::int64_t step = clock.step_at(now + clock.step - 1);
    if (only_last) step = std::max(step, last);
    if (every > 1) step += (every - (step % every)) % every;
    return step > last ? never : clock.start_of(step);
  }
};

struct Heading {
  std::string name;   ///< Without spaces and without its value: `price(home)`.
  std::string form;   ///< With `_` for the value, if it has one: `price(home,_)`.
  std::string state;  ///< The columns of a state have this in common.
  Type type;
  Value fallback;
};

struct RecordedRun {
  const Model* model;
  std::string name;  ///< Empty unless the file holds several runs.
  Clock clock;
  Sampling sampling;
};

/// The values over [from, to), where `from` is a recorded time. They are canonical, except that a
/// curve keeps an old model's difference between 1 and 1.0.
struct Row {
  Tick from;
  Tick to;
  Values values;
  /// Where they differ from the row before, or in a run's first row from the fallbacks. Their order
  /// depends on the engine.
  std::span<const ColumnId> changed;
};

class Sink {
 public:
  virtual ~Sink() = default;

  /// The headings outlive the last call.
  virtual void begin(std::span<const Heading> headings, bool has_named_runs) = 0;
  /// Asked after `begin`. A column that no sink wants may stay at its fallback.
  virtual bool wants(ColumnId /*column*/) const { return true; }
  virtual void begin_run(const RecordedRun& run) = 0;
  virtual void add(const Row& row) = 0;
  virtual void end_run() {}
  virtual void finish() = 0;
};

}  // namespace ensue
