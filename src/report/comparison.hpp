// What `ensue diff` found, for people and for scripts. docs/why.md shows both forms.
#pragma once

#include "explain/diff/diff.hpp"

namespace ensue {

struct ComparedSides {
  std::array<std::string, 2> names;
  bool is_rerun = false;       ///< One side was made anew from what the other records.
  bool has_new_model = false;  ///< The model's files have changed since the record was made.
};

std::string comparison_text(const explain::Comparison& comparison, const ComparedSides& sides,
                            bool colour);
std::string comparison_json(const explain::Comparison& comparison, const ComparedSides& sides);

}  // namespace ensue
