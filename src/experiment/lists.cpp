#include "experiment/lists.hpp"

#include <algorithm>
#include <cctype>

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

std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=.,/:@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

std::string shell_options(const Overrides& overrides) {
  std::string text;
  for (const Overrides::Assignment& assignment : overrides.parameters) {
    text += " --set " + shell_word(assignment.name + '=' + assignment.value);
  }
  return overrides.end ? text + " --end " + shell_word(*overrides.end) : text;
}

}  // namespace ensue::experiment
