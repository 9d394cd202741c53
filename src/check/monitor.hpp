// Checks a run while it goes, on either engine.
//
// Measures, and properties of the form `always P` where P speaks only of the present, need no
// history. The monitor keeps some thousands of changes, hands them to the checker, and lets them
// go. Only the states that other properties read are stored for the whole run.
#pragma once

#include <memory>

#include "check/check.hpp"
#include "engine/simulate.hpp"

namespace ensue {

class Monitor {
 public:
  /// The model must outlive it. A part ends once it has `changes_in_part` changes.
  explicit Monitor(const Model& model, std::size_t changes_in_part = 1 << 13);
  ~Monitor();

  /// For one run of the model.
  Observer& observer();
  /// The options to make that run with. If watching the rest of it would take longer, the monitor
  /// then runs ahead in machine code, and watches only what it must still explain.
  RunOptions looking_ahead(const RunOptions& options);
  /// Whether the rest of the run is known to hold no error, and nothing of interest.
  bool has_seen_enough() const;
  /// Once that run is over, or it has seen enough. The evidence is asked only for named runs.
  Results results(const Evidence& evidence);

 private:
  class Watch;
  Trace trace_;
  std::unique_ptr<Watch> watch_;
};

}  // namespace ensue
