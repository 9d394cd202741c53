// Rules and settings: a condition, and the effects that follow from it.
#pragma once

#include "resolve/context.hpp"

namespace ensue::resolve {

/// Adds every rule, `fact`, `initially`, `input` and `load` to the model, whose time line is known.
void add_clauses(Context& context);

/// Whether it has no rules, and no settings but facts.
bool is_static(const Model& model);

}  // namespace ensue::resolve
