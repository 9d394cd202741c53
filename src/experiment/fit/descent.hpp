// Local searches for a least cost, by NLopt. Each returns the best point that it met.
#pragma once

#include "experiment/fit/misfit.hpp"

namespace ensue::experiment {

struct Candidate {
  Vector point;
  double cost;
};

/// Follows the gradient (SLSQP). It is quick where the model is smooth in its parameters.
Candidate descend(Misfit& misfit, Candidate from);

/// Only compares costs (Subplex), so it gets past thresholds, times and whole numbers.
Candidate grope(Misfit& misfit, Candidate from);

}  // namespace ensue::experiment
