// Fills in what a stored trace lacks but the model can tell: its facts, and its definitions. So
// `define total = x + y` works on measurements too. Where those have a gap, so does the result.
#pragma once

#include "trace/trace.hpp"

namespace ensue {

/// Adds to `wanted` what it takes to compute the wanted states that the trace does not cover.
/// Returns whether there was anything to add.
bool want_inputs(const Trace& trace, std::vector<bool>& wanted);

/// Computes those states. Throws an Error if a definition has a fault.
void derive_missing(Trace& trace);

}  // namespace ensue
