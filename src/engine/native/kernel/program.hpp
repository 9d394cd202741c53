// A kernel as machine code. The compiler is a plug-in that is loaded on first use, because merely
// starting LLVM takes longer than a small run does.
#pragma once

#include <memory>

#include "engine/native/kernel/kernel.hpp"

namespace ensue::native {

class Program {
 public:
  virtual ~Program() = default;

  /// Runs the steps [first, end), of which there is at least one. Returns `end`, or the step whose
  /// fault flag was set, after which the memory is of no use.
  virtual std::int64_t run(std::byte* memory, std::int64_t first, std::int64_t end) = 0;
};

/// The plug-in's one entry. It throws std::runtime_error if LLVM fails.
using Compiler = Program*(const Kernel& kernel, unsigned threads);

/// Of a scheduled kernel. 0 threads stands for all cores. Throws an Error without the plug-in.
std::unique_ptr<Program> compile(const Kernel& kernel, unsigned threads);

}  // namespace ensue::native
