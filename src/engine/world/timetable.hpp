// All that is known of a run before it starts: its clock, its fixed facts and its inputs.
#pragma once

#include <vector>

#include "engine/world/world.hpp"

namespace ensue {

/// A random delay takes one of this many values, plus one, evenly spaced from e to f.
inline constexpr std::int64_t delay_spacings = 100'000;

struct Assignment {
  AtomId atom;
  Value value;

  bool operator==(const Assignment&) const = default;
};

/// Atoms that are set over [from, to), and again every `period` if that is not 0. Repeats neither
/// touch nor overlap. The first may begin before the run does.
struct Input {
  const Clause* source;
  Tick from;
  Tick to;
  Tick period;
  std::vector<Assignment> assignments;
  /// More of them, of large states. These have no rows in the world.
  std::vector<AtomList> lists = {};
};

struct Timetable {
  Clock clock;
  std::vector<Input> inputs;
};

/// Evaluates the settings and the fixed definitions. What is constant goes into the world. Throws
/// an Error if any of them fails or two facts disagree.
Timetable prepare_with_lists(World& world);
/// Turns the inputs' lists into assignments. Only the native engine can do without.
void give_rows(World& world, Timetable& timetable);
/// Both.
Timetable prepare(World& world);

}  // namespace ensue
