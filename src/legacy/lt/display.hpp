// What the `display` and `display_number_range` entries of a file ask to see.
#pragma once

#include <cstdint>
#include <vector>

#include "legacy/prolog/term.hpp"

namespace ensue::legacy {

/// The way to a subterm: which argument to enter at each level.
using Path = std::vector<std::uint32_t>;

struct Display {
  /// A file may describe several views. This is the one named `default`, or else the first.
  Display(const std::vector<Term>& hints, Terms& terms);

  struct Graph {
    Pattern atoms;
    Path number;
  };

  std::vector<Pattern> shown;  ///< Everything, if there are none.
  std::vector<Pattern> hidden;
  std::vector<Graph> graphs;
};

}  // namespace ensue::legacy
