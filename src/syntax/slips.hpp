// Words a syntax error, and recognises the slips that people tend to make.
#pragma once

#include <string_view>

#include "base/diagnostic.hpp"

namespace ensue::syntax {

/// Where the parser could go no further.
struct Stop {
  std::string_view expected;
  std::size_t position = 0;
  std::size_t last_token_end = 0;
  std::size_t statement = 0;  ///< Where it starts.
};

Diagnostic explain(const Stop& stop, std::string_view text, FileId file);

}  // namespace ensue::syntax
