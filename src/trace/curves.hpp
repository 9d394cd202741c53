// An old model has no valued states: `price(t, 9.5)` and `price(t, 9.6)` are two atoms. Cutting the
// number out leaves their stem, a term with a hole, which may turn out to name one curve.
#pragma once

#include <vector>

#include "model/pattern.hpp"

namespace ensue {

/// In the atoms that match, the number is not the last one, but lies along this path of arguments.
struct NumberPlace {
  Pattern atoms;
  std::vector<std::uint32_t> path;
};

struct CutAtom {
  Value stem;    ///< The hole is an unknown value.
  Value number;  ///< Unknown if the atom has none; the stem is then the whole atom.
};

CutAtom cut_number(Terms& terms, Symbol name, Values arguments,
                   const std::vector<NumberPlace>& places);

Value with_hole_filled(Terms& terms, Value stem, Value filling);

/// `price(t)`. A list or a `|` cannot lose a member, and gets a `_`.
Value without_hole(Terms& terms, Value stem);

}  // namespace ensue
