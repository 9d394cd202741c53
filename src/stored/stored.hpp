// Reads a stored trace, whatever its format, for the properties of a model.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace/trace.hpp"

namespace ensue {

struct StoredTrace {
  std::optional<Value> name;  ///< In a file with several traces.
  Trace trace;
};

/// Reads a .csv, .json or .tr file, and gives at least one trace. Only the `wanted` states are
/// read. One that the file lacks is an Error, unless a definition or a fact gives it: then the
/// trace does not cover it.
std::vector<StoredTrace> read_traces(Sources& sources, const std::string& path, const Model& model,
                                     const std::vector<bool>& wanted, Span named_at = {});

}  // namespace ensue
