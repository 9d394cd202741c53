// Properties and measures, which are together called claims here.
#pragma once

#include <vector>

#include "resolve/runs.hpp"

namespace ensue::resolve {

/// For Context::need alone.
void read_claim(Context& context, Declaration& claim);

/// Adds every property and measure to the model. Returns their reads of the model's own states.
std::vector<ExprId> add_claims(Context& context, const Runs& runs);

}  // namespace ensue::resolve
