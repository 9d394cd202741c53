// What a sweep prints at its end.
#pragma once

#include <string>

#include "experiment/sweep/sweep.hpp"
#include "experiment/sweep/tally.hpp"

namespace ensue::cli {

std::string summary_text(const experiment::Sweep& sweep, const experiment::Tally& tally,
                         bool colour);
std::string summary_json(const experiment::Sweep& sweep, const experiment::Tally& tally);

}  // namespace ensue::cli
