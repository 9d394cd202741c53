// What is allowed, but is more often a slip than not.
#pragma once

#include <span>

#include "resolve/draft.hpp"

namespace ensue::resolve {

/// Each guess reads every name, so a model that is full of warnings gets only the first few.
inline constexpr std::size_t warnings_with_guesses = 100;

inline void warn(Model& model, Span span, std::string message, std::string suggestion) {
  model.warnings.push_back(
      {span, std::move(message), std::move(suggestion), {}, Severity::warning});
}

/// Warns of each variable that is used once, unless it is exempt or starts with `_`. If nothing
/// could bind it either, that is an Error.
void check_variables(Draft& draft, std::span<const VariableId> exempt = {});

}  // namespace ensue::resolve
