#include "experiment/fit/descent.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>
#include <numeric>

namespace ensue::experiment {
namespace {

constexpr int most_descents = 8;

// The optimiser works from the origin, in units that make all parameters matter about equally, on
// a cost that starts at 1.
class Optimisation {
 public:
  Optimisation(Misfit& misfit, const Candidate& from, Vector units, nlopt_algorithm algorithm)
      : misfit_(misfit),
        from_(from),
        best_(from),
        units_(std::move(units)),
        optimiser_(nlopt_create(algorithm, units_.size()), nlopt_destroy) {
    for (int i = 0; i < std::ssize(units_); ++i) {
      const FreeParameter& parameter = misfit.problem().free[i];
      nlopt_set_lower_bound(optimiser_.get(), i, (parameter.lowest - from.point[i]) / units_[i]);
      nlopt_set_upper_bound(optimiser_.get(), i, (parameter.highest - from.point[i]) / units_[i]);
    }
    nlopt_set_min_objective(optimiser_.get(), objective, this);
    nlopt_set_initial_step1(optimiser_.get(), 1);
  }
  Optimisation(const Optimisation&) = delete;

  // However it ends, even by rounding, the best point so far is a result.
  Candidate run(double precision, std::size_t most_points) {
    nlopt_set_xtol_abs1(optimiser_.get(), precision);
    nlopt_set_ftol_rel(optimiser_.get(), precision * precision);
    nlopt_set_maxeval(optimiser_.get(), static_cast<int>(most_points));
    Vector place(units_.size());
    double cost = 0;
    nlopt_optimize(optimiser_.get(), place.data(), &cost);
    if (failure_) std::rethrow_exception(failure_);
    return best_;
  }

 private:
  // No exception may pass through NLopt, which is written in C.
  static double objective(unsigned /*size*/, const double* place, double* gradient, void* data) {
    auto& self = *static_cast<Optimisation*>(data);
    try {
      return self.cost_at(place, gradient);
    } catch (...) {
      self.failure_ = std::current_exception();
      nlopt_force_stop(self.optimiser_.get());
      return INFINITY;
    }
  }

  double cost_at(const double* place, double* gradient) {
    Vector point = from_.point;
    for (std::size_t i = 0; i < point.size(); ++i) {
      if (!std::isfinite(place[i])) return INFINITY;
      point[i] = misfit_.problem().free[i].value_of(point[i] + (place[i] * units_[i])).as_real();
    }
    const Tangent tangent =
        gradient != nullptr ? misfit_.tangent_at(point) : Tangent{misfit_.at(point), {}};
    const Residuals& residuals = tangent.residuals;
    for (std::size_t i = 0; gradient != nullptr && i < point.size(); ++i) {
      const bool is_held = residuals.empty() || misfit_.problem().free[i].is_whole;
      const double sum =
          std::inner_product(residuals.begin(), residuals.end(), tangent.slopes[i].begin(), 0.0);
      gradient[i] =
          is_held ? 0 : 2 * sum / static_cast<double>(residuals.size()) * units_[i] / from_.cost;
    }
    const double cost = cost_of(residuals);
    if (cost < best_.cost) best_ = {point, cost};
    return cost / from_.cost;
  }

  Misfit& misfit_;
  Candidate from_;
  Candidate best_;
  Vector units_;
  std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> optimiser_;
  std::exception_ptr failure_;
};

}  // namespace

Candidate descend(Misfit& misfit, Candidate from) {
  // The units suit the place where they were chosen, so after a long way it starts afresh.
  for (int round = 0; round < most_descents && from.cost > 0; ++round) {
    const Tangent tangent = misfit.tangent_at(from.point);
    Vector units;
    for (std::size_t i = 0; i < from.point.size(); ++i) {
      const double limit = 10 * misfit.problem().free[i].size_at(from.point[i]);
      units.push_back(std::min(std::sqrt(from.cost / 2 / cost_of(tangent.slopes[i])), limit));
    }
    const double before = from.cost;
    from = Optimisation(misfit, from, units, NLOPT_LD_SLSQP).run(1e-6, 40 + (10 * units.size()));
    if (from.cost > before * (1 - 1e-6)) break;
  }
  return from;
}

Candidate grope(Misfit& misfit, Candidate from) {
  if (from.cost == 0) return from;
  Vector units;
  for (std::size_t i = 0; i < from.point.size(); ++i) {
    const FreeParameter& parameter = misfit.problem().free[i];
    const double range = parameter.highest - parameter.lowest;
    const double wide =
        std::max(parameter.size_at(from.point[i]) / 4, parameter.is_whole ? 1.0 : 0);
    units.push_back(std::min(wide, range / 2));
  }
  return Optimisation(misfit, from, units, NLOPT_LN_SBPLX).run(1e-4, 100 * units.size());
}

}  // namespace ensue::experiment
