// The dependency graph as a picture, laid out by Graphviz.
#pragma once

#include <string>

#include "plan/plan.hpp"

namespace ensue::picture {

/// One `svg` element. Throws an Error if the graph has more than `most_parts` nodes and edges,
/// since the time that a layout takes grows steeply.
std::string draw_graph(const Plan& plan, std::size_t most_parts);

}  // namespace ensue::picture
