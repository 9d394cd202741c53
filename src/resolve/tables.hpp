// Data from files: `load STATE from FILE`, and `sort S from FILE`.
#pragma once

#include <string>

#include "resolve/context.hpp"

namespace ensue::resolve {

/// Where the text that an expression gives was written, following parameters to their `set` or
/// `--set`. It has no file if that was the command line.
Span origin_of(Context& context, const Node& node, Value text);

/// The elements in a table's first column, or in the one that is named like the sort.
SortId read_sort_table(Context& context, const Node& file, const std::string& name);

/// Gives a setting the rows of a `load` as its bindings, and its one effect.
void read_rows(Context& context, const Node& load, Setting& setting);

}  // namespace ensue::resolve
