// Parameters, sorts, states, functions and the step: what other statements refer to by name.
#pragma once

#include "resolve/context.hpp"

namespace ensue::resolve {

/// Tells each parameter which `set` or `--set` gives its value. Call it before any is needed.
void assign_parameters(Context& context, const Overrides& overrides);

/// For Context::need alone.
void work_out(Context& context, Declaration& declaration);

/// Reads an expression from the command line. Its errors have no place, so they name the option.
void with_option(Context& context, const std::string& option, const std::string& text,
                 const std::function<void(const Node&)>& use);

}  // namespace ensue::resolve
