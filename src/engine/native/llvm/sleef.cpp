#include "engine/native/llvm/sleef.hpp"

#include <dlfcn.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/TargetParser/Host.h>

namespace ensue::native {
namespace {

bool has_feature(const char* name) {
  static const auto features = llvm::sys::getHostCPUFeatures();
  return features.lookup(name);
}

}  // namespace

unsigned vector_width() { return has_feature("avx512f") ? 8 : 4; }

void* find_vector_function(const char* name, const char* accuracy) {
  if (!has_feature("avx")) return nullptr;
  const std::string symbol = std::string("Sleef_cinz_") + name +
                             (vector_width() == 8 ? "d8_" : "d4_") + accuracy +
                             (vector_width() == 8 ? "avx512fnofma" : "avx");
  return dlsym(RTLD_DEFAULT, symbol.c_str());
}

llvm::Value* emit_vector_call(llvm::IRBuilder<>& ir, void* function,
                              llvm::ArrayRef<llvm::Value*> arguments) {
  const unsigned width = vector_width();
  llvm::Type* const vector = llvm::FixedVectorType::get(ir.getDoubleTy(), width);
  llvm::FunctionType* const type =
      llvm::FunctionType::get(vector, std::vector(arguments.size(), vector), false);
  llvm::Value* const callee =
      ir.CreateIntToPtr(ir.getInt64(reinterpret_cast<std::uintptr_t>(function)), ir.getPtrTy());
  const unsigned all = llvm::cast<llvm::FixedVectorType>(arguments[0]->getType())->getNumElements();
  llvm::SmallVector<llvm::Value*, 8> results;
  for (unsigned first = 0; first < all; first += width) {
    llvm::SmallVector<llvm::Value*, 2> parts;
    for (llvm::Value* const argument : arguments) {
      parts.push_back(
          ir.CreateShuffleVector(argument, llvm::createSequentialMask(first, width, 0)));
    }
    llvm::CallInst* const call = ir.CreateCall(type, callee, parts);
    call->setDoesNotAccessMemory();
    results.push_back(call);
  }
  return results.size() == 1 ? results[0] : llvm::concatenateVectors(ir, results);
}

}  // namespace ensue::native
