// Measurements to fit a model to: a table with a column of times and a column for each atom that
// was observed. Times may be irregular, repeated and in any order, and cells may be empty.
#pragma once

#include <string>
#include <vector>

#include "model/model.hpp"

namespace ensue::experiment {

struct Observations {
  struct Cell {
    std::size_t sample;  ///< The place of its time, times the number of atoms, plus its atom's.
    double value;
  };

  std::vector<std::string> atoms;
  std::vector<Time> times;  ///< Rising, each once.
  std::vector<Cell> cells;
  Diagnostics warnings;
};

/// Throws an Error for a table without a single observation of the model, or with one from before
/// its start. For `has_curves`, see `names_atom`.
Observations read_observations(Sources& sources, const std::string& path, const Model& model,
                               bool has_curves);

}  // namespace ensue::experiment
