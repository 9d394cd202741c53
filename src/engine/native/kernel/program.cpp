#include "engine/native/kernel/program.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "base/diagnostic.hpp"
#include "base/plugin.hpp"

namespace ensue::native {

std::unique_ptr<Program> compile(const Kernel& kernel, unsigned threads) {
  try {
    static auto* const compiler =
        reinterpret_cast<Compiler*>(plugin_entry(ENSUE_COMPILER_PLUGIN, "ensue_compile"));
    return std::unique_ptr<Program>(compiler(kernel, threads));
  } catch (const std::runtime_error& error) {
    throw Error({}, fmt::format("cannot compile to machine code: {}", error.what()));
  }
}

}  // namespace ensue::native
