#include "report/command_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace ensue {
namespace {

// Quoted if a POSIX shell would do anything to it.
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

}  // namespace

std::string shell_options(const Overrides& overrides) {
  std::string text;
  for (const Overrides::Assignment& assignment : overrides.parameters) {
    text += " --set " + shell_word(assignment.name + '=' + assignment.value);
  }
  return overrides.end ? text + " --end " + shell_word(*overrides.end) : text;
}

std::string run_command(const std::string& path, const Overrides& overrides, std::uint64_t seed) {
  return fmt::format("ensue run {}{} --seed {}",
                     shell_word(path.starts_with('-') ? "./" + path : path),
                     shell_options(overrides), seed);
}

}  // namespace ensue
