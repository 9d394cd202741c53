// Flattens a consequent into effects. `choose` and `if` become guards, and `forall` is expanded.
#pragma once

#include <vector>

#include "resolve/draft.hpp"

namespace ensue::resolve {

/// Throws an Error unless the node names a state that rules and settings can set.
void check_settable(Context& context, const Node& atom);

/// The effects refer to the draft's nodes. `choice` is the kind of draw that `choose` makes.
std::vector<Effect> draft_effects(Draft& draft, const Node& consequent, Op choice);

}  // namespace ensue::resolve
