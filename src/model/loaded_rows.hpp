// The rows of a table that a model loads. They are kept by column, and an element of a finite sort
// as its position there, so that an edge of a network takes eight bytes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/sorts.hpp"
#include "model/time.hpp"

namespace ensue {

struct LoadedRows {
  struct Column {
    SortId sort;
    std::vector<std::uint32_t> positions = {};  ///< If the sort is finite.
    std::vector<Value> values = {};             ///< Otherwise. They are canonical.
  };
  /// From this row on, each has one line of the file.
  struct Stretch {
    std::size_t row;
    std::size_t line;
  };

  std::string path;
  std::size_t size = 0;
  /// The state's arguments, and then those of the three below that the table has.
  std::vector<Column> columns;
  /// Places among the columns. True and false are the values 1 and 0.
  std::optional<std::size_t> value, from, to;
  std::vector<Stretch> stretches;

  Value at(const Sorts& sorts, std::size_t row, std::size_t column) const {
    const Column& cells = columns[column];
    return cells.positions.empty() ? cells.values[row] : sorts[cells.sort][cells.positions[row]];
  }
  /// Of the first row that gives an atom this value at this time. It looks at every row.
  std::optional<std::size_t> line_that_sets(const Sorts& sorts, Values arguments, Value given,
                                            Time time) const;
};

}  // namespace ensue
