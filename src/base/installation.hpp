// Where the parts of Ensue lie. They are found from the file that holds this very code, so an
// installation can be moved, and a program that links the library need not know of them.
//
//   bin/ensue   lib/libensue.so   lib/ensue/ (plug-ins)   share/ensue/models/
//
// A build folder is the same, but for the program, which lies at its top.
#pragma once

#include <filesystem>

namespace ensue {

std::filesystem::path plugin_folder();
std::filesystem::path shipped_models();

}  // namespace ensue
