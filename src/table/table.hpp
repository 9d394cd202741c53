// The one reader of tables: traces, loaded data and observations.
//
// It goes through a file of any size in a buffer that stays in the cache, and splits a batch of
// rows at a time. Cells are views of that buffer, and only those that are asked for are converted.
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
#include <span>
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
  bool next() { return ++row_ < rows_ || next_batch() > 0; }
  /// Of the current row, in the file.
  std::size_t line() const { return is_plain() ? lines_[0] + row_ : lines_[row_]; }

  /// For going down one column after another: moves to the first of the rows after this batch, and
  /// returns how many there are, or 0 at the end. `select` moves among them.
  std::size_t next_batch();
  void select(std::size_t row) { row_ = row; }
  /// How many rows there are if all are as long as those so far; for reserving memory.
  std::size_t estimated_rows() const;

  /// Valid until the next batch.
  std::string_view cell(std::size_t column) const { return cells_of(column)[row_]; }

  /// One column of a batch. It is small enough to live in registers.
  struct Cells {
    const char* text;
    const std::uint32_t* bounds;
    std::size_t stride;
    std::size_t row_length;  ///< If all rows are alike, they share the bounds of the first; or 0.
    char decimal_mark;

    std::string_view operator[](std::size_t row) const {
      const std::uint32_t* const cell = bounds + (row * stride);
      const std::uint32_t begin = cell[0] + 1;
      return {text + (row * row_length) + begin, cell[1] - begin};
    }
    /// The digits of a short number in plain notation; nothing for any other cell.
    std::optional<Decimal> decimal(std::size_t row) const {
      return padded_decimal((*this)[row], decimal_mark);
    }
    /// Converts such cells from `row` on, as far as they go and there is room. Returns how many.
    std::size_t reals(std::size_t row, std::span<double> out) const;
  };
  Cells cells_of(std::size_t column) const { return cells_at(positions_[column]); }

  // These give unknown for a cell that is empty. So does `NA`, unless it may be a name.

  /// 1, 0, true, false, yes, no, T or F, in any letter case.
  Value truth(std::size_t column) const;
  /// Canonical and finite.
  Value number(std::size_t column) const {
    const std::optional<Decimal> fast = decimal(column);
    return fast ? fast->value() : spelt_number(column);
  }
  /// An element of the sort: a number, a name or a compound. Sorts::anything takes them all.
  Value value(std::size_t column, SortId sort, const Sorts& sorts, Terms& terms);

  /// Exact. Nothing if the cell is empty.
  std::optional<Time> time(std::size_t column) const;
  std::optional<Decimal> decimal(std::size_t column) const {
    return cells_of(column).decimal(row_);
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
  bool is_plain() const { return cell_stride_ == 1; }
  Cells cells_at(std::size_t position) const {
    return {buffer_.data(), &bounds_[cell_stride_ * position], row_stride_, row_length_,
            decimal_mark_};
  }
  std::size_t list_unread_marks(std::size_t wanted);
  std::size_t marks_of_plain_row();
  std::size_t rows_with_cells(std::size_t marks, std::size_t rows) const;
  bool repeat_row(std::size_t marks);
  void split_plain(std::size_t marks);
  void take_plain(std::size_t rows, std::size_t bytes);
  bool split_any();
  bool take_row();
  Error misfit() const;
  Span quote(std::string_view part, std::size_t start, std::size_t line) const;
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

  std::size_t width_ = 0;
  TableRow split_;  ///< The latest row that was not plain.
  /// The bytes just before and after each cell of the batch. In plain rows, neighbours share one.
  std::vector<std::uint32_t> bounds_;
  std::size_t cell_stride_ = 2;
  std::size_t row_stride_ = 0;
  std::string letters_;                ///< The marks at the bounds of plain rows.
  std::vector<std::uint32_t> starts_;  ///< Of the rows of the batch, unless they are plain.
  std::vector<std::size_t> lines_;     ///< Of plain rows, only the first.
  std::size_t row_length_ = 0;         ///< As in Cells.
  std::size_t rows_ = 0;
  std::size_t row_ = 0;
  std::size_t next_line_ = 1;
  absl::flat_hash_map<std::string, Value> known_terms_;
};

}  // namespace ensue
