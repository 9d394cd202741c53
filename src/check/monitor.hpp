// Checks a run while it goes, on either engine.
//
// Measures, and properties of the form `always P` where P speaks only of the present, need no
// history. The monitor keeps some thousands of changes, hands them to the checker, and lets them
// go. Only the states that other properties read are stored for the whole run.
//
// Even so, watching costs many times what the native engine takes to make a change. So in a long
// run machine code keeps these results up instead. What it cannot tell, such as why an invariant
// broke, is watched in a second run.
#pragma once

#include <memory>

#include "check/check.hpp"
#include "engine/simulate.hpp"
#include "trace/audience.hpp"

namespace ensue {

class Monitor {
 public:
  /// The model must outlive it. A part ends once it has `changes_in_part` changes.
  explicit Monitor(const Model& model, std::size_t changes_in_part = 1 << 13);
  ~Monitor();

  /// Makes the run, for itself and for the audience.
  void run(const Plan& plan, const RunOptions& options, Audience& audience);
  /// For a run that is made elsewhere.
  Observer& observer();
  /// Once the run is over. The evidence is asked only for named runs.
  Results results(const Evidence& evidence);

 private:
  class Watch;
  Trace trace_;
  std::unique_ptr<Watch> watch_;
};

}  // namespace ensue
