#include "engine/native/llvm/functions.hpp"

#include <llvm/IR/MDBuilder.h>

#include "engine/native/llvm/residents.hpp"

namespace ensue::native {
namespace {

using Values = Residents::Values;

// The first uniforms of every pass.
constexpr std::size_t step_uniform = 0;
constexpr std::size_t is_last_uniform = 1;
constexpr std::size_t first_node_uniform = 2;

struct CompiledPass {
  llvm::Function* function;
  std::vector<NodeId> uniforms = {};
};

class Writer {
 public:
  Writer(const Kernel& kernel, unsigned width, llvm::Module& module)
      : kernel_(kernel), width_(width), module_(module), ir_(module.getContext()) {}

  void run() {
    const ScopeId resident = resident_scope(kernel_);
    for (const Pass& pass : kernel_.passes) {
      if (pass.scope == resident) continue;
      passes_.push_back(write_pass(pass));
      for (const Store& kept : pass.kept) kept_[kept.value] = kept.array;
      for (const Pass& slices : pass.slices) {
        for (const Store& kept : slices.kept) kept_[kept.value] = kept.array;
      }
    }
    write_steps(resident);
  }

 private:
  llvm::FunctionType* pass_type() {
    return llvm::FunctionType::get(
        ir_.getVoidTy(), {ir_.getPtrTy(), ir_.getPtrTy(), ir_.getInt64Ty(), ir_.getInt64Ty()},
        false);
  }

  llvm::Function* begin_function(llvm::FunctionType* type, llvm::Function::LinkageTypes linkage,
                                 const char* name) {
    llvm::Function* const function = llvm::Function::Create(type, linkage, name, module_);
    function->setDoesNotThrow();
    function->addFnAttr("min-legal-vector-width", "512");
    ir_.SetInsertPoint(llvm::BasicBlock::Create(module_.getContext(), "", function));
    return function;
  }

  llvm::Value* uniform_at(llvm::Value* uniforms, std::size_t place) {
    return ir_.CreateConstInBoundsGEP1_64(ir_.getInt64Ty(), uniforms, place);
  }

  template <class Body>
  void only_if(llvm::Value* condition, const Body& body) {
    llvm::BasicBlock* const then = new_block(ir_);
    llvm::BasicBlock* const after = new_block(ir_);
    ir_.CreateCondBr(condition, then, after,
                     llvm::MDBuilder(module_.getContext()).createUnlikelyBranchWeights());
    ir_.SetInsertPoint(then);
    body();
    if (ir_.GetInsertBlock()->getTerminator() == nullptr) ir_.CreateBr(after);
    ir_.SetInsertPoint(after);
  }

  CompiledPass write_pass(const Pass& pass) {
    CompiledPass compiled{begin_function(pass_type(), llvm::Function::InternalLinkage, "pass")};
    llvm::Function* const function = compiled.function;
    llvm::Value* const uniforms = function->getArg(1);
    llvm::Value* const step = ir_.CreateLoad(ir_.getInt64Ty(), uniform_at(uniforms, step_uniform));
    llvm::Value* const is_last =
        ir_.CreateLoad(ir_.getInt1Ty(), uniform_at(uniforms, is_last_uniform));
    Frame frame{kernel_, ir_, function->getArg(0), step, kept_};
    frame.row_folds = row_folds_under(frame, results_of(kernel_, pass));
    frame.entry = &function->getEntryBlock();

    const Emitter::Outside outside = [&](NodeId id) {
      const llvm::IRBuilderBase::InsertPointGuard restore(ir_);
      ir_.SetInsertPoint(function->getEntryBlock().getTerminator());
      llvm::Type* const type =
          Emitter(frame, root, 1, nullptr, nullptr, {}).type_of(kernel_.nodes[id].rep);
      compiled.uniforms.push_back(id);
      return ir_.CreateVectorSplat(
          width_, ir_.CreateLoad(type, uniform_at(uniforms, first_node_uniform +
                                                                compiled.uniforms.size() - 1)));
    };
    emit_loop(
        ir_, function->getArg(2), function->getArg(3), 1, {},
        [&](llvm::Value* block, Values&) { write_block(pass, frame, block, is_last, outside); });
    ir_.CreateRetVoid();
    return compiled;
  }

  // All loads come before any store, since a line is overwritten where it is read.
  void write_stores(const Pass& pass, Emitter& body, llvm::Value* is_last) {
    const std::vector<NodeId> results = results_of(kernel_, pass);
    for (const NodeId result : llvm::ArrayRef(results).drop_back(pass.outputs.size())) body[result];
    const auto store = [&](const Store& one) {
      body.store(one.array, body.position(), body[one.value]);
    };
    if (!pass.outputs.empty())
      only_if(is_last, [&] { std::ranges::for_each(pass.outputs, store); });
    std::ranges::for_each(pass.kept, store);
    for (const LineId id : pass.lines) {
      const Line& line = kernel_.lines[id];
      body.store(line.array, ir_.CreateAdd(body.slot_of(line, true), body.position()),
                 body[line.fed]);
    }
  }

  void write_block(const Pass& pass, Frame& frame, llvm::Value* block, llvm::Value* is_last,
                   const Emitter::Outside& outside) {
    const std::size_t size = kernel_.scopes[pass.scope].size;
    llvm::Value* const begin = ir_.CreateMul(block, ir_.getInt64(block_size));
    llvm::Value* const end = ir_.CreateBinaryIntrinsic(
        llvm::Intrinsic::smin, ir_.CreateAdd(begin, ir_.getInt64(block_size)), ir_.getInt64(size));
    Emitter vectors(frame, pass.scope, width_, begin, nullptr, {});
    // A sum's lanes may take several registers. They take turns, the first of them being next.
    std::vector<std::size_t> firsts{0};
    Values totals;
    for (const Store& fold : pass.folds) {
      const Node& node = kernel_.nodes[fold.value];
      totals.append(node.fold == Fold::lane_sum ? lanes / width_ : 1, vectors.identity_of(node));
      firsts.push_back(totals.size());
    }

    llvm::Value* const padded_end =
        ir_.CreateAnd(ir_.CreateAdd(end, ir_.getInt64(lanes - 1)), -lanes);
    totals =
        emit_loop(ir_, begin, padded_end, width_, totals, [&](llvm::Value* position, Values& sums) {
          llvm::Value* valid = nullptr;
          if (size % lanes != 0) {
            valid = ir_.CreateICmpSLT(ir_.CreateStepVector(vectors.type_of(Rep::integer)),
                                      ir_.CreateVectorSplat(width_, ir_.CreateSub(end, position)));
          }
          Emitter body(frame, pass.scope, width_, position, valid, outside);
          // Rows come first, while few vectors are live.
          for (const Pass& slices : pass.slices) {
            body.walk_slices(slices, [&](Emitter& entry) { write_stores(slices, entry, is_last); });
          }
          for (const NodeId fold : frame.row_folds) {
            if (kernel_.nodes[fold].scope == pass.scope) body[fold];
          }
          write_stores(pass, body, is_last);
          for (std::size_t i = 0; i < pass.folds.size(); ++i) {
            const Node& fold = kernel_.nodes[pass.folds[i].value];
            llvm::Value* term = body[fold.operands[1]];
            if (valid != nullptr) term = ir_.CreateSelect(valid, term, body.identity_of(fold));
            if (is_serial(fold)) {
              body.store(pass.folds[i].array, position, term);
            } else {
              sums[firsts[i]] = body.folded(fold, sums[firsts[i]], term);
              std::rotate(sums.begin() + firsts[i], sums.begin() + firsts[i] + 1,
                          sums.begin() + firsts[i + 1]);
            }
          }
        });
    for (std::size_t i = 0; i < pass.folds.size(); ++i) {
      const Node& fold = kernel_.nodes[pass.folds[i].value];
      for (std::size_t part = 0; part < lanes / width_ && !is_serial(fold); ++part) {
        llvm::Value* const place =
            ir_.CreateAdd(ir_.CreateMul(block, ir_.getInt64(lanes)), ir_.getInt64(part * width_));
        const std::size_t total = firsts[i] + part;
        vectors.store(pass.folds[i].array, place,
                      total < firsts[i + 1] ? totals[total] : vectors.identity_of(fold));
      }
    }
  }

  // Folds what a pass left: term by term, or the lanes of each block and then the blocks.
  llvm::Value* finish_fold(Emitter& scalars, const Store& partial) {
    const Node& fold = kernel_.nodes[partial.value];
    const std::size_t group = is_serial(fold) ? 1 : lanes;
    return emit_loop(ir_, ir_.getInt64(0), ir_.getInt64(kernel_.arrays[partial.array].size), group,
                     {scalars.identity_of(fold)}, [&](llvm::Value* first, Values& total) {
                       llvm::Value* part = scalars.load(partial.array, first);
                       for (std::size_t lane = 1; lane < group; ++lane) {
                         llvm::Value* const position = ir_.CreateAdd(first, ir_.getInt64(lane));
                         part = scalars.folded(fold, part, scalars.load(partial.array, position));
                       }
                       total[0] = scalars.folded(fold, total[0], part);
                     })[0];
  }

  void call_pass(std::size_t number, Emitter& scalars, Frame& frame, llvm::Value* uniforms) {
    const CompiledPass& compiled = passes_[number];
    for (std::size_t i = 0; i < compiled.uniforms.size(); ++i) {
      ir_.CreateStore(scalars[compiled.uniforms[i]], uniform_at(uniforms, first_node_uniform + i));
    }
    const Pass& pass = kernel_.passes[number];
    const std::size_t blocks = blocks_in(kernel_.scopes[pass.scope].size);
    if (blocks == 1) {
      ir_.CreateCall(compiled.function, {frame.memory, uniforms, ir_.getInt64(0), ir_.getInt64(1)});
    } else {
      llvm::Function* const steps = ir_.GetInsertBlock()->getParent();
      llvm::Type* const pointer = ir_.getPtrTy();
      ir_.CreateCall(
          llvm::FunctionType::get(ir_.getVoidTy(),
                                  {pointer, pointer, pointer, pointer, ir_.getInt64Ty()}, false),
          steps->getArg(3),
          {steps->getArg(4), compiled.function, frame.memory, uniforms, ir_.getInt64(blocks)});
    }
    for (const Store& fold : pass.folds) scalars.define(fold.value, finish_fold(scalars, fold));
  }

  void write_steps(ScopeId resident) {
    llvm::Type* const integer = ir_.getInt64Ty();
    llvm::Type* const pointer = ir_.getPtrTy();
    llvm::Function* const function = begin_function(
        llvm::FunctionType::get(integer, {pointer, integer, integer, pointer, pointer}, false),
        llvm::Function::ExternalLinkage, steps_function_name);
    llvm::Value* const end = function->getArg(2);
    Frame frame{kernel_, ir_, function->getArg(0), nullptr, kept_};
    std::size_t most_uniforms = 0;
    for (const CompiledPass& pass : passes_) {
      most_uniforms = std::max(most_uniforms, pass.uniforms.size());
    }
    llvm::Value* const uniforms =
        ir_.CreateAlloca(integer, ir_.getInt64(first_node_uniform + most_uniforms));

    Residents residents(frame, resident);
    const Values held = emit_loop(
        ir_, function->getArg(1), end, 1, residents.enter(), [&](llvm::Value* step, Values& lines) {
          residents.begin_step(step, lines);
          if (!passes_.empty()) {
            ir_.CreateStore(step, uniform_at(uniforms, step_uniform));
            ir_.CreateStore(ir_.CreateICmpEQ(ir_.CreateAdd(step, ir_.getInt64(1)), end),
                            uniform_at(uniforms, is_last_uniform));
          }
          for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
            call_pass(pass, residents.scalars(), frame, uniforms);
          }
          residents.end_step(lines);
          only_if(residents.scalars()[kernel_.fault], [&] { ir_.CreateRet(step); });
        });
    residents.leave(held);
    ir_.CreateRet(end);
  }

  const Kernel& kernel_;
  unsigned width_;
  llvm::Module& module_;
  llvm::IRBuilder<> ir_;
  std::unordered_map<NodeId, ArrayId> kept_;
  std::vector<CompiledPass> passes_;
};

}  // namespace

void write_functions(const Kernel& kernel, unsigned width, llvm::Module& module) {
  Writer(kernel, width, module).run();
}

}  // namespace ensue::native
