// The dependency graph in Graphviz's language.
#pragma once

#include <string>

#include "plan/plan.hpp"

namespace ensue {

std::string dot_text(const Plan& plan);

}  // namespace ensue
