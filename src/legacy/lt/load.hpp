// The front end for the original LEADSTO's .lt files: from their text to checked models.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "legacy/lt/specification.hpp"
#include "legacy/scope/constants.hpp"
#include "model/model.hpp"

namespace ensue::legacy {

struct Run {
  std::optional<Term> name;  ///< Only with a `model(...)` entry.
  /// Constants are put in as values, so Model::parameters only records them: to change one, load
  /// the file again.
  Model model;
};

struct Leadsto {
  std::string name;  ///< Of the file, without its folder.
  Specification specification;
  /// One, or one for each combination of the `model(...)` entry's parameters. Never none.
  std::vector<Run> runs;
  Constants constants;   ///< As they are in the first run.
  Diagnostics warnings;  ///< Of all runs, each once.
};

/// An override replaces a constant, or keeps only those runs in which a parameter of the `model`
/// entry has that value. Throws an Error with every diagnostic that was found.
Leadsto load_lt(Sources& sources, const std::string& path, const Overrides& overrides = {});

}  // namespace ensue::legacy
