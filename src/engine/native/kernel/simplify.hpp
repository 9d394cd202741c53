// Takes out the lines that can be shown to give one value for ever.
#pragma once

#include "engine/native/kernel/kernel.hpp"

namespace ensue::native {

/// A state that starts with a value, and gets one from a rule whenever it has one, always has one.
/// Such facts hold only by induction, so all of them are assumed, and those that the kernel then
/// fails to uphold are given up until the rest stand.
Kernel without_constant_lines(Kernel kernel);

}  // namespace ensue::native
