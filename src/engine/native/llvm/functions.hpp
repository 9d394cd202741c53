// Writes a kernel's functions: one for each pass, and one that runs steps.
#pragma once

#include <llvm/IR/Module.h>

#include "engine/native/kernel/kernel.hpp"

namespace ensue::native {

/// Does the blocks [first, end) of a pass. `uniforms` holds what it needs from the root.
using PassFunction = void(std::byte* memory, const Word* uniforms, std::int64_t first,
                          std::int64_t end);
/// Has a pass done over all its blocks, by whichever threads.
using Sharer = void(void* threads, PassFunction* pass, std::byte* memory, const Word* uniforms,
                    std::int64_t blocks);
/// As Program::run.
using StepsFunction = std::int64_t(std::byte* memory, std::int64_t first, std::int64_t end,
                                   Sharer* share, void* threads);

inline constexpr const char* steps_function_name = "ensue_steps";

/// `width` is the number of doubles in a vector register, at most `lanes`.
void write_functions(const Kernel& kernel, unsigned width, llvm::Module& module);

}  // namespace ensue::native
