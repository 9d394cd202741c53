// Lists as they are typed in an option, and words as a shell must be given them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/model.hpp"

namespace ensue::experiment {

/// Splits at each separator outside brackets and quotes, so that `f(a,b),c` has two items.
std::vector<std::string> split_list(std::string_view text, char separator);

/// Quoted if a POSIX shell would do anything to it.
std::string shell_word(std::string_view word);

/// The options that give these overrides, each after a space.
std::string shell_options(const Overrides& overrides);

}  // namespace ensue::experiment
