// Decides which atoms of each changing state the kernel holds, so that memory follows the edges of
// a network and not the square of its size.
#pragma once

#include "engine/native/lower/expressions.hpp"
#include "engine/world/timetable.hpp"

namespace ensue::native {

void choose_layouts(Expressions& expressions, const Timetable& timetable);

}  // namespace ensue::native
