// The options that several commands share.
#pragma once

#include "cli/command.hpp"
#include "engine/simulate.hpp"

namespace ensue::cli {

enum class Format : std::uint8_t { text, json };

struct SharedOptions {
  Overrides overrides;
  RunOptions run;
  Format format = Format::text;

  /// Adds `--set` and `--end`, for a command that only reads a model.
  void add_overrides(std::vector<Option>& options);
  /// Adds those, `--seed`, `--threads`, `--engine` and `--format`.
  void add_all(std::vector<Option>& options);
};

/// The argument `MODEL`.
Option model_argument(std::string& path);
Option record_option(std::vector<std::string>& patterns);
Option overlay_option(std::vector<std::string>& overlays);

/// Throws an Error that names the option, unless the text is NAME=VALUE.
Overrides::Assignment assignment_in(std::string_view option, const std::string& text);

/// Throws an Error that names the option, unless the text is a whole number in the range.
std::uint64_t whole_number(std::string_view option, std::string_view text, std::uint64_t least,
                           std::uint64_t most);

/// The position of the text among the choices. Throws an Error that names the option.
std::size_t choice(std::string_view option, std::string_view text,
                   const std::vector<std::string>& choices);

/// `a`, `a or b`, `a, b or c`.
std::string alternatives(const std::vector<std::string>& words);

}  // namespace ensue::cli
