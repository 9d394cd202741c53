// Compares the run of an .lt file with that of its conversion, in which 1.0 is written 1.
#pragma once

#include <optional>
#include <string>

#include "legacy/tr/history.hpp"

namespace ensue::legacy::convert {

struct Difference {
  Term atom;
  std::string account;  ///< Such as "at time 3, the new model would make `a(1)` true, ...".
};

/// The earliest.
std::optional<Difference> first_difference(const History& original, const History& converted);

}  // namespace ensue::legacy::convert
