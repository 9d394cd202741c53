// The draws of engine/world/draws as instructions, so that a vector of them is made at once.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <array>

namespace ensue::native {

/// Two reals in [0, 1). The arguments are 64-bit integers, or vectors of them.
std::array<llvm::Value*, 2> emit_two_uniforms(llvm::IRBuilder<>& ir, llvm::Value* seed,
                                              llvm::Value* drawer, llvm::Value* moment);

}  // namespace ensue::native
