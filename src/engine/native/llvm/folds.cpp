// The Emitter's folds, and its walks along rows: one at a time, or a vector of them in slices.
#include "engine/native/llvm/emitter.hpp"

namespace ensue::native {

llvm::Value* Emitter::identity_of(const Node& fold) const {
  llvm::Type* const type = type_of(fold.rep);
  if (fold.fold == Fold::product) return llvm::ConstantFP::get(type, 1.0);
  if (fold.fold != Fold::least && fold.fold != Fold::greatest) {
    return llvm::Constant::getNullValue(type);
  }
  const bool is_lowest = fold.fold == Fold::greatest;
  if (fold.rep == Rep::real) return llvm::ConstantFP::getInfinity(type, is_lowest);
  return llvm::ConstantInt::getSigned(type, is_lowest ? INT64_MIN : INT64_MAX);
}

llvm::Value* Emitter::folded(const Node& fold, llvm::Value* total, llvm::Value* term) {
  const bool is_real = fold.rep == Rep::real;
  const auto less = [&](llvm::Value* a, llvm::Value* b) {
    return is_real ? ir_.CreateFCmpOLT(a, b) : ir_.CreateICmpSLT(a, b);
  };
  switch (fold.fold) {
    case Fold::any: return ir_.CreateOr(total, term);
    case Fold::taint: return tainted(term, total);
    case Fold::least: return ir_.CreateSelect(less(term, total), term, total);
    case Fold::greatest: return ir_.CreateSelect(less(total, term), term, total);
    case Fold::product: return ir_.CreateFMul(total, term);
    default: return is_real ? ir_.CreateFAdd(total, term) : ir_.CreateAdd(total, term);
  }
}

// Folds over the same rows under the same guard share one walk, unless one needs another's result.
void Emitter::emit_row_folds(NodeId id) {
  const Node& first = nodes_[id];
  const auto is_sibling = [&](NodeId other) {
    const Node& node = nodes_[other];
    return node.code == Code::fold && node.word == first.word && !values_.contains(other);
  };
  std::vector<NodeId> folds{id};
  for (const NodeId other : frame_.row_folds) {
    const Node& node = nodes_[other];
    if (other == id || !is_sibling(other) || node.operands[0] != first.operands[0]) continue;
    const std::vector<NodeId> needs = missing_for({node.operands[1]});
    const auto is_fold = [&](NodeId need) {
      return nodes_[need].code == Code::fold && nodes_[need].scope == scope_;
    };
    if (std::ranges::none_of(needs, is_fold)) folds.push_back(other);
  }
  Values identities;
  for (const NodeId fold : folds) {
    prepare({nodes_[fold].operands[1], nodes_[fold].operands[2]});
    identities.push_back(identity_of(nodes_[fold]));
  }
  const Values results = where((*this)[first.operands[0]], identities,
                               [&](llvm::Value* lane) { return walk_row(folds, lane); });
  for (std::size_t i = 0; i < folds.size(); ++i) define(folds[i], results[i]);
}

// Each fold has a total; a lane sum also has the sums of the present block and lane.
Emitter::Values Emitter::first_totals(const std::vector<NodeId>& folds) const {
  Values totals;
  for (const NodeId fold : folds) totals.push_back(identity_of(nodes_[fold]));
  for (const NodeId fold : folds) {
    if (nodes_[fold].fold == Fold::lane_sum) totals.append(2, identity_of(nodes_[fold]));
  }
  return totals;
}

void Emitter::add_terms(const std::vector<NodeId>& folds, Values& totals) {
  std::size_t spare = folds.size();
  for (std::size_t i = 0; i < folds.size(); ++i) {
    const Node& fold = nodes_[folds[i]];
    llvm::Value* term = (*this)[fold.operands[1]];
    for (int level = 0; fold.fold == Fold::lane_sum && level < 2; ++level) {
      llvm::Value* const zero = identity_of(fold);
      llvm::Value* const closes = ir_.CreateICmpSGT(
          (*this)[fold.operands[2]], llvm::ConstantInt::get(type_of(Rep::integer), level));
      llvm::Value* const part = ir_.CreateFAdd(totals[spare], term);
      totals[spare++] = ir_.CreateSelect(closes, zero, part);
      term = ir_.CreateSelect(closes, part, zero);
    }
    llvm::Value* const total = folded(fold, totals[i], term);
    totals[i] = valid_ == nullptr ? total : ir_.CreateSelect(valid_, total, totals[i]);
  }
}

Emitter::Values Emitter::walk_row(const std::vector<NodeId>& folds, llvm::Value* lane) {
  const ScopeId scope = nodes_[folds.front()].word;
  const ArrayId starts = frame_.kernel.scopes[scope].row_starts;
  Emitter scalar(frame_, scope, 1, nullptr, nullptr, {});
  llvm::Value* const row = ir_.CreateAdd(position_, lane);
  llvm::Value* const begin = scalar.load(starts, row);
  llvm::Value* const end = scalar.load(starts, ir_.CreateAdd(row, ir_.getInt64(1)));
  const Values firsts = scalar.first_totals(folds);
  llvm::BasicBlock* const before = ir_.GetInsertBlock();
  const auto outside = [&](NodeId outer) {
    if (width_ == 1) return (*this)[outer];
    const llvm::IRBuilderBase::InsertPointGuard restore(ir_);
    ir_.SetInsertPoint(before->getTerminator());
    return in_lane((*this)[outer], lane);
  };
  Values results = scalar.where(ir_.CreateICmpSLT(begin, end), firsts, [&](llvm::Value*) {
    return emit_loop(ir_, begin, end, 1, firsts, [&](llvm::Value* position, Values& totals) {
      Emitter(frame_, scope, 1, position, nullptr, outside).add_terms(folds, totals);
    });
  });
  results.resize(folds.size());
  return results;
}

void Emitter::walk_slices(const Pass& slices, const std::function<void(Emitter&)>& store) {
  std::vector<NodeId> wanted = results_of(frame_.kernel, slices);
  const std::vector<NodeId>& folds = frame_.row_folds;
  for (const NodeId fold : folds) {
    wanted.insert(wanted.end(), {nodes_[fold].operands[1], nodes_[fold].operands[2]});
  }
  prepare(std::move(wanted));
  const Scope& scope = frame_.kernel.scopes[slices.scope];
  Emitter scalar(frame_, scope_, 1, nullptr, nullptr, {});
  llvm::Value* const begin = scalar.load(scope.row_starts, position_);
  llvm::Value* const end = scalar.load(scope.row_ends, position_);
  llvm::Type* const narrow = wide(ir_.getInt32Ty());
  llvm::Value* const ends = ir_.CreateTrunc(load(scope.row_ends, position_), narrow);
  const Values firsts = first_totals(folds);
  const Values results = scalar.where(ir_.CreateICmpSLT(begin, end), firsts, [&](llvm::Value*) {
    return emit_loop(ir_, begin, end, lanes, firsts, [&](llvm::Value* position, Values& totals) {
      llvm::Value* const here =
          ir_.CreateVectorSplat(width_, ir_.CreateTrunc(position, ir_.getInt32Ty()));
      Emitter entry(frame_, slices.scope, width_, position, ir_.CreateICmpSLT(here, ends),
                    [&](NodeId outer) { return (*this)[outer]; });
      entry.add_terms(folds, totals);
      store(entry);
    });
  });
  for (std::size_t i = 0; i < folds.size(); ++i) define(folds[i], results[i]);
}

}  // namespace ensue::native
