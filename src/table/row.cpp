#include "table/row.hpp"

#include <algorithm>

namespace ensue {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_line_end(char c) { return c == '\n' || c == '\r'; }

class Splitter {
 public:
  Splitter(std::string_view text, char separator) : text_(text), separator_(separator) {}

  void split(TableRow& row) {
    row.cells.clear();
    row.lines = 1;
    while (true) {
      skip_blanks();
      if (separator_ == ' ' && at_row_end() && !row.cells.empty()) break;
      if (!take_quoted(row)) take_bare(row);
      if (at_row_end()) break;
      ++at_;
    }
    row.ending = is_open_ ? TableRow::Ending::open_quote : take_line_end();
    row.bytes = at_;
  }

 private:
  bool at_row_end() const { return at_ == text_.size() || is_line_end(text_[at_]); }
  bool at_separator() const {
    return separator_ == ' ' ? is_blank(text_[at_]) : text_[at_] == separator_;
  }

  void skip_blanks() {
    while (at_ < text_.size() && is_blank(text_[at_]) &&
           (separator_ != '\t' || text_[at_] != '\t')) {
      ++at_;
    }
  }

  // A cell such as `"big" one` only starts with a quote, and is taken as it stands.
  bool take_quoted(TableRow& row) {
    if (at_row_end() || text_[at_] != '"') return false;
    const std::size_t open = at_;
    std::size_t close = text_.find('"', open + 1);
    while (close < text_.size() - 1 && text_[close + 1] == '"') close = text_.find('"', close + 2);
    if (close == std::string_view::npos) {
      row.cells.push_back(text_.substr(open, 1));
      at_ = text_.size();
      is_open_ = true;
      return true;
    }
    at_ = close + 1;
    if (separator_ != ' ') skip_blanks();
    if (!at_row_end() && !at_separator()) {
      at_ = open;
      return false;
    }
    const std::string_view inside = text_.substr(open + 1, close - open - 1);
    row.cells.push_back(trimmed(inside));
    row.lines += static_cast<std::size_t>(std::ranges::count(inside, '\n'));
    return true;
  }

  void take_bare(TableRow& row) {
    const std::size_t first = at_;
    for (; !at_row_end() && !at_separator(); ++at_) {
      if (text_[at_] == '(' && at_ > first && !is_blank(text_[at_ - 1])) skip_arguments();
    }
    row.cells.push_back(trimmed(text_.substr(first, at_ - first)));
  }

  // Moves to the matching bracket. After one that has none, brackets are plain text, which keeps
  // the time linear.
  void skip_arguments() {
    std::size_t depth = 0;
    for (std::size_t i = at_; brackets_match_ && i < text_.size() && !is_line_end(text_[i]); ++i) {
      if (text_[i] == '(') ++depth;
      if (text_[i] == ')' && --depth == 0) {
        at_ = i;
        return;
      }
    }
    brackets_match_ = false;
  }

  // CR CR LF is what a program gives that writes CR LF to a text file on Windows.
  TableRow::Ending take_line_end() {
    const std::string_view rest = text_.substr(at_);
    for (const std::string_view ending : {"\n", "\r\n", "\r\r\n"}) {
      if (rest.starts_with(ending)) {
        at_ += ending.size();
        return TableRow::Ending::line_end;
      }
    }
    if (!rest.empty()) ++at_;
    return rest.size() < 3 ? TableRow::Ending::text_end : TableRow::Ending::line_end;
  }

  std::string_view text_;
  char separator_;
  std::size_t at_ = 0;
  bool is_open_ = false;
  bool brackets_match_ = true;
};

}  // namespace

void TableRow::split(std::string_view text, char separator) {
  Splitter(text, separator).split(*this);
}

std::size_t TableRow::extent() const {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

std::string without_doubled_quotes(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    plain += text[i];
    if (text.substr(i).starts_with("\"\"")) ++i;
  }
  return plain;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : no_break_space.size());
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

bool same_letters(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view w) { return same_letters(text, w); });
}

bool stands_for_nothing(std::string_view text) {
  return (text.starts_with('#') && (text.ends_with('!') || text.ends_with('?'))) ||
         is_one_of(text, {"nan", "n/a", "#n/a", "na", "null", "none", "-", "?", "."});
}

}  // namespace ensue
