// Patterns that pick out atoms: what is shown, what is recorded, what is closed-world.
#pragma once

#include <cstdint>
#include <vector>

#include "model/terms.hpp"

namespace ensue {

struct Pattern {
  enum class Shape : std::uint8_t {
    wildcard,
    constant,
    compound,  ///< With no arguments, a name.
    functor,   ///< A name with any arguments, as `feeling` in `--record feeling`.
  };

  Shape shape = Shape::wildcard;
  Symbol functor = 0;
  std::vector<Pattern> arguments = {};
  Value constant = {};
  /// Wildcards with the same label, other than `none`, match the same term.
  std::uint32_t label = none;

  /// Whether it matches the atom `name(values)`. A valued atom is given without its value.
  bool matches(const Terms& terms, Symbol name, Values values) const;
};

}  // namespace ensue
