#include "base/plugin.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "base/diagnostic.hpp"
#include "base/installation.hpp"

namespace ensue {

void* plugin_entry(const char* file, const char* function) {
  void* const plugin = dlopen((plugin_folder() / file).c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* const entry = plugin == nullptr ? nullptr : dlsym(plugin, function);
  if (entry != nullptr) return entry;
  throw Error({}, fmt::format("cannot load a part of Ensue: {}", dlerror()),
              "keep the folders bin, lib and share of an installation together");
}

}  // namespace ensue
