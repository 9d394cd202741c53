// Works out from a table's first rows how it was saved: what separates its cells, which row is its
// header, and how it spells numbers.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/numbers.hpp"

namespace ensue {

/// What the reader of a table knows beforehand. It settles cases that the text leaves open.
struct TableHints {
  /// With one, `Ann Lee` is a cell. With more, spaces separate cells if nothing else does.
  std::size_t least_columns = 1;
  /// A row that has one of these, in any letter case, is the header rather than a title.
  std::vector<std::string> names = {};
};

struct TableLayout {
  char separator = ',';
  /// Where the header starts in the text, and on which line.
  std::size_t offset = 0;
  std::size_t line = 1;
  NumberStyle numbers = NumberStyle();
  /// Whether the first column has no heading, but is wanted: it holds the rows' names.
  bool has_row_names = false;
  /// Why the row there cannot be trusted to be the header, and what to do about it.
  std::string objection = {};
  std::string remedy = {};
};

/// `text` is the start of the file, or all of it if `is_whole`. Nothing if it has no cell at all.
std::optional<TableLayout> find_layout(std::string_view text, bool is_whole,
                                       const TableHints& hints);

}  // namespace ensue
