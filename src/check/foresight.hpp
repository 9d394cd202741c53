// Works out measures and invariants in machine code, in a run of their own.
//
// Watching a run costs tens of nanoseconds for each change, which is many times what the native
// engine takes to make it. So a long run is better made twice.
#pragma once

#include <map>

#include "engine/simulate.hpp"

namespace ensue::checking {

struct Foresight {
  /// By invariant: it holds at least until here.
  std::map<ExprId, Tick> holds_until;
  /// Unknown for one that never occurs. One with a fault or a gap is left out.
  std::map<ExprId, Value> measures;
  bool has_reached_end = false;  ///< If so, the run has no error.
};

/// The expressions are measures, and `always` of the present within any `forall` and `&`. Gives
/// nothing if the native engine cannot do it, or would take more nanoseconds than `budget`.
Foresight foresee(const Model& model, const std::vector<ExprId>& expressions,
                  const RunOptions& options, double budget);

}  // namespace ensue::checking
