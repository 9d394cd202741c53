// Expressions that must be known before the run: parameters, bounds, defaults, times and delays.
#pragma once

#include "resolve/context.hpp"

namespace ensue::resolve {

/// A definite, finite value. The sort, if there is one, only tells how to read names.
Value constant_value(Context& context, const Node& node, SortId sort = none);
/// Canonical, and checked to be in the sort.
Value constant_in(Context& context, const Node& node, SortId sort);
Time constant_time(Context& context, const Node& node);

/// Of an expression that is in the model.
Value evaluate_constant(Context& context, ExprId id);
Time evaluate_time(Context& context, ExprId id);

/// An integer or a real. Throws an Error if it is too large.
Value number_value(const Node& number, bool is_negative = false);

}  // namespace ensue::resolve
