// Rules and settings: a condition, and the effects that follow from it.
#pragma once

#include "resolve/context.hpp"

namespace ensue::resolve {

/// Adds every rule, `fact`, `initially` and `input` to the model, whose time line is known.
void add_clauses(Context& context);

}  // namespace ensue::resolve
