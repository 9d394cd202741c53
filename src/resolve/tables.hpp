// Data from files: `load STATE from FILE`, and what `sort S from FILE` shares with it.
#pragma once

#include <string>

#include "resolve/context.hpp"
#include "table/table.hpp"

namespace ensue::resolve {

/// Where the text that an expression gives was written, following parameters to their `set` or
/// `--set`. It has no file if that was the command line.
Span origin_of(Context& context, const Node& node, Value text);
std::string table_path(Context& context, const Node& file);

/// Whether it is a usual name for a column of a sort's elements.
bool is_heading(std::string_view cell, const std::string& sort);
/// These throw an Error at a cell of the current row.
Value filled(const Table& table, std::size_t column, Value cell);
void refuse_totals(const Table& table, std::size_t column);

/// Gives a setting the rows of a `load` as its bindings, and its one effect.
void read_rows(Context& context, const Node& load, Setting& setting);

}  // namespace ensue::resolve
