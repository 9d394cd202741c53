// What the rows of a sweep add up to, in memory that does not grow with them.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "experiment/sweep/design.hpp"

namespace ensue::experiment {

class Tally {
 public:
  struct Score {
    std::array<std::uint64_t, 4> counts = {};  ///< By verdict.
    std::optional<std::uint64_t> first_failure = {};
    /// In how many parameter sets it holds, for each of the first seeds.
    std::vector<std::uint64_t> by_seed = {};

    std::uint64_t operator[](Verdict verdict) const {
      return counts[static_cast<std::size_t>(verdict)];
    }
  };
  struct Errors {
    std::uint64_t count = 0;
    std::uint64_t first = 0;
    std::string message = {};  ///< Of the first.
  };

  /// Gets each row, and the number of its parameter set.
  using Reader = std::function<void(std::uint64_t set, std::string_view row)>;

  Tally(const Design& design, std::size_t properties, Reader reader = {});

  /// Takes the next row, without its line break. Returns false if it is not a row of a sweep.
  bool add(std::string_view row);

  std::uint64_t runs() const { return runs_; }
  const std::vector<Score>& scores() const { return scores_; }
  const Errors& errors() const { return errors_; }
  /// The share of all runs in which it holds.
  double share(const Score& score) const;
  /// Where that share would lie over all seeds, with 95% confidence. Nothing for a single seed.
  std::optional<std::array<double, 2>> interval(const Score& score) const;

 private:
  std::uint64_t seeds_;
  std::uint64_t seed_ = 0;
  std::uint64_t runs_ = 0;
  std::vector<Verdict> verdicts_;
  std::vector<Score> scores_;
  Errors errors_;
  Reader reader_;
};

}  // namespace ensue::experiment
