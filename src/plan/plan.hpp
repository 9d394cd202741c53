// What is worked out once about a model, before any engine runs it.
#pragma once

#include <vector>

#include "model/model.hpp"

namespace ensue {

struct Plan {
  /// Throws an Error for a cycle of definitions, a variable that nothing binds, or a setting that
  /// reads what is not fixed.
  explicit Plan(const Model& planned);

  const Model& model;
  /// By state: whether it is a fixed fact, the same throughout the run.
  std::vector<bool> fixed;
};

}  // namespace ensue
