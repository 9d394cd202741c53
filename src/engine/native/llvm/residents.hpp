// The part of a step that needs no pass: the root, and perhaps one short loop. Its lines of one
// step stay in registers throughout a call, and so do the driver's inputs.
#pragma once

#include "engine/native/llvm/emitter.hpp"

namespace ensue::native {

/// The only loop, if it is a few whole vectors whose lanes never meet; otherwise the root.
ScopeId resident_scope(const Kernel& kernel);

class Residents {
 public:
  using Values = llvm::SmallVector<llvm::Value*, 4>;

  Residents(Frame& frame, ScopeId loop);

  Emitter& scalars() { return scalars_; }
  /// Before the first step. Gives what the registers hold.
  Values enter();
  void begin_step(llvm::Value* step, const Values& held);
  void end_step(Values& held);
  void leave(const Values& held);

 private:
  bool is_here(NodeId id) const { return nodes_[id].scope == root || nodes_[id].scope == loop_; }
  Emitter& home(NodeId id) { return nodes_[id].scope == root ? scalars_ : vectors_; }
  const Line& line_of(NodeId id) const { return kernel_.lines[nodes_[id].word]; }
  void write_ring(NodeId id);
  void write_output(const Store& output);
  std::vector<NodeId> needed_here() const;
  void write_piecemeal();
  void start_block();

  Frame& frame_;
  const Kernel& kernel_;
  const std::vector<Node>& nodes_;
  llvm::IRBuilder<>& ir_;
  ScopeId loop_;
  Emitter scalars_;
  Emitter vectors_;
  std::vector<NodeId> registers_;
  std::vector<NodeId> rings_;
  std::int64_t no_step_ = 0;
};

}  // namespace ensue::native
