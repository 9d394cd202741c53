// What a JSON trace records of the run that made it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace/sink.hpp"

namespace ensue {

/// Where a run came from.
struct Provenance {
  std::string path;
  Hash hash;
  std::uint64_t seed;
  Overrides overrides;
  std::vector<std::string> recorded;
  Sampling sampling;
};

/// What a JSON trace records of its run; nothing if it names no model. Throws an Error if that is
/// malformed.
std::optional<Provenance> read_provenance(const Sources& sources, const std::string& path);

}  // namespace ensue
