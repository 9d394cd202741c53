// Patterns of atoms, as `show` and `--record` take them.
#pragma once

#include "resolve/context.hpp"

namespace ensue::resolve {

/// Of a `show` statement, where parameters may stand for arguments and variables are wildcards.
Pattern shown_pattern(Context& context, const Node& node);

}  // namespace ensue::resolve
