// Runs a model on whichever engine suits it. Both give the same bits and the same errors.
#pragma once

#include <cstdint>
#include <functional>

#include "plan/plan.hpp"
#include "trace/observer.hpp"

namespace ensue {

enum class Engine : std::uint8_t { automatic, events, native };

/// Measures and invariants. If the run is made in machine code, and that can keep them all up, it
/// does so at next to no cost.
struct Summaries {
  std::vector<ExprId> expressions;
  /// Called now and then, and at the end, with what they come to before `until`. A failure means
  /// that only the checker can tell.
  std::function<void(Tick until, Values values)> report;
};

struct RunOptions {
  std::uint64_t seed = 0;
  Engine engine = Engine::automatic;
  unsigned threads = 0;  ///< At most this many; 0 for all cores.
  /// Called every few milliseconds with the share of the run that is done. It may throw to stop.
  std::function<void(double)> progress = {};
  const Summaries* summaries = nullptr;
};

/// Returns the engine that ran it. Throws an Error for an error in the model, or if the native
/// engine is asked for and cannot run it. What came before a model's error has been reported.
Engine simulate(const Plan& plan, const RunOptions& options, Observer& observer);

/// Whether the native engine takes the model.
bool runs_natively(const Plan& plan);

}  // namespace ensue
