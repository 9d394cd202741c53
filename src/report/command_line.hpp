// What a user can paste into a shell to repeat a run.
#pragma once

#include <string>

#include "model/model.hpp"

namespace ensue {

/// The options that give these overrides, each after a space.
std::string shell_options(const Overrides& overrides);
std::string run_command(const std::string& path, const Overrides& overrides, std::uint64_t seed);

}  // namespace ensue
