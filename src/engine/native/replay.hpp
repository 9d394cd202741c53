// Hands a run over from machine code to the event engine, shortly before a step that may fail.
// So both engines word an error in the same way, and one that comes late costs little more.
#pragma once

#include "engine/native/native.hpp"

namespace ensue::native {

/// Runs the model natively once more, to learn what held for as long before `step` as any rule can
/// see. Adds that to the timetable as inputs, and sets the world's memories. Gives the time from
/// which the event engine must then run.
Tick rewind(World& world, Timetable& timetable, std::int64_t step, const Job& job);

}  // namespace ensue::native
