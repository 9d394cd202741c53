#include "engine/native/kernel/schedule.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/native/kernel/simplify.hpp"
#include "plan/lockstep.hpp"

namespace ensue::native {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::ptrdiff_t most_lines_in_registers = 64;
constexpr std::size_t most_memory_bytes = std::size_t{8} << 30;

class Scheduler {
 public:
  explicit Scheduler(Kernel& kernel)
      : kernel_(kernel), nodes_(kernel.nodes), is_live_(live_nodes(kernel)) {}

  void run() {
    find_sinks();
    kernel_.is_sprawling = std::ranges::count_if(kernel_.lines, [&](const Line& line) {
                             return is_few(line);
                           }) > most_lines_in_registers;
    const std::vector<int> phase = assign_phases();
    std::vector<bool> is_gathered(nodes_.size());
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      if (!is_live_[id]) continue;
      if (nodes_[id].code == Code::gather) is_gathered[nodes_[id].operands[0]] = true;
      if (is_total(nodes_[id])) add_total(id, phase[id] - 1);
    }
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      if (is_gathered[id] && !is_in_memory(nodes_[id])) keep(id, pass(phase[id], nodes_[id].scope));
      if (is_live_[id] && nodes_[id].code == Code::line) add_line(nodes_[id].word, is_gathered[id]);
    }
    for (const Store& output : kernel_.outputs) {
      if (scope_of(output.value) != root)
        last_pass(scope_of(output.value)).outputs.push_back(output);
    }
    for (auto& [key, planned] : passes_) kernel_.passes.push_back(std::move(planned));
    keep_costly_nodes();
    lay_out();
  }

 private:
  static bool is_in_memory(const Node& node) {
    return node.code == Code::load || node.code == Code::line;
  }
  static bool is_total(const Node& node) { return node.code == Code::fold && node.scope == root; }
  bool is_few(const Line& line) const { return kernel_.scopes[line.scope].size <= most_resident; }
  ScopeId scope_of(NodeId id) const { return nodes_[id].scope; }

  // Whether an operand must be complete, over its whole loop, before the node can begin.
  int barrier(const Node& node, std::size_t operand) const {
    if (node.code == Code::gather) return operand == 0 && !is_in_memory(nodes_[node.operands[0]]);
    return is_total(node) && operand == 1;
  }

  void find_sinks() {
    sinks_.emplace_back(kernel_.fault, root);
    for (const Store& output : kernel_.outputs)
      sinks_.emplace_back(output.value, scope_of(output.value));
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      if (!is_live_[id] || nodes_[id].code != Code::line) continue;
      const Line& line = kernel_.lines[nodes_[id].word];
      sinks_.emplace_back(line.fed, line.scope);
    }
  }

  // The loop that slices lie in is there for them alone. It does all its work as soon as it can,
  // so that its edges are walked once, although the next pass is still to use their sums.
  void find_last_phases(const std::vector<int>& earliest) {
    std::vector<int> needed(kernel_.scopes.size());
    int last = 0;
    for (const auto& [id, scope] : sinks_) {
      last = std::max(last, earliest[id] - (scope == root ? 1 : 0));
      needed[scope] = std::max(needed[scope], earliest[id]);
    }
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      needed[scope_of(id)] = std::max(needed[scope_of(id)], earliest[id]);
      if (is_total(nodes_[id]))
        needed[nodes_[id].word] = std::max(needed[nodes_[id].word], earliest[id] - 1);
    }
    last_phases_.assign(kernel_.scopes.size(), last);
    last_phases_[root] = last + 1;
    for (ScopeId scope = 0; scope < kernel_.scopes.size(); ++scope) {
      if (!kernel_.scopes[scope].is_sliced()) continue;
      const ScopeId parent = kernel_.scopes[scope].parent;
      last_phases_[scope] = last_phases_[parent] = std::max(needed[scope], needed[parent]);
    }
  }

  // By node: the last phase that can be the first to have it. The root's own results are due only
  // after the last phase.
  std::vector<int> assign_phases() {
    std::vector<int> earliest(nodes_.size());
    const auto for_operands = [&](NodeId id, const auto& visit) {
      for (std::size_t i = 0; is_live_[id] && i < nodes_[id].operands.size(); ++i) {
        if (nodes_[id].operands[i] != nothing)
          visit(nodes_[id].operands[i], barrier(nodes_[id], i));
      }
    };
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      for_operands(id, [&](NodeId operand, int wait) {
        earliest[id] = std::max(earliest[id], earliest[operand] + wait);
      });
    }
    find_last_phases(earliest);
    std::vector<int> latest;
    latest.reserve(nodes_.size());
    for (const Node& node : nodes_) {
      latest.push_back(is_total(node) ? last_phases_[node.word] + 1 : last_phases_[node.scope]);
    }
    for (const auto& [id, scope] : sinks_) latest[id] = std::min(latest[id], last_phases_[scope]);
    for (NodeId id = nodes_.size(); id-- > 0;) {
      for_operands(id, [&](NodeId operand, int wait) {
        latest[operand] = std::min(latest[operand], latest[id] - wait);
      });
    }
    return latest;
  }

  Pass& pass(int phase, ScopeId scope) {
    if (kernel_.scopes[scope].is_sliced())
      return pass(phase, kernel_.scopes[scope].parent).slices[0];
    const auto [entry, is_new] = passes_.try_emplace({phase, scope}, Pass{scope});
    for (ScopeId rows = scope; is_new && rows < kernel_.scopes.size(); ++rows) {
      const Scope& inner = kernel_.scopes[rows];
      if (inner.parent == scope && inner.is_sliced()) entry->second.slices.push_back({rows});
    }
    return entry->second;
  }
  Pass& last_pass(ScopeId scope) { return pass(last_phases_[scope], scope); }

  ArrayId add_array(Rep rep, std::uint8_t bytes, std::size_t size) {
    kernel_.arrays.push_back({rep, bytes, size});
    return kernel_.arrays.size() - 1;
  }

  void add_total(NodeId id, int phase) {
    const Node& node = nodes_[id];
    const std::size_t size = kernel_.scopes[node.word].size;
    const ArrayId array = add_array(node.rep, bytes_for(node.rep),
                                    is_serial(node) ? padded(size) : blocks_in(size) * lanes);
    pass(phase, node.word).folds.push_back({id, array});
  }

  void keep(NodeId id, Pass& keeper) {
    keeper.kept.push_back(
        {id, add_array(nodes_[id].rep, bytes_for(nodes_[id].rep, kernel_.bounds[id]),
                       padded(kernel_.scopes[keeper.scope].size))});
  }

  // A line that is read at other positions must not be overwritten in the same step.
  void add_line(LineId id, bool is_gathered) {
    Line& line = kernel_.lines[id];
    line.slots = line.delay + (is_gathered || (kernel_.is_sprawling && is_few(line)) ? 1 : 0);
    const std::size_t size = slot_size(kernel_, line);
    line.array = add_array(line.rep, line.bytes, line.slots * size);
    Words& contents = kernel_.arrays[line.array].contents;
    contents = std::move(line.first);
    if (line.delay > 1) {
      contents.resize(size, Word{contents.back()});
      contents.push_back(line.rest);
    }
    if (line.scope != root) last_pass(line.scope).lines.push_back(id);
  }

  // Arithmetic is cheaper to repeat in a later pass than to store, but a row or a call is not.
  void keep_costly_nodes() {
    std::vector<std::uint32_t> first_pass(nodes_.size(), nothing);
    std::vector<std::uint32_t> last_seen(nodes_.size(), nothing);
    std::vector<bool> is_kept(nodes_.size());
    for (std::uint32_t number = 0; number < kernel_.passes.size(); ++number) {
      std::vector<NodeId> pending = results_of(kernel_, kernel_.passes[number]);
      while (!pending.empty()) {
        const NodeId id = pending.back();
        pending.pop_back();
        if (id == nothing || scope_of(id) == root || is_kept[id]) continue;
        if (std::exchange(last_seen[id], number) == number) continue;
        const Node& node = nodes_[id];
        const bool is_costly = node.code >= Code::call;
        if (is_costly && first_pass[id] != nothing && node.scope == kernel_.passes[number].scope) {
          keep(id, kernel_.passes[first_pass[id]]);
          is_kept[id] = true;
          continue;
        }
        first_pass[id] = number;
        pending.insert(pending.end(), node.operands.begin() + (node.code == Code::gather ? 1 : 0),
                       node.operands.end());
      }
      for (const Store& kept : kernel_.passes[number].kept) is_kept[kept.value] = true;
    }
  }

  void lay_out() {
    std::vector<bool> is_read(kernel_.arrays.size());
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      if (is_live_[id] && nodes_[id].code == Code::load) is_read[nodes_[id].word] = true;
    }
    for (const Scope& scope : kernel_.scopes) {
      if (scope.row_starts != nothing) is_read[scope.row_starts] = true;
      if (scope.is_sliced()) is_read[scope.row_ends] = true;
    }
    for (ArrayId id = 0; id < kernel_.arrays.size(); ++id) {
      Array& array = kernel_.arrays[id];
      if (array.bounds && !is_read[id]) {
        array.contents = Words();
        continue;
      }
      const std::size_t alignment = array.size == 1 ? sizeof(Word) : cache_line;
      array.offset = (kernel_.memory_bytes + alignment - 1) / alignment * alignment;
      // The gap keeps arrays of a round size from falling into the same sets of the cache.
      kernel_.memory_bytes =
          array.offset + (array.size * array.bytes) + (array.size == 1 ? 0 : cache_line);
    }
  }

  Kernel& kernel_;
  const std::vector<Node>& nodes_;
  std::vector<bool> is_live_;
  std::vector<std::pair<NodeId, ScopeId>> sinks_;
  std::vector<int> last_phases_;  ///< By scope.
  std::map<std::pair<int, ScopeId>, Pass> passes_;
};

}  // namespace

void schedule(Kernel& kernel) {
  Scheduler(kernel).run();
  if (kernel.memory_bytes > most_memory_bytes)
    throw Obstacle{{}, "its delays are too long for so many atoms"};
}

}  // namespace ensue::native
