// What the two ways to record have in common.
#pragma once

#include <optional>

#include "trace/recorder.hpp"

namespace ensue {

class Recorder::Method : public Observer {
 public:
  Method(Sampling sampling, std::vector<Sink*> sinks)
      : run_{.sampling = sampling}, sinks_(std::move(sinks)) {}

  /// Before each run.
  void prepare(Take take) {
    run_.model = &take.selection.model();
    run_.name = take.name;
    take_.emplace(std::move(take));
  }
  /// After the last run.
  virtual void close() = 0;

  bool follows(StateId state) const final { return take_->selection.follows(state); }
  Tick next_wanted(Tick now) const final {
    return run_.sampling.takes_all() ? now : run_.sampling.next_step(run_.clock, now);
  }

 protected:
  std::optional<Take> take_;
  RecordedRun run_;
  std::vector<Sink*> sinks_;
};

std::unique_ptr<Recorder::Method> make_spooling_method(Sampling sampling, std::vector<Sink*> sinks);

}  // namespace ensue
