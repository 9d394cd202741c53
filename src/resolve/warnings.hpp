// What is allowed, but is more often a slip than not.
#pragma once

#include <span>

#include "resolve/draft.hpp"

namespace ensue::resolve {

/// Warns of each variable that is used once, unless it is exempt or starts with `_`. If nothing
/// could bind it either, that is an Error.
void check_variables(Draft& draft, std::span<const VariableId> exempt = {});

/// Warns of states and `term` patterns that are read, but that nothing can produce.
void warn_of_unproduced(Model& model, std::span<const ExprId> reads, FileId outermost);

}  // namespace ensue::resolve
