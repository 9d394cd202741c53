#include "engine/native/kernel/simplify.hpp"

#include <algorithm>
#include <map>

namespace ensue::native {
namespace {

/// Giving up one assumption may topple the next, all along a chain of states. After this many
/// rounds they are all given up, so that the work stays linear.
constexpr int most_rounds = 24;

// By line: the first that is fed the same and starts alike.
std::vector<LineId> find_twins(const std::vector<Line>& lines) {
  std::map<std::tuple<NodeId, ScopeId, std::size_t, Word>, LineId> firsts;
  std::vector<LineId> twins;
  for (LineId id = 0; id < lines.size(); ++id) {
    const Line& line = lines[id];
    const LineId other =
        firsts.try_emplace({line.fed, line.scope, line.delay, line.rest}, id).first->second;
    twins.push_back(
        lines[other].first == line.first && lines[other].is_finite == line.is_finite ? other : id);
  }
  return twins;
}

}  // namespace

std::vector<bool> live_nodes(const Kernel& kernel) {
  std::vector<bool> is_live(kernel.nodes.size());
  std::vector<NodeId> pending{kernel.fault};
  for (const Store& output : kernel.outputs) pending.push_back(output.value);
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (id == nothing || is_live[id]) continue;
    is_live[id] = true;
    const Node& node = kernel.nodes[id];
    pending.insert(pending.end(), node.operands.begin(), node.operands.end());
    if (node.code == Code::line) pending.push_back(kernel.lines[node.word].fed);
  }
  return is_live;
}

std::vector<NodeId> rebuild(std::span<const Node> nodes, Builder& builder,
                            absl::FunctionRef<NodeId(const Node&)> replace) {
  std::vector<NodeId> renamed;
  renamed.reserve(nodes.size());
  for (Node node : nodes) {
    for (NodeId& operand : node.operands) {
      if (operand != nothing) operand = renamed[operand];
    }
    const NodeId replacement = replace(node);
    renamed.push_back(replacement != nothing ? replacement : builder.remake(node));
  }
  return renamed;
}

void rename_results(Kernel& kernel, std::span<const NodeId> renamed) {
  for (Line& line : kernel.lines) line.fed = renamed[line.fed];
  for (Store& output : kernel.outputs) output.value = renamed[output.value];
  kernel.fault = renamed[kernel.fault];
}

Kernel without_needless_lines(Kernel kernel) {
  std::vector<bool> assumed;
  for (const Line& line : kernel.lines) {
    const auto is_first = [&](Word word) { return word == line.first[0]; };
    assumed.push_back(std::ranges::all_of(line.first, is_first) &&
                      (line.delay == 1 || is_first(line.rest)));
  }
  const std::vector<LineId> twins = find_twins(kernel.lines);
  const std::vector<Node> nodes = std::move(kernel.nodes);
  for (LineId id = 0; id < assumed.size(); ++id) {
    // A number that is assumed to stay would spread through all that reads it, and seldom does.
    const Node& fed = nodes[kernel.lines[id].fed];
    if (fed.rep != Rep::flag && fed.code != Code::constant) assumed[id] = false;
  }
  for (int round = 1;; ++round) {
    Builder builder(std::move(kernel));
    const std::vector<Line>& lines = builder.kernel().lines;
    const std::vector<NodeId> renamed = rebuild(nodes, builder, [&](Node node) {
      if (node.code != Code::line) return nothing;
      if (assumed[node.word]) return builder.constant(node.rep, lines[node.word].first[0]);
      node.word = twins[node.word];
      return builder.add(node);
    });
    bool stands = true;
    for (LineId id = 0; id < assumed.size(); ++id) {
      if (!assumed[id] || builder.word_of(renamed[lines[id].fed]) == lines[id].first[0]) continue;
      assumed[id] = stands = false;
    }
    kernel = std::move(builder.kernel());
    if (stands) {
      rename_results(kernel, renamed);
      return kernel;
    }
    if (round == most_rounds) assumed.assign(assumed.size(), false);
  }
}

}  // namespace ensue::native
