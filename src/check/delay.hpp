// Recognises a variable that is a delay, as in `exists D in 0..50: q @ (T + D)`.
#pragma once

#include "check/formula.hpp"

namespace ensue::checking {

/// Nothing, unless it is one in all the conjuncts that have it.
std::optional<Delay> delay_in(Dependence& dependence, const Formulas& conjuncts,
                              VariableId variable);

}  // namespace ensue::checking
