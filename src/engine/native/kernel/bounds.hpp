// What is known of a number before the run. It lets most checks for overflow and NaN be left out.
#pragma once

#include <span>

#include "engine/native/kernel/kernel.hpp"

namespace ensue::native {

Bounds bounds_of_words(Rep rep, std::span<const Word> words);
/// `known` has the bounds of the earlier nodes.
Bounds bounds_of_node(const Kernel& kernel, const Node& node, std::span<const Bounds> known);
/// Of the sum, difference or product, if it does not wrap round.
Bounds bounds_of_result(Code code, Bounds a, Bounds b);

}  // namespace ensue::native
