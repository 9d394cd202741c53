// The plug-in's entry: compiles a kernel for this processor with LLVM's ORC.
//
// The kernel arrives folded, shared, hoisted and vectorised, so it goes straight to code
// generation. LLVM's own optimiser would add to the wait and find nothing.
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/TargetSelect.h>

#include <stdexcept>

#include "engine/native/kernel/program.hpp"
#include "engine/native/llvm/functions.hpp"
#include "engine/native/llvm/sleef.hpp"
#include "engine/native/llvm/threads.hpp"

namespace ensue::native {
namespace {

void check(llvm::Error error) {
  if (error) throw std::runtime_error(llvm::toString(std::move(error)));
}

template <class Result>
Result checked(llvm::Expected<Result> result) {
  check(result.takeError());
  return std::move(*result);
}

class CompiledProgram final : public Program {
 public:
  CompiledProgram(const Kernel& kernel, unsigned threads) : threads_(threads) {
    static const bool has_target =
        !llvm::InitializeNativeTarget() && !llvm::InitializeNativeTargetAsmPrinter();
    if (!has_target) throw std::runtime_error("LLVM does not know this processor");
    auto machine = checked(llvm::orc::JITTargetMachineBuilder::detectHost());
    machine.setCodeModel(llvm::CodeModel::Small).setRelocationModel(llvm::Reloc::PIC_);
    // Such code is all loads and stores however hard LLVM tries, and trying takes five times
    // longer.
    if (kernel.is_sprawling && kernel.passes.empty()) {
      machine.setCodeGenOptLevel(llvm::CodeGenOptLevel::None);
    }
    jit_ = checked(llvm::orc::LLJITBuilder()
                       .setJITTargetMachineBuilder(std::move(machine))
                       .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                       .create());

    auto context = std::make_unique<llvm::LLVMContext>();
    auto module = std::make_unique<llvm::Module>("kernel", *context);
    module->setDataLayout(jit_->getDataLayout());
    write_functions(kernel, vector_width(), *module);
    std::string complaint;
    llvm::raw_string_ostream complaints(complaint);
    if (llvm::verifyModule(*module, &complaints)) throw std::runtime_error(complaint);
    check(jit_->addIRModule({std::move(module), std::move(context)}));
    steps_ = checked(jit_->lookup(steps_function_name)).toPtr<StepsFunction>();
  }

  std::int64_t run(std::byte* memory, std::int64_t first, std::int64_t end) override {
    return steps_(memory, first, end, share, &threads_);
  }

 private:
  static void share(void* threads, PassFunction* pass, std::byte* memory, const Word* uniforms,
                    std::int64_t blocks) {
    static_cast<Threads*>(threads)->share(
        blocks, [=](std::int64_t first, std::int64_t end) { pass(memory, uniforms, first, end); });
  }

  Threads threads_;
  std::unique_ptr<llvm::orc::LLJIT> jit_;
  StepsFunction* steps_ = nullptr;
};

}  // namespace
}  // namespace ensue::native

extern "C" [[gnu::visibility("default")]] ensue::native::Program* ensue_compile(
    const ensue::native::Kernel& kernel, unsigned threads) {
  return new ensue::native::CompiledProgram(kernel, threads);
}
