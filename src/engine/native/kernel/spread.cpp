#include "engine/native/kernel/spread.hpp"

#include <algorithm>
#include <set>

#include "engine/native/kernel/simplify.hpp"

namespace ensue::native {
namespace {

std::vector<bool> find_varying_lines(const Kernel& kernel, std::span<const ArrayId> varied) {
  std::vector<bool> varies(kernel.nodes.size());
  std::vector<bool> lines(kernel.lines.size());
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (NodeId id = 0; id < kernel.nodes.size(); ++id) {
      const Node& node = kernel.nodes[id];
      varies[id] = (node.code == Code::load && std::ranges::count(varied, node.word) > 0) ||
                   (node.code == Code::line && lines[node.word]) ||
                   std::ranges::any_of(
                       node.operands, [&](NodeId part) { return part != nothing && varies[part]; });
    }
    for (LineId id = 0; id < lines.size(); ++id) {
      if (!lines[id] && varies[kernel.lines[id].fed]) lines[id] = has_grown = true;
    }
  }
  return lines;
}

// Whether a real is computed from what it was a step ago, so that it can never be finite again.
bool stays_spoilt(Builder& builder, NodeId real) {
  constexpr int depth = 8;
  const Kernel& kernel = builder.kernel();
  for (NodeId id = 0; id < real; ++id) {
    if (builder[id].code != Code::line) continue;
    const Line& line = kernel.lines[builder[id].word];
    if (line.delay == 1 && builder.taints(real, line.fed, 1) && builder.taints(id, real, depth)) {
      return true;
    }
  }
  return false;
}

// Only the other reals need checking in every step.
NodeId ever_failed(Builder& builder, NodeId fault) {
  auto [passing, checked] = builder.split_check(fault);
  NodeId lasting = no;
  for (std::set<NodeId> open{checked}; checked != nothing && !open.empty();) {
    const NodeId real = open.extract(std::prev(open.end())).value();
    if (const Node node = builder[real]; node.code == Code::taint) {
      open.insert({node.operands[0], node.operands[1]});
    } else {
      NodeId& flag = stays_spoilt(builder, real) ? lasting : passing;
      flag = builder.either(flag, builder.make(Code::not_finite, real));
    }
  }
  return builder.either(builder.ever(passing), lasting);
}

}  // namespace

bool can_spread(const Kernel& kernel) {
  const auto is_table = [](const Node& node) {
    return node.code != Code::fold &&
           (node.scope == root || node.code == Code::load || node.code == Code::position);
  };
  return std::ranges::all_of(kernel.nodes, is_table);
}

Kernel spread(Kernel kernel, std::span<const ArrayId> varied, std::size_t runs) {
  const std::vector<bool> varying_lines = find_varying_lines(kernel, varied);
  const std::vector<Node> nodes = std::move(kernel.nodes);
  Builder builder(std::move(kernel));
  Kernel& many = builder.kernel();
  const ScopeId scope = builder.loop(runs);
  for (const ArrayId array : varied) many.arrays[array].size = padded(runs);
  rename_results(
      many, rebuild(nodes, builder, [&](Node node) {
        const bool is_line = node.code == Code::line && varying_lines[node.word];
        if (!is_line && (node.code != Code::load || std::ranges::count(varied, node.word) == 0))
          return nothing;
        if (is_line) many.lines[node.word].scope = scope;
        node.scope = scope;
        return builder.add(node);
      }));
  const NodeId has_failed = ever_failed(builder, std::exchange(many.fault, no));
  many.outputs.push_back({has_failed, nothing});
  for (Store& output : many.outputs) {
    output.array = builder.array(builder[output.value].scope, builder[output.value].rep);
  }
  return std::move(many);
}

}  // namespace ensue::native
