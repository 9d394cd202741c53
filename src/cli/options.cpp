#include "cli/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/spelling.hpp"
#include "base/text.hpp"

namespace ensue::cli {
namespace {

constexpr std::uint64_t most_threads = 4096;

std::string without_spaces_around(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string::npos) return {};
  return text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

}  // namespace

Overrides::Assignment assignment_in(std::string_view option, const std::string& text) {
  const std::size_t mark = text.find('=');
  if (mark == std::string::npos || mark == 0) {
    throw Error({}, fmt::format("`{}` takes NAME=VALUE, not `{}`", option, text),
                fmt::format("write it like `{} beta=0.5`", option));
  }
  return {without_spaces_around(text.substr(0, mark)),
          without_spaces_around(text.substr(mark + 1))};
}

void SharedOptions::add_overrides(std::vector<Option>& options) {
  options.push_back(
      {"--set", "NAME=VALUE", "Give a parameter a value; repeatable",
       [this](const auto& text) { overrides.parameters.push_back(assignment_in("--set", text)); },
       Option::Count::any});
  options.push_back({"--end", "T", "End the run at this time",
                     [this](const auto& text) { overrides.end = text; }});
}

void SharedOptions::add_all(std::vector<Option>& options) {
  add_overrides(options);
  options.push_back(
      {"--seed", "N", "Seed of the random draws (default 0)",
       [this](const auto& text) { run.seed = whole_number("--seed", text, 0, UINT64_MAX); }});
  options.push_back(
      {"--threads", "N", "Use at most N threads (default 0: all cores)", [this](const auto& text) {
         run.threads = static_cast<unsigned>(whole_number("--threads", text, 0, most_threads));
       }});
  options.push_back(
      {"--engine", "ENGINE", "auto (default), events or native", [this](const auto& text) {
         run.engine = static_cast<Engine>(choice("--engine", text, {"auto", "events", "native"}));
       }});
  options.push_back(
      {"--format", "FORMAT", "Print results as text (default) or json", [this](const auto& text) {
         format = static_cast<Format>(choice("--format", text, {"text", "json"}));
       }});
}

Option model_argument(std::string& path) {
  return {"MODEL", "", "An .ens or .lt file", [&path](const auto& text) { path = text; },
          Option::Count::one};
}

Option record_option(std::vector<std::string>& patterns) {
  return {"--record", "PATTERN", "Keep only these atoms, as in feeling or 'level(_)'; repeatable",
          [&patterns](const auto& text) { patterns.push_back(text); }, Option::Count::any};
}

Option overlay_option(std::vector<std::string>& overlays) {
  return {"--overlay", "RUN",
          "Draw another run too: NAME=VALUE, a model or a named run; repeatable",
          [&overlays](const auto& text) { overlays.push_back(text); }, Option::Count::any};
}

std::uint64_t whole_number(std::string_view option, std::string_view text, std::uint64_t least,
                           std::uint64_t most) {
  std::uint64_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, failure] = std::from_chars(text.data(), end, number);
  if (failure == std::errc() && stop == end && number >= least && number <= most) return number;
  const bool is_too_large = failure == std::errc::result_out_of_range || number > most;
  throw Error({}, fmt::format("`{}` takes a whole number of at {} {}, not `{}`", option,
                              is_too_large ? "most" : "least", is_too_large ? most : least, text));
}

std::size_t choice(std::string_view option, std::string_view text,
                   const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, lower_case(text));
  if (found != choices.end()) return found - choices.begin();
  throw Error({}, fmt::format("`{}` takes {}, not `{}`", option, alternatives(choices), text),
              suggest(text, choices));
}

std::string alternatives(const std::vector<std::string>& words) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) {
    text += (i == 0 ? "" : i + 1 == words.size() ? " or " : ", ") + words[i];
  }
  return text;
}

}  // namespace ensue::cli
