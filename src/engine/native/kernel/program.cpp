#include "engine/native/kernel/program.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>

#include "base/diagnostic.hpp"

namespace ensue::native {
namespace {

// It is found through the program's run path, and stays loaded.
Compiler* load_compiler() {
  void* const plugin = dlopen(ENSUE_COMPILER_PLUGIN, RTLD_LAZY | RTLD_LOCAL);
  void* const entry = plugin == nullptr ? nullptr : dlsym(plugin, "ensue_compile");
  if (entry == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Compiler*>(entry);
}

}  // namespace

std::unique_ptr<Program> compile(const Kernel& kernel, unsigned threads) {
  try {
    static Compiler* const compiler = load_compiler();
    return std::unique_ptr<Program>(compiler(kernel, threads));
  } catch (const std::runtime_error& error) {
    throw Error({}, fmt::format("cannot compile to machine code: {}", error.what()));
  }
}

}  // namespace ensue::native
