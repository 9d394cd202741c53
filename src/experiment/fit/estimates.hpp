// How well the data pin down each parameter, at the best point that a fit has found.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiment/fit/descent.hpp"

namespace ensue::experiment {

struct Estimate {
  enum class Bound : std::uint8_t { neither, lower, upper };

  std::string name;
  Value value;
  Bound bound = Bound::neither;
  /// For independent noise of one size. There is none on a bound, or where the model jumps.
  std::optional<double> standard_error = {};
  /// False if, near this value, the data cannot tell a change in it from none or from one in
  /// others.
  bool is_determined = true;
};

std::vector<Estimate> estimates_at(Misfit& misfit, const Candidate& best);

}  // namespace ensue::experiment
