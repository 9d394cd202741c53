// Writes the nodes of one scope as LLVM instructions, on demand and each once.
//
// The same code serves the root, a loop of vectors and a row; only the width differs. Whatever
// lies outside the scope is fetched from the emitter around it.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <functional>
#include <map>
#include <unordered_map>

#include "engine/native/kernel/kernel.hpp"

namespace ensue::native {

/// What all emitters of one function share.
struct Frame {
  const Kernel& kernel;
  llvm::IRBuilder<>& ir;
  llvm::Value* memory;
  llvm::Value* step;
  /// Nodes that an earlier pass left in memory.
  const std::unordered_map<NodeId, ArrayId>& kept;
  /// The folds over rows that the function needs, so that those over the same rows share a loop.
  std::vector<NodeId> row_folds = {};
  /// The block for what is the same throughout a pass, or a step.
  llvm::BasicBlock* entry = nullptr;
  /// Where rings are read or written in this step: by their slots, the offset, and a slot's size.
  std::map<std::array<std::size_t, 3>, llvm::Value*> ring_places = {};
};

class Emitter {
 public:
  using Outside = std::function<llvm::Value*(NodeId)>;

  /// `position` is that of the first lane. `valid`, if given, masks the lanes past the loop's end.
  Emitter(Frame& frame, ScopeId scope, unsigned width, llvm::Value* position, llvm::Value* valid,
          Outside outside);

  llvm::Value* operator[](NodeId id);
  void define(NodeId id, llvm::Value* value) { values_[id] = value; }
  void forget(NodeId id) { values_.erase(id); }

  llvm::Value* position() const { return position_; }
  llvm::Type* type_of(Rep rep) const;
  llvm::Value* load(ArrayId array, llvm::Value* position);
  void store(ArrayId array, llvm::Value* position, llvm::Value* value);
  /// Where in its ring a line is read in this step, or written.
  llvm::Value* slot_of(const Line& line, bool is_write);

  /// The result of a fold over no terms, and one more term folded in.
  llvm::Value* identity_of(const Node& fold) const;
  llvm::Value* folded(const Node& fold, llvm::Value* total, llvm::Value* term);
  /// Makes all the frame's folds over rows in one walk, and calls `store` at each of its vectors.
  void walk_slices(const Pass& slices, const std::function<void(Emitter&)>& store);

 private:
  using Values = llvm::SmallVector<llvm::Value*, 4>;

  bool is_kept(NodeId id) const { return frame_.kept.contains(id) && nodes_[id].scope == scope_; }
  std::vector<NodeId> missing_for(std::vector<NodeId> pending) const;
  void prepare(std::vector<NodeId> wanted);
  llvm::Value* emit(NodeId id);
  llvm::Value* emit_operation(NodeId id);
  llvm::Value* operate(const Node& node, llvm::Type* type, llvm::Value* a, llvm::Value* b);
  llvm::Value* emit_select(const Node& node);
  llvm::Value* tainted(llvm::Value* cause, llvm::Value* value) const;
  llvm::Value* emit_gather(const Node& node);
  llvm::Value* emit_call(const Node& node);
  void emit_row_folds(NodeId id);
  Values first_totals(const std::vector<NodeId>& folds) const;
  void add_terms(const std::vector<NodeId>& folds, Values& totals);
  Values walk_row(const std::vector<NodeId>& folds, llvm::Value* lane);
  llvm::Value* if_any(llvm::Value* guard, llvm::Value* otherwise,
                      const std::function<llvm::Value*()>& compute);
  Values where(llvm::Value* guard, const Values& otherwise,
               const std::function<Values(llvm::Value*)>& compute);

  llvm::Value* address(ArrayId array, llvm::Value* position);
  llvm::Align alignment_of(ArrayId array) const;
  llvm::Type* stored_type(ArrayId array) const;
  llvm::Value* widened(llvm::Value* stored, Rep rep);
  llvm::Value* in_lane(llvm::Value* value, llvm::Value* lane);
  llvm::Type* wide(llvm::Type* element) const;

  Frame& frame_;
  const std::vector<Node>& nodes_;
  llvm::IRBuilder<>& ir_;
  ScopeId scope_;
  unsigned width_;
  llvm::Value* position_;
  llvm::Value* valid_;
  Outside outside_;
  std::unordered_map<NodeId, llvm::Value*> values_;
};

/// Emits `do body while (++i < end)` from `first`, in strides. The body maps the carried values to
/// their successors, and the last of those are returned.
llvm::SmallVector<llvm::Value*, 4> emit_loop(
    llvm::IRBuilder<>& ir, llvm::Value* first, llvm::Value* end, std::size_t stride,
    llvm::ArrayRef<llvm::Value*> carried,
    const std::function<void(llvm::Value*, llvm::SmallVector<llvm::Value*, 4>&)>& body);

llvm::BasicBlock* new_block(llvm::IRBuilder<>& ir);

/// The folds over rows that these nodes need, short of what is kept.
std::vector<NodeId> row_folds_under(const Frame& frame, std::vector<NodeId> pending);

}  // namespace ensue::native
