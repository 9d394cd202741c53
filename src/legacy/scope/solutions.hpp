// The one kind of Prolog clause that old files may hold.
#pragma once

#include <absl/functional/function_ref.h>

#include "legacy/scope/constants.hpp"

namespace ensue::legacy {

/// The head of a clause whose goals are all `member(X, List)`, once for each way to satisfy them.
/// A plain fact is its own head. Throws an Error if a goal has no list to go through.
void for_each_solution(const Term& clause, const Substitution& given, const Constants& constants,
                       absl::FunctionRef<void(const Term&)> visit);
const Term& head_of(const Term& clause);

}  // namespace ensue::legacy
