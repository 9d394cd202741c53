// From the options of a sweep to its runs and columns. Whatever would spoil every run, or is wrong
// with an option, is refused here, before the first run and before any file is touched.
#pragma once

#include <string>
#include <vector>

#include "experiment/sweep/design.hpp"

namespace ensue::experiment {

struct SweepOptions {
  std::string path;
  Overrides overrides = {};
  RunOptions run = {};
  std::vector<std::string> varied = {};  ///< As typed after `--vary`.
  std::string table = {};
  std::uint64_t seeds = 1;
  std::vector<std::string> recorded = {};
};

struct Sweep {
  Study study;
  Design design;
  Hash fingerprint;              ///< Of everything that the rows depend on.
  std::vector<bool> is_refuted;  ///< By property.
  Diagnostics warnings;

  /// The command that makes this run alone.
  std::string command_for(std::uint64_t run) const;
};

Sweep prepare_sweep(Sources& sources, const SweepOptions& options);

}  // namespace ensue::experiment
