// Takes out the lines that give one value for ever, or what another line gives.
#pragma once

#include <absl/functional/function_ref.h>

#include "engine/native/kernel/builder.hpp"

namespace ensue::native {

/// A state that starts with a value, and gets one from a rule whenever it has one, always has one.
/// Such facts hold only by induction, so all of them are assumed, and those that the kernel then
/// fails to uphold are given up until the rest stand.
Kernel without_needless_lines(Kernel kernel);

/// By node: whether the fault flag or an output depends on it, now or through a line.
std::vector<bool> live_nodes(const Kernel& kernel);

/// Builds a kernel's nodes again, so that what has become known is folded in. `replace` gets each
/// with its new operands, and gives what is to stand for it, or `nothing`. Gives the new ids.
std::vector<NodeId> rebuild(std::span<const Node> nodes, Builder& builder,
                            absl::FunctionRef<NodeId(const Node&)> replace);
/// Makes the lines, the outputs and the fault flag refer to the new nodes.
void rename_results(Kernel& kernel, std::span<const NodeId> renamed);

}  // namespace ensue::native
