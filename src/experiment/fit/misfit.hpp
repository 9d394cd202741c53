// How far a model's runs are from the observations, as a function of its free parameters.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiment/fit/observations.hpp"
#include "experiment/linear.hpp"
#include "experiment/runner.hpp"

namespace ensue::experiment {

struct FreeParameter {
  std::string name;
  double start;
  double lowest;  ///< Infinite without `within`.
  double highest;
  bool is_whole = false;  ///< The model takes nothing else.
  bool is_declared_whole = false;

  /// A change that is large for this parameter at this value.
  double size_at(double value) const;
  /// One that is small, but still makes a difference.
  double nudge_at(double value) const { return is_whole ? 1 : 1e-7 * size_at(value); }
  Value value_of(double number) const;
};

struct Problem {
  Study study;
  Observations observations;
  std::vector<FreeParameter> free;
  std::uint64_t seed;
};

/// The model less the observations, cell by cell. Empty where the run failed.
using Residuals = Vector;

/// The mean square; infinite for a run that failed.
double cost_of(const Residuals& residuals);

/// The residuals at a point, and how they respond to each parameter.
struct Tangent {
  Residuals residuals;
  std::vector<Vector> slopes;  ///< By parameter. All 0 if it cannot be nudged.
};

/// One for each thread.
class Misfit {
 public:
  explicit Misfit(const Problem& problem) : problem_(problem), runner_(problem.study, 1) {}

  const Problem& problem() const { return problem_; }
  std::vector<Residuals> at(std::span<const Vector> points);
  Residuals at(const Vector& point) { return at({&point, 1}).front(); }
  Tangent tangent_at(const Vector& point);

  std::size_t runs() const { return runs_; }
  /// Why the latest run that failed did so.
  const std::string& failure() const { return failure_; }

 private:
  Residuals residuals_of(Values samples);

  const Problem& problem_;
  Runner runner_;
  Batch batch_;
  std::size_t runs_ = 0;
  std::string failure_;
};

}  // namespace ensue::experiment
