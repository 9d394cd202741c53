#include "base/installation.hpp"

#include <dlfcn.h>
#include <link.h>

namespace ensue {
namespace {

std::filesystem::path file_of_this_code() {
  Dl_info ignored{};
  link_map* loaded = nullptr;
  dladdr1(reinterpret_cast<void*>(&file_of_this_code), &ignored, reinterpret_cast<void**>(&loaded),
          RTLD_DL_LINKMAP);
  // The program itself is listed without a name.
  std::error_code failure;
  return std::filesystem::canonical(*loaded->l_name == 0 ? "/proc/self/exe" : loaded->l_name,
                                    failure);
}

std::filesystem::path find_installation() {
  const std::filesystem::path folder = file_of_this_code().parent_path();
  std::error_code ignored;
  return is_directory(folder / "lib/ensue", ignored) ? folder : folder.parent_path();
}

// Found on loading: a library's name may be relative, and its user may change folders.
const std::filesystem::path installation = find_installation();

}  // namespace

std::filesystem::path plugin_folder() { return installation / "lib/ensue"; }

std::filesystem::path shipped_models() {
  std::error_code ignored;
  return weakly_canonical(installation / "share/ensue/models", ignored);
}

}  // namespace ensue
