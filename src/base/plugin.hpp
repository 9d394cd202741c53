// Large libraries live in plug-ins, so that a command which does not need one
// does not wait for it to load.
#pragma once

namespace ensue {

/// The address of a function in a plug-in, which stays loaded. Throws an Error that names the
/// cause.
void* plugin_entry(const char* file, const char* function);

}  // namespace ensue
