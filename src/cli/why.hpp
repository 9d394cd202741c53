// Asking why, from the command line or from the live page.
#pragma once

#include "cli/drawing.hpp"
#include "explain/why.hpp"

namespace ensue::cli {

/// Reads `2.5` or `1/3`. Throws an Error that names the option.
Time time_in(std::string_view option, const std::string& text);

/// Among the file's own runs.
std::optional<std::size_t> run_named(const ModelFile& file, const std::string& name);

/// About an atom or a property. `subject` is what the file was loaded from.
explain::Answer ask_why(Sources& sources, const ModelFile& file, std::size_t run,
                        const Subject& subject, explain::Question question);

}  // namespace ensue::cli
