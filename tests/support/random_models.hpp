// Random models, as the text of .ens files. Most run in lockstep and reach their end. Some have
// timed rules, some have a network of up to 100 cells, and some court every kind of error.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ensue::testing {

/// One statement a line. The same seed gives the same model everywhere.
std::vector<std::string> random_model(std::uint64_t seed);
/// One that runs in lockstep, and costs no more than its edges however large `cells` is set.
std::vector<std::string> random_network(std::uint64_t seed);
std::string as_file(const std::vector<std::string>& statements);

struct Seeds {
  std::uint64_t first;
  std::uint64_t count;
};
/// From ENSUE_FIRST_SEED, and as many as that other variable of the environment says.
Seeds seeds_to_try(const char* count_variable, std::uint64_t usual_count);

}  // namespace ensue::testing
