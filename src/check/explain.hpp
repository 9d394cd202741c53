// Says why a property does not hold: it follows the formula down to the first witnesses, and
// quotes the parts that decide the matter there, with the values that they read.
#pragma once

#include "check/judge.hpp"

namespace ensue::checking {

/// Gives the finding its time, bindings and reasons, and its errors if its verdict is `error`.
/// The formula's grade is at most `grade`, which is not `yes`.
void explain(Judge& judge, const Formula& formula, Grade grade, Finding& finding);

/// Words a failure that is an error, at its place.
Diagnostic describe_failure(const Model& model, Value failure);

}  // namespace ensue::checking
