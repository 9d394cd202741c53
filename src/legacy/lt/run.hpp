// Runs an .lt file on the engines that run every model.
#pragma once

#include "engine/simulate.hpp"
#include "legacy/lt/load.hpp"
#include "legacy/tr/trace_file.hpp"

namespace ensue::legacy {

/// One trace for each run. The traces refer to the terms of their models in `file`.
TraceFile run_all(const Leadsto& file, const RunOptions& options);

}  // namespace ensue::legacy
