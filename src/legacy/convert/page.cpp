#include "legacy/convert/page.hpp"

#include <algorithm>
#include <cctype>

#include "legacy/prolog/text.hpp"

namespace ensue::legacy::convert {
namespace {

constexpr std::string_view white = " \t\r\n";

struct Item : Passage {
  bool is_comment = false;
  bool stands_apart = false;  ///< Whether a blank line goes before it.
};

std::string_view gap_between(const Sources& sources, Span earlier, Span later) {
  if (earlier.end >= later.begin) return {};
  return sources.text({later.file, earlier.end, later.begin});
}

bool has_blank_line(std::string_view text) {
  for (std::size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1)) {
    const std::size_t next = text.find_first_not_of(" \t\r", at + 1);
    if (next != text.npos && text[next] == '\n') return true;
  }
  return false;
}

// Line by line, without the marks that made it a comment.
std::vector<std::string> lines_of(std::string_view comment) {
  const bool is_block = comment.starts_with("/*");
  comment = is_block ? comment.substr(2, comment.size() - 4) : comment.substr(1);
  std::vector<std::string> lines(1);
  for (std::size_t i = 0; i < comment.size(); ++i) {
    if (comment[i] != '\n' && comment[i] != '\r') {
      lines.back() += comment[i];
    } else if (!comment.substr(i).starts_with("\r\n")) {
      lines.emplace_back();
    }
  }
  for (std::string& line : lines) {
    line.erase(line.find_last_not_of(white) + 1);
    if (is_block) line.erase(0, line.find_first_not_of(" \t*"));
    if (is_block && !line.empty()) line.insert(line.begin(), ' ');
    std::fill(line.begin(), std::ranges::find_if(line, [](char c) { return c != '%'; }), '#');
  }
  if (lines.size() > 1 && lines.back().empty()) lines.pop_back();
  if (lines.size() > 1 && lines.front().empty()) lines.erase(lines.begin());
  return lines;
}

std::string comment_text(std::string_view comment) {
  std::string text;
  for (const std::string& line : lines_of(comment)) text += (text.empty() ? "#" : "\n#") + line;
  return as_utf8(text);
}

// A comment within an entry goes above it, and one after it on the same line stays there.
std::vector<Item> with_comments(const Sources& sources, const std::vector<Span>& comments,
                                std::vector<Passage> passages) {
  std::ranges::stable_sort(passages, {}, &Passage::span);
  std::vector<Item> items;
  auto comment = comments.begin();
  const auto add_comments = [&](Span next) {
    for (; comment != comments.end() && comment->begin < next.end; ++comment) {
      const std::string text = comment_text(sources.text(*comment));
      const bool is_inner = comment->begin > next.begin;
      const bool trails =
          !is_inner && !items.empty() && !items.back().is_comment && text.find('\n') == text.npos &&
          gap_between(sources, items.back().span, *comment).find_first_of("\r\n") == text.npos;
      if (trails) {
        items.back().text += "  " + text;
      } else {
        items.push_back({{is_inner ? next : *comment, text}, true});
      }
    }
  };
  for (Passage& passage : passages) {
    add_comments(passage.span);
    items.push_back({std::move(passage)});
  }
  add_comments({no_file, UINT32_MAX, UINT32_MAX});
  for (std::size_t i = 1; i < items.size(); ++i) {
    const Item& earlier = items[i - 1];
    const bool follows_long_rule =
        earlier.text.starts_with("rule ") && earlier.text.find('\n') != earlier.text.npos;
    items[i].stands_apart =
        follows_long_rule || has_blank_line(gap_between(sources, earlier.span, items[i].span));
  }
  return items;
}

}  // namespace

Span Page::origin_of(std::size_t offset) const {
  const auto after =
      std::ranges::upper_bound(origins, offset, {}, &std::pair<std::size_t, Span>::first);
  return after == origins.begin() ? Span() : std::prev(after)->second;
}

Page lay_out(const Sources& sources, const std::vector<Span>& comments, Contents contents) {
  std::vector<Item> block;
  std::erase_if(contents.passages, [&](const Passage& passage) {
    if (passage.span.file == no_file) block.push_back({passage});
    return passage.span.file == no_file;
  });
  for (Passage& declaration : contents.declarations) block.push_back({std::move(declaration)});
  std::vector<Item> items = with_comments(sources, comments, std::move(contents.passages));

  // The comments just above the first use belong to it, unless they open the file.
  const auto first_use = std::ranges::find(items, contents.first_use, &Item::span);
  auto place = first_use;
  while (place != items.begin() && place != items.end() && !place->stands_apart &&
         std::prev(place)->is_comment) {
    --place;
  }
  if (place == items.begin()) place = first_use;
  if (!block.empty()) {
    block.front().stands_apart = true;
    if (place != items.end()) place->stands_apart = true;
    items.insert(place, block.begin(), block.end());
  }
  if (!contents.ending.empty()) items.push_back({{{}, std::move(contents.ending)}, false, true});

  Page page;
  for (const Item& item : items) {
    if (item.stands_apart && !page.text.empty()) page.text += '\n';
    page.origins.emplace_back(page.text.size(), item.span);
    page.text += item.text + '\n';
  }
  return page;
}

std::string label_before(const Sources& sources, const std::vector<Span>& comments, Span entry) {
  Span top = entry;
  for (auto next = std::ranges::lower_bound(comments, entry); next != comments.begin(); --next) {
    const std::string_view gap = gap_between(sources, *std::prev(next), top);
    if (gap.find_first_not_of(white) != gap.npos || has_blank_line(gap)) break;
    top = *std::prev(next);
  }
  if (top == entry) return {};
  std::string word = lines_of(sources.text(top)).front();
  word.erase(0, word.find_first_not_of(" \t#"));
  word.erase(std::min(word.find_first_of(" \t:."), word.size()));
  const auto has = [&](int (*is_kind)(int)) {
    return std::ranges::count_if(word, [&](unsigned char c) { return is_kind(c) != 0; });
  };
  const bool is_label = has(std::isalnum) == std::ssize(word) && has(std::isdigit) > 0 &&
                        std::isupper(static_cast<unsigned char>(word[0])) != 0;
  return is_label ? word : "";
}

}  // namespace ensue::legacy::convert
