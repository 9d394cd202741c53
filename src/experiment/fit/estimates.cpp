#include "experiment/fit/estimates.hpp"

#include <cmath>
#include <numeric>

namespace ensue::experiment {
namespace {

// The covariance is the variance of the noise times the inverse of the slopes' products.
void add_standard_errors(const std::vector<Estimate*>& estimates, const std::vector<Vector>& slopes,
                         double cost) {
  const std::size_t size = slopes.size();
  const auto cells = static_cast<double>(slopes.front().size());
  Matrix cosines(size);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      cosines(i, j) =
          std::inner_product(slopes[i].begin(), slopes[i].end(), slopes[j].begin(), 0.0) / cells /
          std::sqrt(cost_of(slopes[i]) * cost_of(slopes[j]));
    }
  }
  const Solver solver(cosines, 1e-10);
  const Vector blind = solver.nullity() > 0 ? solver.null_direction() : Vector(size);
  const double freedom = cells - static_cast<double>(size - solver.nullity());
  for (std::size_t i = 0; i < size; ++i) {
    estimates[i]->is_determined = std::abs(blind[i]) < 1e-3;
    if (!estimates[i]->is_determined || freedom <= 0) continue;
    Vector unit(size);
    unit[i] = 1;
    estimates[i]->standard_error =
        std::sqrt(cost / freedom * solver.solve(unit)[i] / cost_of(slopes[i]));
  }
}

// Whether the data can tell the best point from those on both sides of it, as far as those are
// allowed. A run that fails is no rival.
bool stands_out(Misfit& misfit, const Candidate& best, const Residuals& residuals, std::size_t i,
                double distance) {
  const FreeParameter& parameter = misfit.problem().free[i];
  for (const double way : {distance, -distance}) {
    Vector point = best.point;
    point[i] = parameter.value_of(point[i] + way).as_real();
    if (point[i] != best.point[i] && misfit.at(point) == residuals) return false;
  }
  return true;
}

}  // namespace

std::vector<Estimate> estimates_at(Misfit& misfit, const Candidate& best) {
  const Tangent tangent = misfit.tangent_at(best.point);
  std::vector<Estimate> estimates;
  std::vector<Estimate*> smooth;
  std::vector<Vector> slopes;
  estimates.reserve(best.point.size());
  for (std::size_t i = 0; i < best.point.size(); ++i) {
    const FreeParameter& parameter = misfit.problem().free[i];
    const double value = best.point[i];
    Estimate& estimate =
        estimates.emplace_back(Estimate{parameter.name, parameter.value_of(value)});
    if (value == parameter.lowest) estimate.bound = Estimate::Bound::lower;
    if (value == parameter.highest) estimate.bound = Estimate::Bound::upper;
    estimate.is_determined =
        stands_out(misfit, best, tangent.residuals, i, parameter.nudge_at(value));
    if (!estimate.is_determined) {
      // A time of onset or a delay takes fractions, but its author means whole steps.
      estimate.is_determined = parameter.is_declared_whole && value == std::round(value) &&
                               stands_out(misfit, best, tangent.residuals, i, 1);
    } else if (!parameter.is_whole && estimate.bound == Estimate::Bound::neither &&
               largest(tangent.slopes[i]) > 0) {
      smooth.push_back(&estimate);
      slopes.push_back(tangent.slopes[i]);
    }
  }
  if (!smooth.empty()) add_standard_errors(smooth, slopes, best.cost);
  return estimates;
}

}  // namespace ensue::experiment
