// Definitions: the sorts of their arguments, their types, and their cases.
//
// A definition declares no type, and through `prev` its type can depend on itself. So each case is
// tried, and tried again whenever something that it reads has changed, until nothing changes.
// Types only widen and sorts of arguments only narrow, so that ends.
#pragma once

#include <vector>

#include "resolve/context.hpp"

namespace ensue::resolve {

/// From the heads of its cases alone.
void read_argument_sorts(Context& context, const Declaration& definition);

/// Adds every definition to the model. The declarations have been worked out, in this order.
void add_definitions(Context& context, const std::vector<Declaration*>& order);

}  // namespace ensue::resolve
