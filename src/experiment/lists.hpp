// Lists as they are typed in an option.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ensue::experiment {

/// Splits at each separator outside brackets and quotes, so that `f(a,b),c` has two items.
std::vector<std::string> split_list(std::string_view text, char separator);

}  // namespace ensue::experiment
