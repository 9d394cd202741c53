// Measures and verdicts that the kernel keeps up as it goes, so that a run needs no observer.
// They mirror check/tally, for runs in which nothing goes wrong.
#pragma once

#include "engine/native/lower/expressions.hpp"

namespace ensue::native {

/// What a measure or a property would come to if the run ended with this step. Where its fault
/// flag is set, only the checker can tell. Throws an Obstacle if it needs more than the present.
Lowered lower_summary(Expressions& expressions, const Clock& clock, ExprId id);

}  // namespace ensue::native
