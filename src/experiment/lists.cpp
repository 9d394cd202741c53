#include "experiment/lists.hpp"

#include "table/row.hpp"

namespace ensue::experiment {

std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> items;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool is_quote = c == '"' || c == '`' || c == '\'';
    if (is_quote && text.find(c, at + 1) != std::string_view::npos) at = text.find(c, at + 1);
    if (c == '(' || c == '[') ++depth;
    if (c == ')' || c == ']') --depth;
    if (c != separator || depth > 0) continue;
    items.emplace_back(trimmed(text.substr(start, at - start)));
    start = at + 1;
  }
  items.emplace_back(trimmed(text.substr(start)));
  return items;
}

}  // namespace ensue::experiment
