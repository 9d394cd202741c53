// Lets properties use what only the files of named runs declare.
#pragma once

#include <vector>

#include "resolve/runs.hpp"

namespace ensue::resolve {

/// Declares each name of the lenders that the context lacks. Where several have it, its sorts take
/// in those of all.
void borrow(Context& context, const std::vector<Outline*>& lenders);

/// Whether two states have as many arguments, and both have values or neither has.
bool is_alike(const State& a, const State& b);

/// The same number or term, in another model.
Value translated(Value value, const Terms& from, Terms& to);

}  // namespace ensue::resolve
