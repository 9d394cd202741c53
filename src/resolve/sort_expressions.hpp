// Sorts as they are written: `Agent`, `1..n`, `{srs(Item), bias}`, `Stimulus + Body`.
#pragma once

#include "resolve/context.hpp"

namespace ensue::resolve {

/// Finds the elements that declarations list, before any sort is worked out.
void declare_elements(Context& context);

SortId resolve_sort(Context& context, const Node& node);
/// Always a new sort, with this name.
SortId resolve_sort(Context& context, const Node& node, const std::string& name);

/// Throws an Error unless a bound of a range is whole.
std::int64_t whole_bound(const Model& model, Value bound, Span span);

}  // namespace ensue::resolve
