// Cells of text in aligned columns.
#pragma once

#include <string>
#include <vector>

namespace ensue::cli {

using TextTable = std::vector<std::vector<std::string>>;

/// A line for each row, safe to print.
std::string aligned(const TextTable& table);

}  // namespace ensue::cli
