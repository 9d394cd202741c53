#include "table/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "table/row.hpp"

namespace ensue {
namespace {

constexpr std::size_t sample_rows = 200;

// A row that is not empty.
struct Line {
  TableRow row;
  std::size_t offset;
  std::size_t number;
  bool follows_gap;
  bool is_comment;

  std::size_t numbers() const {
    return static_cast<std::size_t>(std::ranges::count_if(row.cells, looks_numeric));
  }
};

// The first rows of a table, as one separator splits them.
class Sample {
 public:
  Sample(std::string_view text, bool is_whole, char separator) : separator_(separator) {
    bool follows_gap = false;
    std::size_t number = 1;
    for (std::size_t at = 0; at < text.size() && lines_.size() < sample_rows;) {
      // NumPy and gnuplot write the header as a comment.
      const bool is_comment = text[at] == '#' && text.substr(at).starts_with("# ");
      if (is_comment) at += 2;
      TableRow row;
      row.split(text.substr(at), separator);
      if (row.ending != TableRow::Ending::line_end && !is_whole && !lines_.empty()) break;
      const bool is_empty = row.extent() == 0;
      if (!is_empty && !text.substr(at).starts_with("sep=")) {
        lines_.push_back({row, at, number, follows_gap, is_comment});
      }
      follows_gap = is_empty;
      at += row.bytes;
      number += row.lines;
    }
    measure();
  }

  bool is_empty() const { return lines_.empty(); }
  /// How many rows it splits into equally many cells; none if it hardly splits at all.
  std::size_t support() const { return width_ > 1 ? support_ : 0; }
  bool ends_in_numbers() const { return lines_.back().numbers() > 1; }

  TableLayout layout(const TableHints& hints) const {
    TableLayout layout{.separator = separator_, .numbers = NumberStyle(separator_ == ';')};
    const std::size_t header = find_header(hints, layout);
    layout.offset = lines_[header].offset;
    layout.line = lines_[header].number;
    judge_unnamed_column(header, hints, layout);
    for (const Line& line : std::span(lines_).subspan(header + 1)) {
      for (const std::string_view cell : line.row.cells) layout.numbers.learn(cell);
    }
    return layout;
  }

 private:
  // Later rows count for more, since titles and notes stand on top.
  void measure() {
    std::map<std::size_t, std::size_t> rows_of_width;
    for (const Line& line : lines_) {
      if (line.is_comment) continue;
      const std::size_t count = ++rows_of_width[line.row.cells.size()];
      const bool is_stray = line.row.cells.size() == 1 && width_ > 1;
      if (count > support_ || (count == support_ && !is_stray)) {
        support_ = count;
        width_ = line.row.cells.size();
      }
    }
    used_.assign(width_, false);
    for (const Line& line : lines_) {
      if (line.is_comment || line.row.cells.size() != width_) continue;
      for (std::size_t i = 0; i < width_; ++i) used_[i] = used_[i] || !line.row.cells[i].empty();
    }
  }

  // Whether it has a cell above each column in use. Data frames leave the first without a name.
  bool spans_table(const Line& line) const {
    const auto& cells = line.row.cells;
    for (std::size_t i = width_ > 1 ? 1 : 0; i < width_; ++i) {
      if (used_[i] && (i >= cells.size() || cells[i].empty())) return false;
    }
    return true;
  }

  bool may_be_header(std::size_t i) const {
    return i < lines_.size() && spans_table(lines_[i]) && lines_[i].numbers() == 0;
  }
  bool has_numbers(std::size_t i) const { return i < lines_.size() && lines_[i].numbers() > 0; }

  // Whether these rows have their numbers in the same columns as another.
  bool are_alike(std::size_t from, std::size_t to, const Line& other) const {
    return std::all_of(&lines_[from], &lines_[to], [&](const Line& line) {
      return std::ranges::equal(line.row.cells, other.row.cells, {}, looks_numeric, looks_numeric);
    });
  }

  // In a table of names, one may happen to be `id` or `to`. The rows above it may be no titles.
  bool is_amid_names(std::size_t i) const {
    const auto is_word = [](std::string_view cell) {
      return cell.find(' ') == std::string_view::npos;
    };
    const auto is_like_data = [&](std::size_t above) {
      const Line& line = lines_[above];
      return !line.is_comment && !lines_[above + 1].follows_gap && may_be_header(above) &&
             line.row.cells.size() == width_ && (width_ > 1 || is_word(line.row.cells[0]));
    };
    return i >= 2 && !has_numbers(i + 1) && is_like_data(i - 1) && is_like_data(i - 2);
  }

  static std::size_t hinted_cells(const Line& line, const TableHints& hints) {
    return std::ranges::count_if(line.row.cells, [&](std::string_view cell) {
      return std::ranges::any_of(hints.names,
                                 [&](const auto& name) { return same_letters(cell, name); });
    });
  }

  // A data frame writes its index without a heading. That is usually a counter, but may be the
  // names.
  void judge_unnamed_column(std::size_t header, const TableHints& hints,
                            TableLayout& layout) const {
    const Line& headings = lines_[header];
    if (!headings.row.cells[0].empty() || width_ < 2 || !used_[0]) return;
    const bool is_needed = width_ - 1 < hints.least_columns;
    if (!is_needed && (hints.least_columns > 1 || hinted_cells(headings, hints) > 0)) return;
    std::array<bool, 2> counts_from{true, true};
    std::size_t rows = 0;
    for (const Line& line : std::span(lines_).subspan(header + 1)) {
      if (line.is_comment) continue;
      layout.has_row_names = layout.has_row_names || !looks_numeric(line.row.cells[0]);
      for (const std::size_t first : {0, 1}) {
        counts_from[first] =
            counts_from[first] && line.row.cells[0] == std::to_string(first + rows);
      }
      ++rows;
    }
    if (layout.has_row_names || counts_from[0] || counts_from[1]) return;
    layout.objection = "the first column has no name: it may hold data, or only number the rows";
    layout.remedy = "name it, or remove it";
  }

  // Whether a word above a number shows that this row is a header, whatever else it has.
  bool names_a_number(std::size_t i) const {
    const auto& cells = lines_[i].row.cells;
    for (std::size_t j = 1; i + 1 < lines_.size() && j < cells.size(); ++j) {
      const auto& below = lines_[i + 1].row.cells;
      if (j < below.size() && looks_numeric(below[j]) && !cells[j].empty() &&
          !stands_for_nothing(cells[j])) {
        return true;
      }
    }
    return false;
  }

  std::size_t find_header(const TableHints& hints, TableLayout& layout) const {
    const auto is_hinted = [&](const Line& line) { return hinted_cells(line, hints) > 0; };
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      if (!is_hinted(lines_[i]) || !may_be_header(i)) continue;
      if (is_amid_names(i) && hinted_cells(lines_[i], hints) == 1) {
        if (lines_[i].is_comment) continue;
        layout.objection = "this row may be the header below some notes, or data";
        layout.remedy =
            "put an empty row below the notes; or if it is data, write it between backquotes";
      }
      if (!lines_[i].is_comment || (has_numbers(i + 1) && !lines_[i + 1].is_comment)) return i;
    }

    const auto first = std::ranges::find_if(
        lines_, [&](const Line& line) { return !line.is_comment && spans_table(line); });
    // A row that is too wide is reported when it is read, under the header that it belongs to.
    const auto named = std::ranges::find_if(lines_, [&](const Line& line) {
      return !line.is_comment && line.numbers() == 0 && (is_hinted(line) || line.row.extent() > 1);
    });
    const auto top = static_cast<std::size_t>(first - lines_.begin());
    if (first == lines_.end()) return 0;

    // Notes can be as wide as a narrow table. An empty row then sets them off.
    for (std::size_t i = top + 1; i < std::min(lines_.size(), top + 12); ++i) {
      if (!lines_[i].follows_gap) continue;
      if (!may_be_header(i) || !has_numbers(i + 1)) break;
      if (may_be_header(top) && i > top + 1 && are_alike(top + 1, i, lines_[i + 1]) &&
          !is_one_of(lines_[i].row.cells[0], {"name", "id"})) {
        layout.objection = "this row may be the header below some notes, or data with a bad cell";
        layout.remedy = "remove the notes; or mend the cell, which should be a number";
      }
      return i;
    }
    if (!has_numbers(top)) {
      if (width_ == 1 && may_be_header(top + 1) && lines_[top + 1].follows_gap) {
        layout.objection = "this line may be a title, or the header of the table's one column";
        layout.remedy = "remove the empty row below it, and the line too if it is a title";
      }
      const auto& cells = lines_[top].row.cells;
      if (const auto gap = std::find_if(cells.begin() + 1, cells.end(), stands_for_nothing);
          gap != cells.end() && !names_a_number(top)) {
        layout.objection = fmt::format("the table has no header: `{}` names no column", *gap);
        layout.remedy = "add a first row that names each column";
      }
      return top;
    }
    if (top > 0 && lines_[top - 1].is_comment && may_be_header(top - 1)) return top - 1;
    if (named < first) return static_cast<std::size_t>(named - lines_.begin());
    layout.objection = "the table has no header: this row holds a number where a name is expected";
    layout.remedy = "add a first row that names each column";
    return top;
  }

  char separator_;
  std::vector<Line> lines_;
  std::size_t width_ = 0;
  std::size_t support_ = 0;
  std::vector<bool> used_;
};

}  // namespace

std::optional<TableLayout> find_layout(std::string_view text, bool is_whole,
                                       const TableHints& hints) {
  // On a tie the comma loses, because it also occurs within numbers.
  Sample best(text, is_whole, ';');
  for (const char separator : {'\t', ','}) {
    Sample sample(text, is_whole, separator);
    if (sample.is_empty()) return std::nullopt;
    if (sample.support() > best.support() || (separator == ',' && best.support() == 0)) {
      best = std::move(sample);
    }
  }
  if (best.is_empty()) return std::nullopt;
  TableLayout layout = best.layout(hints);
  if (best.support() == 0 || !layout.objection.empty()) {
    const Sample spaced(text, is_whole, ' ');
    if (spaced.support() > 0 && (hints.least_columns > 1 || spaced.ends_in_numbers())) {
      TableLayout with_spaces = spaced.layout(hints);
      const bool is_better = with_spaces.objection.empty() && spaced.support() >= best.support();
      if (best.support() == 0 || is_better) return with_spaces;
    }
  }
  return layout;
}

}  // namespace ensue
