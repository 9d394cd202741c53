// Calls SLEEF's functions for whole vectors. They give the same bits as those for one number.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace ensue::native {

/// The doubles in one of this processor's vectors, or 4 if it has fewer.
unsigned vector_width();

/// Null if SLEEF has no such function for this processor.
void* find_vector_function(const char* name, const char* accuracy);

/// The arguments may be several vectors wide.
llvm::Value* emit_vector_call(llvm::IRBuilder<>& ir, void* function,
                              llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace ensue::native
