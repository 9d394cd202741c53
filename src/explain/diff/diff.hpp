// Compares two stored traces, whatever their formats and clocks.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "explain/answer.hpp"

namespace ensue::explain {

struct Leniency {
  /// Two numbers agree if they are no further apart than `absolute` + `relative` * the larger.
  double absolute = 0;
  double relative = 0;
  bool only_common = false;  ///< Whether an atom that one side lacks is passed over.
  bool compares_parameters = false;
};

/// One way in which two traces differ. A side is 0 or 1.
struct Difference {
  enum class Kind : std::uint8_t { value, missing_atom, missing_run, start, end, parameter };

  Kind kind;
  std::string run = {};   ///< In files with several.
  std::string name = {};  ///< Of an atom or a parameter.
  std::optional<Time> time = {};
  std::vector<Datum> values = {};  ///< Of the two sides: values, starts or ends.
  std::size_t lacking = 0;         ///< The side without the atom or the run.
  std::size_t others = 0;          ///< How many more atoms differ, or are missing, in this way.
};

struct Comparison {
  std::vector<Difference> differences;  ///< In each run, the earliest value comes first.
  std::size_t atoms = 0;                ///< Those that were compared, in the run that has most.
  std::size_t facts = 0;  ///< Those that were not, as only a .tr file would have them.
  Time from;
  Time to;
  double largest_gap = 0;  ///< Between numbers that agreed.
};

/// Throws an Error if a file cannot be read.
Comparison compare_traces(Sources& sources, const std::array<std::string, 2>& paths,
                          const Leniency& leniency);

}  // namespace ensue::explain
