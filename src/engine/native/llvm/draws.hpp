// The draws of engine/world/draws as instructions, so that a vector of them is made at once.
// All arguments are 64-bit integers, or vectors of them.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <array>

namespace ensue::native {

std::array<llvm::Value*, 2> emit_keys(llvm::IRBuilder<>& ir, llvm::Value* seed,
                                      llvm::Value* moment);
/// A real in [0, 1).
llvm::Value* emit_uniform(llvm::IRBuilder<>& ir, llvm::Value* key, llvm::Value* drawer);

}  // namespace ensue::native
