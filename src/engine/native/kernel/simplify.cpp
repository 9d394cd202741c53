#include "engine/native/kernel/simplify.hpp"

#include <algorithm>

#include "engine/native/kernel/builder.hpp"

namespace ensue::native {
namespace {

/// Giving up one assumption may topple the next, all along a chain of states. After this many
/// rounds they are all given up, so that the work stays linear.
constexpr int most_rounds = 24;

// Builds the nodes again, with constants in place of the assumed lines. Gives their new ids.
std::vector<NodeId> rebuild(const std::vector<Node>& nodes, const std::vector<bool>& assumed,
                            Builder& builder) {
  std::vector<NodeId> renamed;
  renamed.reserve(nodes.size());
  for (Node node : nodes) {
    for (NodeId& operand : node.operands) {
      if (operand != nothing) operand = renamed[operand];
    }
    const auto [a, b, c, d, e] = node.operands;
    if (node.code == Code::line && assumed[node.word]) {
      renamed.push_back(builder.constant(node.rep, builder.kernel().lines[node.word].first[0]));
    } else if (node.code == Code::gather) {
      renamed.push_back(builder.gather(a, b));
    } else if (node.code == Code::fold) {
      renamed.push_back(builder.fold(node.fold, node.word, a, b, c));
    } else if (node.code >= Code::add && node.code <= Code::select) {
      renamed.push_back(builder.make(node.code, a, b, c));
    } else {
      renamed.push_back(builder.add(node));
    }
  }
  return renamed;
}

}  // namespace

Kernel without_constant_lines(Kernel kernel) {
  std::vector<bool> assumed;
  for (const Line& line : kernel.lines) {
    const auto is_first = [&](Word word) { return word == line.first[0]; };
    assumed.push_back(std::ranges::all_of(line.first, is_first) &&
                      (line.delay == 1 || is_first(line.rest)) && line.rep == Rep::flag);
  }
  const std::vector<Node> nodes = std::move(kernel.nodes);
  for (int round = 1;; ++round) {
    Builder builder(kernel.steps);
    kernel.nodes = builder.kernel().nodes;
    builder.kernel() = std::move(kernel);
    const std::vector<NodeId> renamed = rebuild(nodes, assumed, builder);
    bool stands = true;
    for (LineId id = 0; id < assumed.size(); ++id) {
      const Line& line = builder.kernel().lines[id];
      if (!assumed[id] || builder.word_of(renamed[line.fed]) == line.first[0]) continue;
      assumed[id] = stands = false;
    }
    kernel = std::move(builder.kernel());
    if (stands) {
      for (Line& line : kernel.lines) line.fed = renamed[line.fed];
      for (Store& output : kernel.outputs) output.value = renamed[output.value];
      kernel.fault = renamed[kernel.fault];
      return kernel;
    }
    if (round == most_rounds) assumed.assign(assumed.size(), false);
  }
}

}  // namespace ensue::native
