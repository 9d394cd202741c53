// The dependency graph in Graphviz's language.
#pragma once

#include <string>

#include "plan/plan.hpp"

namespace ensue {

struct Dot {
  std::string text;
  std::size_t parts = 0;  ///< Nodes and edges.
};

Dot dot_of(const Plan& plan);

}  // namespace ensue
