// The model of one run, which can stand for any other run that differs from it only in numbers.
#pragma once

#include "experiment/study.hpp"

namespace ensue::experiment {

struct Specimen {
  struct Free {
    std::size_t place;      ///< In Study::varied.
    std::size_t parameter;  ///< In Model::parameters.
  };

  /// Loads the model. The values at `places` must not shape it. Throws an Error if it is refused.
  Specimen(const Study& study, Values run, std::span<const std::size_t> places);

  /// Gives the model the values of another run. False if only loading can tell what they mean.
  bool take(Values run);

  Sources sources;
  Model model;
  std::vector<Free> free;
  std::vector<Value> values;  ///< Of the free parameters.
};

/// A place in Model::parameters, or their number.
std::size_t parameter_named(const Model& model, const std::string& name);

}  // namespace ensue::experiment
