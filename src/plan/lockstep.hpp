// Whether a model runs in lockstep: all that changes has finite sorts, and changes in whole steps.
#pragma once

#include <optional>
#include <string>

#include "plan/plan.hpp"

namespace ensue {

/// Why the native engine cannot run a model. The event engine can.
struct Obstacle {
  Span span;
  std::string reason;
  const Clause* clause = nullptr;
};

std::optional<Obstacle> lockstep_obstacle(const Plan& plan);

}  // namespace ensue
