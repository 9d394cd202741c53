// Parameters, sorts, states, functions and the step: what other statements refer to by name.
#pragma once

#include "resolve/context.hpp"

namespace ensue::resolve {

/// Works out the parameters, sorts, states, definitions and the time line, and reports their
/// errors. Returns all declarations, each after those that it mentions.
std::vector<Declaration*> resolve_declarations(Context& context, const Overrides& overrides);

/// Throws an Error unless the run ends after it starts.
void check_time_line(const Model& model, Span end);

/// For Context::need alone.
void work_out(Context& context, Declaration& declaration);

}  // namespace ensue::resolve
