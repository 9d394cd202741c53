// Least squares: the parameter values, within their bounds, that bring a model's run nearest to
// observations. It surveys the bounds, descends from the best places, and refines the best result.
// Nothing in it depends on the number of threads.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "experiment/fit/estimates.hpp"

namespace ensue::experiment {

struct FitOptions {
  std::string path;
  Overrides overrides = {};  ///< That of a free parameter is where its search starts.
  RunOptions run = {};       ///< With at least one thread.
  std::string data = {};
  std::vector<std::string> free = {};
};

struct Fit {
  std::vector<Estimate> estimates;
  double error;        ///< The root of the mean square.
  double first_error;  ///< The same before fitting; infinite if that run failed.
  std::size_t observations;
  std::size_t runs;
  Overrides overrides;  ///< All that it takes to repeat the best run.
};

/// Warnings are handed over before the search starts.
Fit fit_model(Sources& sources, const FitOptions& options,
              const std::function<void(const Diagnostics&)>& warn);

}  // namespace ensue::experiment
