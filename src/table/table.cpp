// The part of Table that finds rows and cells. cells.cpp converts them.
#include "table/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <span>
#include <utility>

#include "base/limits.hpp"
#include "table/marks.hpp"

namespace ensue {
namespace {

constexpr std::size_t block_bytes = std::size_t{128} << 10;
constexpr std::size_t batch_cells = 3'000;

}  // namespace

Table::Table(Sources& sources, std::string path, Span named_at, const TableHints& hints)
    : sources_(sources), path_(std::move(path)) {
  open(named_at);
  const std::string_view start = unread().substr(0, 1024);
  if (start.starts_with("PK\x03\x04") || start.starts_with("\xD0\xCF\x11\xE0")) {
    throw Error({id_}, "this is a workbook, not a table in text", "save the sheet as CSV");
  }
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    throw Error({id_}, "this file is in UTF-16", "save it as UTF-8");
  }
  if (start.starts_with("\xEF\xBB\xBF")) at_ = 3;
  read_header(hints);
}

void Table::open(Span named_at) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(path_, ignored)) file_.reset(std::fopen(path_.c_str(), "rb"));
  if (!file_) {
    id_ = sources_.read(path_, named_at);
    buffer_ = sources_[id_].text;
    file_bytes_ = filled_ = buffer_.size();
    buffer_.resize(filled_ + mark_stride);
    return;
  }
  // It is an input of the command, although its text is too large to keep.
  id_ = sources_.add(path_, "");
  const std::uintmax_t size = std::filesystem::file_size(path_, ignored);
  file_bytes_ = ignored ? 0 : size;
  buffer_.resize(block_bytes + mark_stride);
  refill();
  // A table may have so many columns that a block holds too few rows to tell its layout.
  const auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
  while (file_ && filled_ < limits::source_bytes / 2 &&
         std::ranges::count_if(unread(), is_line_end) < 8) {
    refill();
  }
}

// Keeps what is unread, and adds at least as much again. A zero byte marks the end.
void Table::refill() {
  std::memmove(buffer_.data(), buffer_.data() + at_, filled_ - at_);
  dropped_bytes_ += at_;
  filled_ -= std::exchange(at_, 0);
  buffer_.resize(std::max(buffer_.size(), (2 * filled_) + mark_stride));
  const std::size_t room = buffer_.size() - mark_stride - filled_;
  const std::size_t count = std::fread(buffer_.data() + filled_, 1, room, file_.get());
  if (std::ferror(file_.get()) != 0) {
    throw Error({}, fmt::format("cannot read {}: {}", path_, std::strerror(errno)));
  }
  filled_ += count;
  buffer_[filled_] = '\0';
  if (count < room) file_.reset();
}

void Table::read_header(const TableHints& hints) {
  const std::optional<TableLayout> layout = find_layout(unread(), !file_, hints);
  if (!layout) throw Error({id_}, "this table is empty: it has not even a header");
  separator_ = layout->separator;
  numbers_ = layout->numbers;
  decimal_mark_ = numbers_.decimal_mark();
  at_ += layout->offset;
  next_line_ = layout->line;
  take_row();
  const std::string_view text = unread().substr(0, split_.bytes);
  header_ = quote(text.substr(0, text.find_last_not_of("\r\n") + 1), at_, next_line_);
  at_ += split_.bytes;
  next_line_ += split_.lines;
  if (!layout->objection.empty()) throw Error(header_, layout->objection, layout->remedy);
  for (std::size_t i = 0; i < split_.cells.size(); ++i) {
    const std::string_view name = split_.cells[i];
    if (name.empty() && (i > 0 || !layout->has_row_names)) continue;
    const auto begin = header_.begin + static_cast<std::uint32_t>(name.data() - text.data());
    names_.push_back(name.empty() ? "name" : without_doubled_quotes(name));
    positions_.push_back(i);
    name_spans_.push_back({header_.file, begin, begin + static_cast<std::uint32_t>(name.size())});
  }
  width_ = positions_.back() + 1;
  lines_.resize((batch_cells / width_) + 1);
  starts_.resize(lines_.size());
  bounds_.resize((2 * width_ * lines_.size()) + mark_stride + 1);
  letters_.resize(bounds_.size());
}

std::optional<std::size_t> Table::find(std::string_view name) const {
  for (const bool is_exact : {true, false}) {
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (is_exact ? names_[i] != name : !same_letters(names_[i], name)) continue;
      if (found) throw Error(name_spans_[i], fmt::format("two columns are named `{}`", name));
      found = i;
    }
    if (found) return found;
  }
  return std::nullopt;
}

std::size_t Table::next_batch() {
  // After so many rows, the fast ways get another chance.
  constexpr std::size_t most_slow_rows = 128;
  row_ = rows_ = row_length_ = 0;
  if (file_ && unread().find_first_of("\r\n") == std::string_view::npos) refill();
  if (const std::size_t marks = marks_of_plain_row(); marks > 0) {
    cell_stride_ = 1;
    if (!repeat_row(marks)) split_plain(marks);
    return rows_;
  }
  cell_stride_ = 2;
  row_stride_ = 2 * width_;
  for (bool goes_on = true; goes_on && rows_ < std::min(lines_.size(), most_slow_rows);)
    goes_on = split_any();
  return rows_;
}

// The first cell lies after a mark like any other.
std::size_t Table::list_unread_marks(std::size_t wanted) {
  std::uint32_t* const bounds = &bounds_[2 * width_ * rows_];
  bounds[0] = static_cast<std::uint32_t>(at_ - 1);
  return list_marks(buffer_.data(), at_, filled_, separator_,
                    {bounds + 1, letters_.data(), wanted});
}

// A plain row has the right number of cells, and no quotes or spare blanks. 0 if the next is not.
std::size_t Table::marks_of_plain_row() {
  const std::string_view letters(letters_.data(), list_unread_marks(width_ + 1));
  if (letters.find_first_not_of(separator_) != width_ - 1) return 0;
  const std::size_t marks = width_ + (letters[width_ - 1] == '\r' ? 1 : 0);
  const bool is_whole = marks <= letters.size() && letters[marks - 1] == '\n';
  return is_whole && rows_with_cells(marks, 1) == 1 ? marks : 0;
}

// How many of these rows, which have the marks of a plain one, are plain and not empty.
std::size_t Table::rows_with_cells(std::size_t marks, std::size_t rows) const {
  const std::size_t width = width_;
  const bool is_usual = marks == width && separator_ != ' ';
  const auto touch = [](std::uint32_t a, std::uint32_t b) { return b - a == 1; };
  const std::uint32_t* first = &bounds_[2 * width_ * rows_];
  for (std::size_t row = 0; row < rows; ++row, first += marks) {
    if (first[width] - first[0] == width) return row;
    if (is_usual) continue;
    const std::uint32_t* const end = first + width + 1;
    if (marks > width && !touch(first[width], first[marks])) return row;
    if (separator_ == ' ' && std::adjacent_find(first, end, touch) != end) return row;
  }
  return rows;
}

// The fastest way, for as long as rows have their marks just where the first of the batch has them,
// as they do when a program prints a fixed number of decimals. Returns whether they make a batch.
bool Table::repeat_row(std::size_t marks) {
  constexpr std::size_t few_rows = 32;
  const std::size_t length = bounds_[marks] - bounds_[0];
  const std::size_t room = std::min(lines_.size() * length, filled_ - at_) - length;
  const std::size_t count =
      1 + (same_marks(buffer_.data() + at_ + length, length, room, separator_) / length);
  if (count < std::min(few_rows, lines_.size())) return false;
  row_length_ = length;
  row_stride_ = 0;
  take_plain(count, count * length);
  return true;
}

// The fast way, for as long as rows are plain like the first. Their marks are the bounds of cells.
void Table::split_plain(std::size_t marks) {
  const std::size_t most =
      std::min(lines_.size(), list_unread_marks(lines_.size() * marks) / marks);
  const std::string_view earlier(letters_.data(), (most - 1) * marks);
  const std::string_view later(letters_.data() + marks, earlier.size());
  const std::size_t alike =
      earlier == later ? later.size() : std::ranges::mismatch(earlier, later).in1 - earlier.begin();
  const std::size_t count = rows_with_cells(marks, 1 + (alike / marks));
  row_stride_ = marks;
  take_plain(count, bounds_[count * marks] - bounds_[0]);
}

void Table::take_plain(std::size_t rows, std::size_t bytes) {
  rows_ = rows;
  lines_[0] = next_line_;
  next_line_ += rows;
  at_ += bytes;
}

// Takes one row of any kind. Returns false if the batch must end before it.
bool Table::split_any() {
  if (const std::size_t marks = marks_of_plain_row(); marks > 0) {
    std::uint32_t* const bounds = &bounds_[2 * width_ * rows_];
    starts_[rows_] = static_cast<std::uint32_t>(std::exchange(at_, bounds[marks] + 1));
    lines_[rows_++] = next_line_++;
    for (std::size_t i = (2 * width_) - 1; i > 1; --i) bounds[i] = bounds[(i + 1) / 2];
    return true;
  }
  if ((at_ == filled_ && !file_) || !take_row()) return false;
  const std::string_view text = unread();
  const std::size_t extent = split_.extent();
  const bool fits = split_.cells.size() >= width_ && extent <= width_;
  const bool is_comment = text.starts_with("# ") || (text.starts_with('#') && !fits);
  if (extent > 0 && !is_comment) {
    if (!fits && rows_ == 0) throw misfit();
    if (!fits) return false;
    std::uint32_t* bound = &bounds_[2 * width_ * rows_];
    for (const std::string_view cell : std::span(split_.cells).first(width_)) {
      const auto begin = static_cast<std::uint32_t>(cell.data() - buffer_.data());
      *bound++ = begin - 1;
      *bound++ = begin + static_cast<std::uint32_t>(cell.size());
    }
    starts_[rows_] = static_cast<std::uint32_t>(at_);
    lines_[rows_++] = next_line_;
  }
  at_ += split_.bytes;
  next_line_ += split_.lines;
  return true;
}

Error Table::misfit() const {
  const bool is_long = split_.extent() > width_;
  const std::size_t count = is_long ? split_.extent() : split_.cells.size();
  const char* const advice =
      !is_long ? "write a separator for each empty cell, and remove lines that are not data"
      : separator_ == ',' ? "a cell with a comma in it needs quotes; numbers are best without"
                          : "name every column, and put quotes around a cell with a separator";
  return Error(quote(split_.cells[count - 1], at_, next_line_),
               fmt::format("row {} has {} cell{}, but the header has {}", next_line_, count,
                           count == 1 ? "" : "s", width_),
               advice);
}

// Splits the unread row. The buffer may move only between batches, so it can fail within one.
bool Table::take_row() {
  split_.split(unread(), separator_);
  if (split_.ending != TableRow::Ending::line_end && rows_ > 0) return false;
  while (split_.ending != TableRow::Ending::line_end && file_ &&
         filled_ - at_ <= limits::source_bytes) {
    refill();
    split_.split(unread(), separator_);
  }
  if (split_.ending == TableRow::Ending::open_quote) {
    throw Error(quote(split_.cells.back(), at_, next_line_),
                fmt::format("row {}: this quote is never closed", next_line_));
  }
  if (split_.bytes > limits::source_bytes) {
    throw Error({id_}, fmt::format("row {} is longer than the limit of {} MB", next_line_,
                                   limits::source_bytes >> 20));
  }
  return true;
}

std::size_t Table::estimated_rows() const {
  const double share = static_cast<double>(dropped_bytes_ + at_) /
                       static_cast<double>(std::max(file_bytes_, dropped_bytes_ + filled_));
  return static_cast<std::size_t>(static_cast<double>(next_line_) / share);
}

// The file's text is not kept, so a message gets a copy in which all other lines are empty.
Span Table::quote(std::string_view part, std::size_t start, std::size_t line) const {
  const std::string_view text(buffer_.data() + start, filled_ - start);
  const auto offset = static_cast<std::size_t>(part.data() - text.data());
  std::string copy(line - 1, '\n');
  const auto begin = static_cast<std::uint32_t>(copy.size() + offset);
  copy += text.substr(0, text.find_first_of("\r\n", offset + part.size()));
  return {sources_.add(path_, std::move(copy)), begin,
          begin + static_cast<std::uint32_t>(part.size())};
}

Error Table::error(std::size_t column, std::string_view cause, std::string suggestion) const {
  const std::size_t start = is_plain() ? cells_at(0)[row_].data() - buffer_.data() : starts_[row_];
  return Error(quote(cell(column), start, line()),
               fmt::format("row {}, column `{}`: {}", line(), names_[column], cause),
               std::move(suggestion));
}

}  // namespace ensue
