#include "experiment/sweep/tally.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "experiment/sweep/rows.hpp"

namespace ensue::experiment {
namespace {

/// Enough to estimate how much the seeds differ.
constexpr std::uint64_t most_seeds_compared = 4096;

std::array<double, 2> wilson_interval(double share, double trials) {
  constexpr double z = 1.959963984540054;
  const double pull = z * z / trials;
  const double middle = (share + (pull / 2)) / (1 + pull);
  const double reach = z * std::sqrt(((share * (1 - share)) + (pull / 4)) / trials) / (1 + pull);
  return {share == 0 ? 0 : middle - reach, share == 1 ? 1 : middle + reach};
}

}  // namespace

Tally::Tally(const Design& design, std::size_t properties, Reader reader)
    : seeds_(design.seeds()),
      verdicts_(properties),
      scores_(properties,
              {.by_seed = std::vector<std::uint64_t>(std::min(seeds_, most_seeds_compared))}),
      reader_(std::move(reader)) {}

bool Tally::add(std::string_view row) {
  const std::optional<std::string_view> error = read_verdicts(row, verdicts_);
  if (!error) return false;
  for (std::size_t i = 0; i < scores_.size(); ++i) {
    Score& score = scores_[i];
    ++score.counts[static_cast<std::size_t>(verdicts_[i])];
    if (verdicts_[i] == Verdict::fails && !score.first_failure) score.first_failure = runs_;
    if (verdicts_[i] == Verdict::holds && seed_ < score.by_seed.size()) ++score.by_seed[seed_];
  }
  if (!error->empty() && errors_.count++ == 0) errors_ = {1, runs_, std::string(*error)};
  if (reader_) reader_(runs_ / seeds_, row);
  ++runs_;
  if (++seed_ == seeds_) seed_ = 0;
  return true;
}

double Tally::share(const Score& score) const {
  return static_cast<double>(score[Verdict::holds]) / static_cast<double>(runs_);
}

// Parameter sets share their seeds, so their runs are not independent trials. They count for as
// many as would give the variance that is seen from seed to seed: at least the number of seeds,
// and at most that of runs.
std::optional<std::array<double, 2>> Tally::interval(const Score& score) const {
  if (seeds_ == 1) return std::nullopt;
  const auto seeds = static_cast<double>(seeds_);
  const double sets = static_cast<double>(runs_) / seeds;
  const auto compared = static_cast<double>(score.by_seed.size());
  const double mean = std::accumulate(score.by_seed.begin(), score.by_seed.end(), 0.0) / compared;
  double variance = 0;
  for (const std::uint64_t count : score.by_seed) {
    const double deviation = (static_cast<double>(count) - mean) / sets;
    variance += deviation * deviation / (compared - 1);
  }
  const double holds = share(score);
  const double of_one_run = holds * (1 - holds);
  const double worth = of_one_run == 0 ? 1 : variance == 0 ? sets : of_one_run / variance;
  return wilson_interval(holds, seeds * std::clamp(worth, 1.0, sets));
}

}  // namespace ensue::experiment
