// `sort S from FILE`. Nothing is known yet against which its cells could be checked, so whatever
// else a person may have meant by the table is refused here.
#pragma once

#include <string>

#include "resolve/context.hpp"

namespace ensue::resolve {

/// The elements in the column that is named like the sort, or else in the first.
SortId read_loaded_sort(Context& context, const Node& file, const std::string& name);

}  // namespace ensue::resolve
