// The one reader of tables: traces, loaded data and observations.
//
// It goes through a file of any size a row at a time, in a buffer that stays in the cache. Cells
// are views of that buffer, and only those that are asked for are converted.
//
//   Table table(sources, "edges.csv");
//   while (table.next()) use(table.value(0, sort, sorts, terms), table.number(1));
//
// Whatever is wrong throws an Error that shows the row, and names the column and the cause.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "model/sorts.hpp"
#include "model/time.hpp"
#include "table/layout.hpp"
#include "table/row.hpp"

namespace ensue {

class Table {
 public:
  /// Reads up to the header. Text that `sources` holds stands in for a file that does not exist.
  Table(Sources& sources, std::string path, Span named_at = {}, const TableHints& hints = {});

  /// The header. A column without a name, such as a data frame's index, is left out.
  const std::vector<std::string>& names() const { return names_; }
  /// The column of this name, or else the one whose name differs in letter case alone. Throws an
  /// Error if there are two.
  std::optional<std::size_t> find(std::string_view name) const;

  /// Moves to the next row that is not empty. Returns false at the end.
  bool next();
  /// Of the current row, in the file.
  std::size_t line() const { return line_; }
  /// How many rows there are if all are as long as those so far; for reserving memory.
  std::size_t estimated_rows() const;

  /// Valid until the next row.
  std::string_view cell(std::size_t column) const { return row_.cells[positions_[column]]; }

  // These give unknown for a cell that is empty. So does `NA`, unless it may be a name.

  /// 1, 0, true, false, yes, no, T or F, in any letter case.
  Value truth(std::size_t column) const {
    const std::string_view text = cell(column);
    if (text.size() == 1 && (text[0] | 1) == '1') return Value::truth(text[0] == '1');
    return spelt_truth(column);
  }
  /// Canonical and finite.
  Value number(std::size_t column) const {
    const std::optional<Decimal> fast = decimal(column);
    if (!fast) return spelt_number(column);
    return fast->places == 0 ? Value::integer(fast->digits) : canonical(Value::real(fast->real()));
  }
  /// An element of the sort: a number, a name or a compound. Sorts::anything takes them all.
  Value value(std::size_t column, SortId sort, const Sorts& sorts, Terms& terms);

  /// Exact. Nothing if the cell is empty.
  std::optional<Time> time(std::size_t column) const;
  /// The digits of a short number in plain notation; nothing for any other cell.
  std::optional<Decimal> decimal(std::size_t column) const {
    return short_decimal(cell(column), decimal_mark_);
  }

  /// An Error at a cell of the current row: "row 3, column `x`: " and the cause.
  Error error(std::size_t column, std::string_view cause, std::string suggestion = {}) const;
  /// Places in the header, for errors and warnings about whole columns.
  Span header_span() const { return header_; }
  Span header_span(std::size_t column) const { return name_spans_[column]; }

 private:
  void open(Span named_at);
  void refill();
  void read_header(const TableHints& hints);
  bool split_plain();
  bool split_any();
  void take_row();
  Span quote(std::string_view part) const;
  Value spelt_truth(std::size_t column) const;
  Value spelt_number(std::size_t column) const;
  Value spelt_value(std::size_t column, const Sort& sort, Terms& terms);
  std::string_view unread() const { return {buffer_.data() + at_, filled_ - at_}; }

  Sources& sources_;
  std::string path_;
  FileId id_ = no_file;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::size_t file_bytes_ = 0;
  std::size_t dropped_bytes_ = 0;  ///< Those before the buffer.
  std::string buffer_;
  std::size_t at_ = 0;
  std::size_t filled_ = 0;

  char separator_ = ',';
  char decimal_mark_ = '.';
  NumberStyle numbers_ = NumberStyle();
  std::vector<std::string> names_;
  std::vector<std::size_t> positions_;  ///< Of the named columns among the cells.
  std::vector<Span> name_spans_;
  Span header_;

  TableRow row_;
  std::size_t row_start_ = 0;
  std::size_t line_ = 0;
  std::size_t next_line_ = 1;
  absl::flat_hash_map<std::string, Value> known_terms_;
};

}  // namespace ensue
