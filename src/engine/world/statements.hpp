// What a setting or a fixed definition says about large states, worked out a column at a time.
#pragma once

#include "engine/world/world.hpp"

namespace ensue {

/// One list for each effect. There are none unless the instances can be listed (listing.hpp), the
/// atoms' arguments are plain variables, and all goes well: errors are left to the general way,
/// which words them. `table` has the instances of a loaded setting, and is otherwise null.
std::vector<AtomList> list_statements(World& world, const Clause& clause, const LoadedRows* table);

}  // namespace ensue
