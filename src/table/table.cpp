// The part of Table that finds rows and cells. cells.cpp converts them.
#include "table/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <numeric>
#include <span>
#include <utility>

#include "base/limits.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace ensue {
namespace {

constexpr std::size_t block_bytes = std::size_t{128} << 10;
// The search for marks looks this far ahead, so the buffer has as many bytes to spare.
constexpr std::size_t stride = 64;
constexpr std::size_t batch_cells = 3'000;

// A bit for each of the next bytes that is the separator, a quote, a blank or a control character.
std::uint64_t marks_at(const char* text, char separator) {
  std::uint64_t marks = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (std::size_t i = 0; i < stride; i += sizeof(__m128i)) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text + i));
    const __m128i low = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8('"')), bytes);
    const __m128i found = _mm_or_si128(low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(separator)));
    marks |= static_cast<std::uint64_t>(_mm_movemask_epi8(found)) << i;
  }
#else
  for (std::size_t i = 0; i < stride; ++i) {
    const bool found = text[i] == separator || static_cast<unsigned char>(text[i]) <= '"';
    marks |= static_cast<std::uint64_t>(found) << i;
  }
#endif
  return marks;
}

// For at least how many bytes, of at most `room`, the text has the same marks as `distance` bytes
// earlier. Here `#` is one too, since it may begin a comment.
std::size_t same_marks(const char* text, std::size_t distance, std::size_t room, char separator) {
  const auto mark = [separator](char c) -> std::uint8_t {
    return std::min<std::uint8_t>(c, '#' + 1) ^ (c == separator ? 0xFF : 0);
  };
  for (std::size_t at = 0; at < room; at += stride) {
    std::array<std::uint8_t, 16> differences{};
#pragma GCC unroll 4
    for (std::size_t part = 0; part < stride; part += differences.size()) {
      const char* const next = text + at + part;
      for (std::size_t i = 0; i < differences.size(); ++i) {
        differences[i] |= mark(next[i]) ^ mark((next - distance)[i]);
      }
    }
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(differences);
    if ((halves[0] | halves[1]) != 0) return at;
  }
  return room;
}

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
    buffer_.resize(filled_ + stride);
    return;
  }
  // It is an input of the command, although its text is too large to keep.
  id_ = sources_.add(path_, "");
  const std::uintmax_t size = std::filesystem::file_size(path_, ignored);
  file_bytes_ = ignored ? 0 : size;
  buffer_.resize(block_bytes + stride);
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
  buffer_.resize(std::max(buffer_.size(), (2 * filled_) + stride));
  const std::size_t room = buffer_.size() - stride - filled_;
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
    if (name.empty()) continue;
    const auto begin = header_.begin + static_cast<std::uint32_t>(name.data() - text.data());
    names_.push_back(without_doubled_quotes(name));
    positions_.push_back(i);
    name_spans_.push_back({header_.file, begin, begin + static_cast<std::uint32_t>(name.size())});
  }
  width_ = positions_.back() + 1;
  lines_.resize((batch_cells / width_) + 1);
  starts_.resize(lines_.size());
  bounds_.resize(2 * width_ * lines_.size());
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
  row_ = rows_ = row_length_ = 0;
  if (file_ && unread().find_first_of("\r\n") == std::string_view::npos) refill();
  split_plain(1);
  if (rows_ == 1 && repeat_row()) return rows_;
  do {
    split_plain(lines_.size());
  } while (rows_ < lines_.size() && split_any());
  return rows_;
}

// The fastest way, for as long as rows have their marks just where the first of the batch has them,
// as they do when a program prints a fixed number of decimals. Returns whether they make a batch.
bool Table::repeat_row() {
  constexpr std::size_t few_rows = 32;
  const std::size_t length = at_ - starts_[0];
  const std::size_t room = std::min((lines_.size() - 1) * length, filled_ - at_);
  const std::size_t count = same_marks(buffer_.data() + at_, length, room, separator_) / length;
  if (count < std::min(few_rows, lines_.size() - 1)) return false;
  row_length_ = length;
  const auto shift = static_cast<std::uint32_t>(length);
  std::uint32_t start = starts_[0];
  for (std::uint32_t& next : std::span(starts_).subspan(1, count)) next = start += shift;
  std::iota(lines_.data() + 1, lines_.data() + 1 + count, next_line_);
  rows_ += count;
  next_line_ += count;
  at_ += count * length;
  return true;
}

// The fast way, for as long as rows have the right number of cells, and no quotes or spare blanks.
void Table::split_plain(std::size_t most_rows) {
  const char* const text = buffer_.data();
  const char separator = separator_;
  const std::size_t row_size = 2 * width_;
  std::size_t rows = rows_;
  std::size_t line = next_line_;
  auto row_start = static_cast<std::uint32_t>(at_);
  std::uint32_t start = row_start;
  std::uint32_t* bound = bounds_.data() + (rows * row_size);
  const std::uint32_t* last = bound + row_size - 2;
  // Returns whether to go on.
  const auto take = [&](std::uint32_t mark) {
    bound[0] = start;
    bound[1] = mark;
    if (bound != last) {
      bound += 2;
      return text[mark] == separator &&
             (std::exchange(start, mark + 1) != mark || separator != ' ');
    }
    if (text[mark] != '\n') return text[mark] == '\r' && text[mark + 1] == '\n';
    if (mark > start && text[mark - 1] == '\r') --bound[1];
    const bool is_empty = 2 * std::size_t{bound[1] - row_start} < row_size;
    if (is_empty || text[row_start] == '#' || (separator == ' ' && bound[1] == start)) return false;
    starts_[rows] = row_start;
    lines_[rows] = line++;
    row_start = start = mark + 1;
    bound += 2;
    last += row_size;
    return ++rows < most_rows;
  };
  bool goes_on = rows < most_rows;
  for (std::uint32_t block = start; goes_on; block += stride) {
    for (std::uint64_t marks = marks_at(text + block, separator); marks != 0; marks &= marks - 1) {
      if (!take(block + static_cast<std::uint32_t>(std::countr_zero(marks)))) {
        goes_on = false;
        break;
      }
    }
  }
  rows_ = rows;
  next_line_ = line;
  at_ = row_start;
}

// Takes one row of any kind. Returns false if the batch must end before it.
bool Table::split_any() {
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
      *bound++ = begin;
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
  return Error(quote(cell(column), starts_[row_], line()),
               fmt::format("row {}, column `{}`: {}", line(), names_[column], cause),
               std::move(suggestion));
}

}  // namespace ensue
