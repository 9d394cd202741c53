// A slow and obvious way to run a model, to which the engines are held.
//
// At every instant it works out every atom afresh from the firing rule, and tries every instance of
// every rule. With the engines it shares only the arithmetic, the keys of draws, and the plan's
// word on which states are constant. The arguments of states must have finite sorts.
#pragma once

#include "support/outcome.hpp"

namespace ensue::testing {

/// The error of a run that stops is "conflict", "failure", or both words if both happen at once.
Outcome run_reference(const Plan& plan, std::uint64_t seed);

}  // namespace ensue::testing
