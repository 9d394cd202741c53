// What is worked out once about a model, before any engine runs it.
#pragma once

#include <optional>
#include <vector>

#include "plan/graph.hpp"

namespace ensue {

struct Plan {
  /// Throws an Error for a cycle of definitions, a variable that nothing binds, or a setting that
  /// reads what is not fixed.
  explicit Plan(const Model& planned);

  const Model& model;
  Graph graph;
  /// Definitions and settings, each after what it reads at the same instant.
  std::vector<Graph::VertexId> order;
  /// By vertex of the graph: whether it is the same throughout the run.
  std::vector<bool> constant;
  /// By state: whether it is a fixed fact, which is a constant state that something sets.
  std::vector<bool> fixed;
  /// By variable; see `find_carried_variables`.
  std::vector<bool> carried;
};

}  // namespace ensue
