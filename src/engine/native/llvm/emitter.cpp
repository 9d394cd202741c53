#include "engine/native/llvm/emitter.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "engine/native/llvm/draws.hpp"
#include "engine/native/llvm/sleef.hpp"

namespace ensue::native {
namespace {

namespace Intrinsic = llvm::Intrinsic;

/// Gathers between the loads of a long array throw the processor's own prefetching off.
constexpr std::size_t most_unfetched_bytes = std::size_t{1} << 20;
constexpr std::size_t positions_ahead = 192;

// The operands that are computed along with a node: not the source of a gather, which is in memory.
llvm::ArrayRef<NodeId> computed_operands(const Node& node) {
  return llvm::ArrayRef(node.operands).drop_front(node.code == Code::gather ? 1 : 0);
}

// Walks down from some nodes, visiting each once, for as long as `enter` returns true.
template <class Enter>
void descend(const std::vector<Node>& nodes, std::vector<NodeId> pending, const Enter& enter) {
  std::unordered_set<NodeId> seen;
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (id == nothing || !seen.insert(id).second || !enter(id)) continue;
    const llvm::ArrayRef operands = computed_operands(nodes[id]);
    pending.insert(pending.end(), operands.begin(), operands.end());
  }
}

}  // namespace

llvm::BasicBlock* new_block(llvm::IRBuilder<>& ir) {
  return llvm::BasicBlock::Create(ir.getContext(), "", ir.GetInsertBlock()->getParent());
}

llvm::SmallVector<llvm::Value*, 4> emit_loop(
    llvm::IRBuilder<>& ir, llvm::Value* first, llvm::Value* end, std::size_t stride,
    llvm::ArrayRef<llvm::Value*> carried,
    const std::function<void(llvm::Value*, llvm::SmallVector<llvm::Value*, 4>&)>& body) {
  llvm::BasicBlock* const before = ir.GetInsertBlock();
  llvm::BasicBlock* const top = new_block(ir);
  ir.CreateBr(top);
  ir.SetInsertPoint(top);
  const auto enter = [&](llvm::Value* initial) {
    llvm::PHINode* const phi = ir.CreatePHI(initial->getType(), 2);
    phi->addIncoming(initial, before);
    return phi;
  };
  llvm::PHINode* const index = enter(first);
  llvm::SmallVector<llvm::PHINode*, 4> phis;
  for (llvm::Value* const initial : carried) phis.push_back(enter(initial));
  llvm::SmallVector<llvm::Value*, 4> values(phis.begin(), phis.end());
  body(index, values);
  llvm::Value* const next = ir.CreateNSWAdd(index, ir.getInt64(stride));
  index->addIncoming(next, ir.GetInsertBlock());
  for (std::size_t i = 0; i < phis.size(); ++i)
    phis[i]->addIncoming(values[i], ir.GetInsertBlock());
  llvm::BasicBlock* const after = new_block(ir);
  ir.CreateCondBr(ir.CreateICmpSLT(next, end), top, after);
  ir.SetInsertPoint(after);
  return values;
}

std::vector<NodeId> row_folds_under(const Frame& frame, std::vector<NodeId> pending) {
  std::vector<NodeId> folds;
  descend(frame.kernel.nodes, std::move(pending), [&](NodeId id) {
    const Node& node = frame.kernel.nodes[id];
    if (node.scope == root || frame.kept.contains(id)) return false;
    if (node.code == Code::fold) folds.push_back(id);
    return true;
  });
  std::ranges::sort(folds);
  return folds;
}

Emitter::Emitter(Frame& frame, ScopeId scope, unsigned width, llvm::Value* position,
                 llvm::Value* valid, Outside outside)
    : frame_(frame),
      nodes_(frame.kernel.nodes),
      ir_(frame.ir),
      scope_(scope),
      width_(width),
      position_(position),
      valid_(valid),
      outside_(std::move(outside)) {}

llvm::Type* Emitter::wide(llvm::Type* element) const {
  return width_ == 1 ? element : llvm::FixedVectorType::get(element, width_);
}

llvm::Type* Emitter::type_of(Rep rep) const {
  return wide(rep == Rep::real ? ir_.getDoubleTy() : ir_.getIntNTy(rep == Rep::flag ? 1 : 64));
}

llvm::Type* Emitter::stored_type(ArrayId array) const {
  const Array& stored = frame_.kernel.arrays[array];
  return stored.rep == Rep::real ? ir_.getDoubleTy() : ir_.getIntNTy(stored.bytes * 8);
}

llvm::Align Emitter::alignment_of(ArrayId array) const {
  return llvm::Align(frame_.kernel.arrays[array].bytes * std::min<std::size_t>(width_, lanes));
}

llvm::Value* Emitter::address(ArrayId array, llvm::Value* position) {
  llvm::Value* const start = ir_.CreateConstInBoundsGEP1_64(ir_.getInt8Ty(), frame_.memory,
                                                            frame_.kernel.arrays[array].offset);
  return ir_.CreateInBoundsGEP(stored_type(array), start, position);
}

llvm::Value* Emitter::widened(llvm::Value* stored, Rep rep) {
  if (rep == Rep::flag) return ir_.CreateIsNotNull(stored);
  return rep == Rep::real ? stored : ir_.CreateSExt(stored, type_of(rep));
}

llvm::Value* Emitter::load(ArrayId array, llvm::Value* position) {
  if (const Array& stored = frame_.kernel.arrays[array];
      width_ > 1 && stored.bytes > 1 && stored.size * stored.bytes > most_unfetched_bytes) {
    llvm::Value* const later =
        ir_.CreateConstGEP1_64(stored_type(array), address(array, position), positions_ahead);
    ir_.CreateIntrinsic(Intrinsic::prefetch, {ir_.getPtrTy()},
                        {later, ir_.getInt32(0), ir_.getInt32(3), ir_.getInt32(1)});
  }
  return widened(ir_.CreateAlignedLoad(wide(stored_type(array)), address(array, position),
                                       alignment_of(array)),
                 frame_.kernel.arrays[array].rep);
}

void Emitter::store(ArrayId array, llvm::Value* position, llvm::Value* value) {
  if (frame_.kernel.arrays[array].rep != Rep::real) {
    value = ir_.CreateZExtOrTrunc(value, wide(stored_type(array)));
  }
  ir_.CreateAlignedStore(value, address(array, position), alignment_of(array));
}

llvm::Value* Emitter::slot_of(const Line& line, bool is_write) {
  if (line.slots == 1) return ir_.getInt64(0);
  const std::size_t offset = is_write ? line.delay % line.slots : 0;
  const std::size_t size = slot_size(frame_.kernel, line);
  llvm::Value*& place = frame_.ring_places[{line.slots, offset, size}];
  if (place != nullptr) return place;
  const llvm::IRBuilderBase::InsertPointGuard restore(ir_);
  ir_.SetInsertPoint(frame_.entry->getTerminator());
  llvm::Value* const step = ir_.CreateAdd(frame_.step, ir_.getInt64(offset));
  return place = ir_.CreateMul(ir_.CreateURem(step, ir_.getInt64(line.slots)), ir_.getInt64(size));
}

// The nodes of this scope and outside it that are still to be written, operands first. The walk
// passes through rows, so that all they need from here is at hand before they begin.
std::vector<NodeId> Emitter::missing_for(std::vector<NodeId> pending) const {
  std::vector<NodeId> missing;
  descend(nodes_, std::move(pending), [&](NodeId id) {
    if (values_.contains(id)) return false;
    if (nodes_[id].scope <= scope_) missing.push_back(id);
    return nodes_[id].scope >= scope_ && !is_kept(id);
  });
  std::ranges::sort(missing);
  return missing;
}

void Emitter::prepare(std::vector<NodeId> wanted) {
  for (const NodeId id : missing_for(std::move(wanted))) {
    if (!values_.contains(id)) define(id, emit(id));
  }
}

llvm::Value* Emitter::operator[](NodeId id) {
  if (!values_.contains(id)) prepare({id});
  return values_.at(id);
}

llvm::Value* Emitter::emit(NodeId id) {
  const Node& node = nodes_[id];
  if (node.code == Code::constant) {
    if (node.rep != Rep::real) return llvm::ConstantInt::get(type_of(node.rep), node.word);
    return llvm::ConstantFP::get(type_of(node.rep), std::bit_cast<double>(node.word));
  }
  if (node.scope != scope_) return outside_(id);
  if (is_kept(id)) return load(frame_.kept.at(id), position_);
  switch (node.code) {
    case Code::step: return frame_.step;
    case Code::position:
      if (width_ == 1) return position_;
      return ir_.CreateAdd(ir_.CreateVectorSplat(width_, position_),
                           ir_.CreateStepVector(type_of(Rep::integer)));
    case Code::load: return load(node.word, position_);
    case Code::line: {
      const Line& line = frame_.kernel.lines[node.word];
      return load(line.array, ir_.CreateAdd(slot_of(line, false), position_));
    }
    case Code::gather: return emit_gather(node);
    case Code::call: return emit_call(node);
    case Code::fold: emit_row_folds(id); return values_.at(id);
    case Code::repeat: return (*this)[node.operands[0]];
    case Code::key:
      return emit_keys(ir_, (*this)[node.operands[0]], (*this)[node.operands[1]])[node.word];
    case Code::select: return emit_select(node);
    default: return emit_operation(id);
  }
}

// Vector units convert, multiply and compare 32-bit integers far better than 64-bit ones.
llvm::Value* Emitter::emit_operation(NodeId id) {
  const Node& node = nodes_[id];
  const auto is_integer = [&](NodeId part) {
    return part != nothing && nodes_[part].rep == Rep::integer;
  };
  const bool is_narrow =
      width_ > 1 && node.code != Code::reinterpret &&
      (node.code < Code::add_overflows || node.code > Code::multiply_overflows) &&
      std::ranges::all_of(std::array{id, node.operands[0], node.operands[1]}, [&](NodeId part) {
        return !is_integer(part) || frame_.kernel.bounds[part].is_narrow();
      });
  llvm::Type* const narrow = wide(ir_.getInt32Ty());
  const auto operand = [&](NodeId part) {
    llvm::Value* const value = part == nothing ? nullptr : (*this)[part];
    return is_narrow && is_integer(part) ? ir_.CreateTrunc(value, narrow) : value;
  };
  llvm::Value* const a = operand(node.operands[0]);
  llvm::Value* const b = operand(node.operands[1]);
  if (!is_narrow || !is_integer(id)) return operate(node, type_of(node.rep), a, b);
  return ir_.CreateSExt(operate(node, narrow, a, b), type_of(node.rep));
}

llvm::Value* Emitter::operate(const Node& node, llvm::Type* type, llvm::Value* a, llvm::Value* b) {
  const bool is_real = a->getType()->isFPOrFPVectorTy();
  const auto unary = [&](Intrinsic::ID id) { return ir_.CreateUnaryIntrinsic(id, a); };
  const auto overflows = [&](Intrinsic::ID id) {
    return ir_.CreateExtractValue(ir_.CreateBinaryIntrinsic(id, a, b), 1);
  };
  switch (node.code) {
    case Code::add: return is_real ? ir_.CreateFAdd(a, b) : ir_.CreateAdd(a, b);
    case Code::subtract: return is_real ? ir_.CreateFSub(a, b) : ir_.CreateSub(a, b);
    case Code::multiply: return is_real ? ir_.CreateFMul(a, b) : ir_.CreateMul(a, b);
    case Code::add_overflows: return overflows(Intrinsic::sadd_with_overflow);
    case Code::subtract_overflows: return overflows(Intrinsic::ssub_with_overflow);
    case Code::multiply_overflows: return overflows(Intrinsic::smul_with_overflow);
    case Code::divide: return ir_.CreateFDiv(a, b);
    case Code::remainder: {
      const auto& bounds = frame_.kernel.bounds;
      const bool is_natural =
          bounds[node.operands[0]].lowest >= 0 && bounds[node.operands[1]].lowest >= 0;
      return is_natural ? ir_.CreateURem(a, b) : ir_.CreateSRem(a, b);
    }
    case Code::low_bits: return ir_.CreateAnd(a, b);
    case Code::negate: return ir_.CreateFNeg(a);
    case Code::absolute: return unary(Intrinsic::fabs);
    case Code::unsigned_zero: return ir_.CreateFAdd(a, llvm::ConstantFP::get(type, 0.0));
    case Code::square_root: return unary(Intrinsic::sqrt);
    case Code::floor: return unary(Intrinsic::floor);
    case Code::ceiling: return unary(Intrinsic::ceil);
    case Code::round: return unary(Intrinsic::round);
    case Code::truncate: return unary(Intrinsic::trunc);
    case Code::to_real: return ir_.CreateSIToFP(a, type);
    case Code::to_integer: return ir_.CreateFreeze(ir_.CreateFPToSI(a, type));
    case Code::reinterpret: return ir_.CreateBitCast(a, type);
    case Code::taint: return tainted(a, b);
    case Code::draw: return emit_uniform(ir_, a, b);
    case Code::less: return is_real ? ir_.CreateFCmpOLT(a, b) : ir_.CreateICmpSLT(a, b);
    case Code::less_equal: return is_real ? ir_.CreateFCmpOLE(a, b) : ir_.CreateICmpSLE(a, b);
    case Code::equal: return is_real ? ir_.CreateFCmpOEQ(a, b) : ir_.CreateICmpEQ(a, b);
    case Code::not_finite: {
      llvm::Value* const zero_if_finite = ir_.CreateFSub(a, a);
      return ir_.CreateFCmpUNO(zero_if_finite, zero_if_finite);
    }
    case Code::flip: return ir_.CreateNot(a);
    case Code::both: return ir_.CreateAnd(a, b);
    case Code::either: return ir_.CreateOr(a, b);
    default: return a;
  }
}

llvm::Value* Emitter::tainted(llvm::Value* cause, llvm::Value* value) const {
  llvm::Type* const type = value->getType();
  return ir_.CreateIntrinsic(Intrinsic::fmuladd, {type},
                             {cause, llvm::ConstantFP::get(type, 0.0), value});
}

// A branch on a neighbour's state is a toss-up, so in a row both sides are computed and masked.
llvm::Value* Emitter::emit_select(const Node& node) {
  llvm::Value* const condition = (*this)[node.operands[0]];
  llvm::Value* const then = (*this)[node.operands[1]];
  llvm::Value* const otherwise = (*this)[node.operands[2]];
  if (width_ > 1 || scope_ == root || node.rep != Rep::real) {
    return ir_.CreateSelect(condition, then, otherwise);
  }
  const auto paired = [&](llvm::Value* value) { return ir_.CreateVectorSplat(2, value); };
  llvm::Value* const mask = paired(ir_.CreateSExt(condition, ir_.getInt64Ty()));
  const auto masked = [&](llvm::Value* value, llvm::Value* bits) {
    return ir_.CreateAnd(ir_.CreateBitCast(paired(value), mask->getType()), bits);
  };
  llvm::Value* const chosen =
      ir_.CreateOr(masked(then, mask), masked(otherwise, ir_.CreateNot(mask)));
  return ir_.CreateExtractElement(ir_.CreateBitCast(chosen, paired(then)->getType()),
                                  std::uint64_t{0});
}

// Computes a whole vector if the guard is set in any lane.
llvm::Value* Emitter::if_any(llvm::Value* guard, llvm::Value* otherwise,
                             const std::function<llvm::Value*()>& compute) {
  Emitter scalar(frame_, scope_, 1, nullptr, nullptr, {});
  return scalar.where(ir_.CreateIsNotNull(ir_.CreateBitCast(guard, ir_.getIntNTy(width_))),
                      {otherwise}, [&](llvm::Value*) { return Values{compute()}; })[0];
}

// Lane by lane, which on most processors is no slower than a gather instruction.
llvm::Value* Emitter::emit_gather(const Node& node) {
  const Node& source = nodes_[node.operands[0]];
  const Node& index = nodes_[node.operands[1]];
  ArrayId array = source.word;
  llvm::Value* slot = ir_.getInt64(0);
  if (source.code == Code::line) {
    array = frame_.kernel.lines[source.word].array;
    slot = slot_of(frame_.kernel.lines[source.word], false);
  } else if (source.code != Code::load) {
    array = frame_.kept.at(node.operands[0]);
  }
  llvm::Value* indexes = (*this)[node.operands[1]];
  if (width_ == 1) return load(array, ir_.CreateAdd(slot, indexes));
  // Past the end of the loop, an index that is computed may be anything.
  if (valid_ != nullptr) {
    indexes = ir_.CreateSelect(valid_, indexes, llvm::Constant::getNullValue(indexes->getType()));
  }
  Emitter scalar(frame_, scope_, 1, nullptr, nullptr, {});
  llvm::Type* const stored = stored_type(array);
  llvm::Value* const start = address(array, slot);
  llvm::Value* gathered = llvm::PoisonValue::get(wide(stored));
  for (unsigned lane = 0; lane < width_; ++lane) {
    llvm::Value* const position =
        index.code == Code::load
            ? scalar.load(index.word, ir_.CreateAdd(position_, ir_.getInt64(lane)))
            : ir_.CreateExtractElement(indexes, lane);
    gathered = ir_.CreateInsertElement(
        gathered, ir_.CreateLoad(stored, ir_.CreateInBoundsGEP(stored, start, position)), lane);
  }
  return widened(gathered, node.rep);
}

llvm::Value* Emitter::in_lane(llvm::Value* value, llvm::Value* lane) {
  return width_ == 1 ? value : ir_.CreateExtractElement(value, lane);
}

// Computes scalars for each lane in which the guard is set; the other lanes keep `otherwise`.
Emitter::Values Emitter::where(llvm::Value* guard, const Values& otherwise,
                               const std::function<Values(llvm::Value*)>& compute) {
  if (guard == ir_.getTrue()) return compute(ir_.getInt64(0));
  if (valid_ != nullptr) guard = ir_.CreateAnd(guard, valid_);
  llvm::Value* const mask =
      ir_.CreateZExt(ir_.CreateBitCast(guard, ir_.getIntNTy(width_)), ir_.getInt64Ty());
  llvm::BasicBlock* const before = ir_.GetInsertBlock();
  llvm::BasicBlock* const top = new_block(ir_);
  llvm::BasicBlock* const after = new_block(ir_);
  ir_.CreateCondBr(width_ == 1 ? guard : ir_.CreateIsNotNull(mask), top, after);
  const auto merge = [&](llvm::Value* skipped) {
    llvm::PHINode* const phi = ir_.CreatePHI(skipped->getType(), 2);
    phi->addIncoming(skipped, before);
    return phi;
  };

  ir_.SetInsertPoint(top);
  Values results;
  if (width_ == 1) {
    results = compute(ir_.getInt64(0));
    ir_.CreateBr(after);
  } else {
    llvm::PHINode* const left = merge(mask);
    llvm::SmallVector<llvm::PHINode*, 4> vectors;
    for (llvm::Value* const value : otherwise) vectors.push_back(merge(value));
    llvm::Value* const lane = ir_.CreateBinaryIntrinsic(Intrinsic::cttz, left, ir_.getTrue());
    results = compute(lane);
    llvm::Value* const is_lane = ir_.CreateBitCast(
        ir_.CreateTrunc(ir_.CreateShl(ir_.getInt64(1), lane), ir_.getIntNTy(width_)),
        guard->getType());
    for (std::size_t i = 0; i < results.size(); ++i) {
      results[i] = ir_.CreateSelect(is_lane, ir_.CreateVectorSplat(width_, results[i]), vectors[i]);
      vectors[i]->addIncoming(results[i], ir_.GetInsertBlock());
    }
    llvm::Value* const rest = ir_.CreateAnd(left, ir_.CreateSub(left, ir_.getInt64(1)));
    left->addIncoming(rest, ir_.GetInsertBlock());
    ir_.CreateCondBr(ir_.CreateIsNotNull(rest), top, after);
  }
  llvm::BasicBlock* const bottom = ir_.GetInsertBlock();
  ir_.SetInsertPoint(after);
  for (std::size_t i = 0; i < results.size(); ++i) {
    llvm::PHINode* const phi = merge(otherwise[i]);
    phi->addIncoming(results[i], bottom);
    results[i] = phi;
  }
  return results;
}

llvm::Value* Emitter::emit_call(const Node& node) {
  const auto named = frame_.kernel.vector_functions.find(node.word);
  void* const in_vectors = width_ > 1 && named != frame_.kernel.vector_functions.end()
                               ? find_vector_function(named->second.first, named->second.second)
                               : nullptr;
  if (in_vectors != nullptr) {
    Values arguments{(*this)[node.operands[2]]};
    if (node.operands[3] != nothing) arguments.push_back((*this)[node.operands[3]]);
    llvm::Value* const guard = (*this)[node.operands[0]];
    llvm::Value* const otherwise = (*this)[node.operands[1]];
    return if_any(guard, otherwise, [&] {
      return ir_.CreateSelect(guard, emit_vector_call(ir_, in_vectors, arguments), otherwise);
    });
  }
  return where((*this)[node.operands[0]], {(*this)[node.operands[1]]}, [&](llvm::Value* lane) {
    Values arguments;
    llvm::SmallVector<llvm::Type*, 4> types;
    for (const NodeId operand : llvm::ArrayRef(node.operands).drop_front(2)) {
      if (operand == nothing) break;
      arguments.push_back(in_lane((*this)[operand], lane));
      types.push_back(arguments.back()->getType());
    }
    llvm::CallInst* const call =
        ir_.CreateCall(llvm::FunctionType::get(ir_.getDoubleTy(), types, false),
                       ir_.CreateIntToPtr(ir_.getInt64(node.word), ir_.getPtrTy()), arguments);
    call->setDoesNotAccessMemory();
    return Values{call};
  })[0];
}

}  // namespace ensue::native
