// Reads what a user asks about: `wet(ann)`, `at(ann, park)`, `level(1) = 0.5`, `not raining`.
#pragma once

#include "explain/answer.hpp"
#include "explain/past.hpp"
#include "explain/why.hpp"

namespace ensue::explain {

/// Focuses the past on it. Throws an Error for what is no atom of the model, or no time of its run.
Lead read_question(Past& past, const Question& question);

}  // namespace ensue::explain
