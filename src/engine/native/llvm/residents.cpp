#include "engine/native/llvm/residents.hpp"

namespace ensue::native {

ScopeId resident_scope(const Kernel& kernel) {
  const auto joins_lanes = [&](const Node& node) {
    return node.code == Code::fold ||
           (node.code == Code::gather && kernel.nodes[node.operands[0]].code != Code::load);
  };
  if (kernel.passes.size() != 1 || std::ranges::any_of(kernel.nodes, joins_lanes)) return root;
  const ScopeId scope = kernel.passes.front().scope;
  const std::size_t size = kernel.scopes[scope].size;
  return size % lanes == 0 && size <= most_resident ? scope : root;
}

Residents::Residents(Frame& frame, ScopeId loop)
    : frame_(frame),
      kernel_(frame.kernel),
      nodes_(kernel_.nodes),
      ir_(frame.ir),
      loop_(loop),
      scalars_(frame, root, 1, ir_.getInt64(0), nullptr, {}),
      vectors_(frame, loop, kernel_.scopes[loop].size, ir_.getInt64(0), nullptr, [this](NodeId id) {
        return ir_.CreateVectorSplat(kernel_.scopes[loop_].size, scalars_[id]);
      }) {}

Residents::Values Residents::enter() {
  Values held;
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    const Node& node = nodes_[id];
    if (!is_here(id)) continue;
    if (node.code == Code::load && kernel_.arrays[node.word].offset != SIZE_MAX &&
        !kernel_.is_sprawling) {
      home(id)[id];
    }
    if (node.code != Code::line || line_of(id).array == nothing) continue;
    (line_of(id).slots == 1 ? registers_ : rings_).push_back(id);
    if (line_of(id).slots == 1) held.push_back(home(id).load(line_of(id).array, ir_.getInt64(0)));
  }
  return held;
}

// LLVM would join the blocks again, were it not for a way out that it cannot know is never taken.
void Residents::start_block() {
  llvm::BasicBlock* const next = new_block(ir_);
  llvm::BasicBlock* const out = new_block(ir_);
  ir_.CreateCondBr(ir_.CreateICmpEQ(frame_.step, ir_.getInt64(--no_step_)), out, next);
  llvm::IRBuilder<>(out).CreateRet(frame_.step);
  ir_.SetInsertPoint(next);
}

void Residents::begin_step(llvm::Value* step, const Values& held) {
  frame_.step = step;
  frame_.entry = ir_.GetInsertBlock();
  llvm::BasicBlock* const body = new_block(ir_);
  ir_.CreateBr(body);
  ir_.SetInsertPoint(body);
  for (std::size_t i = 0; i < registers_.size(); ++i) {
    home(registers_[i]).define(registers_[i], held[i]);
  }
  if (kernel_.is_sprawling) return;
  for (const NodeId ring : rings_) home(ring)[ring];
}

void Residents::write_ring(NodeId id) {
  const Line& line = line_of(id);
  home(id).store(line.array, scalars_.slot_of(line, true), home(id)[line.fed]);
}

void Residents::write_output(const Store& output) {
  home(output.value).store(output.array, ir_.getInt64(0), home(output.value)[output.value]);
}

void Residents::end_step(Values& held) {
  if (kernel_.is_sprawling) return write_piecemeal();
  for (std::size_t i = 0; i < registers_.size(); ++i) {
    held[i] = home(registers_[i])[line_of(registers_[i]).fed];
  }
  for (const NodeId ring : rings_) write_ring(ring);
}

void Residents::leave(const Values& held) {
  if (kernel_.is_sprawling) return;
  for (const Store& output : kernel_.outputs) {
    if (is_here(output.value)) write_output(output);
  }
  for (std::size_t i = 0; i < registers_.size(); ++i) {
    home(registers_[i]).store(line_of(registers_[i]).array, ir_.getInt64(0), held[i]);
  }
}

std::vector<NodeId> Residents::needed_here() const {
  std::vector<bool> is_needed(nodes_.size());
  is_needed[kernel_.fault] = true;
  for (const NodeId ring : rings_) is_needed[line_of(ring).fed] = true;
  for (const Store& output : kernel_.outputs) is_needed[output.value] = true;
  std::vector<NodeId> needed;
  for (NodeId id = nodes_.size(); id-- > 0;) {
    if (!is_needed[id] || !is_here(id)) continue;
    needed.push_back(id);
    for (const NodeId operand : nodes_[id].operands) {
      if (operand != nothing && nodes_[id].code != Code::fold) is_needed[operand] = true;
    }
  }
  std::ranges::reverse(needed);
  return needed;
}

// LLVM's time grows with the square of a block's length, and of the values that are live at once.
// So each result is stored as soon as it is known, and each short block loads afresh what it reads.
void Residents::write_piecemeal() {
  constexpr std::size_t nodes_in_block = 48;
  std::multimap<NodeId, std::function<void()>> stores;
  for (const NodeId ring : rings_)
    stores.emplace(line_of(ring).fed, [=, this] { write_ring(ring); });
  for (const Store& output : kernel_.outputs) {
    stores.emplace(output.value, [=, this] { write_output(output); });
  }
  const auto is_stored = [&](NodeId id) {
    return id != nothing && (nodes_[id].code == Code::line || nodes_[id].code == Code::load);
  };
  std::vector<NodeId> read;
  for (const NodeId id : needed_here()) {
    if (!is_stored(id)) home(id)[id];
    for (auto [store, end] = stores.equal_range(id); store != end; ++store) store->second();
    read.push_back(id);
    if (read.size() < nodes_in_block) continue;
    for (const NodeId user : std::exchange(read, {})) {
      const auto [a, b, c, d, e] = nodes_[user].operands;
      for (const NodeId part : {user, a, b, c, d, e}) {
        if (is_stored(part)) scalars_.forget(part);
        if (is_stored(part) || (part != nothing && nodes_[part].scope == root))
          vectors_.forget(part);
      }
    }
    start_block();
  }
}

}  // namespace ensue::native
