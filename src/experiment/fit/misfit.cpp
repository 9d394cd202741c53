#include "experiment/fit/misfit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ensue::experiment {

double FreeParameter::size_at(double value) const {
  const double range = highest - lowest;
  const double usual = std::isfinite(range) ? range : start != 0 ? std::abs(start) : 1;
  return std::min(std::max(std::abs(value), usual / 1000), range);
}

Value FreeParameter::value_of(double number) const {
  number = std::clamp(is_whole ? std::round(number) : number, lowest, highest);
  return canonical(Value::real(number));
}

double cost_of(const Residuals& residuals) {
  if (residuals.empty()) return INFINITY;
  return std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0) /
         static_cast<double>(residuals.size());
}

Residuals Misfit::residuals_of(Values samples) {
  const Observations& observations = problem_.observations;
  Residuals residuals;
  residuals.reserve(observations.cells.size());
  for (const auto [sample, observed] : observations.cells) {
    const Value value = samples[sample];
    if (!value.is_number() && !value.is(Kind::truth)) {
      const std::size_t atoms = observations.atoms.size();
      failure_ = fmt::format("`{}` was observed at time {}, where it has no value in the model",
                             observations.atoms[sample % atoms],
                             observations.times[sample / atoms].text());
      return {};
    }
    residuals.push_back((value.is_number() ? value.as_real() : value.is_true() ? 1 : 0) - observed);
  }
  return residuals;
}

std::vector<Residuals> Misfit::at(std::span<const Vector> points) {
  batch_.seeds.assign(points.size(), problem_.seed);
  batch_.values.clear();
  for (const Vector& point : points) {
    for (std::size_t i = 0; i < point.size(); ++i) {
      batch_.values.push_back(problem_.free[i].value_of(point[i]));
    }
  }
  runs_ += points.size();
  const Outcomes& outcomes = runner_.run(batch_);
  const std::size_t width = problem_.study.width();
  std::vector<Residuals> all(points.size());
  auto failure = outcomes.failures.begin();
  for (std::size_t run = 0; run < points.size(); ++run) {
    if (failure != outcomes.failures.end() && failure->run == run) {
      failure_ = (failure++)->message;
    } else {
      all[run] = residuals_of(Values(outcomes.values).subspan(run * width, width));
    }
  }
  return all;
}

Tangent Misfit::tangent_at(const Vector& point) {
  std::vector<Vector> points(point.size() + 1, point);
  for (std::size_t i = 0; i < point.size(); ++i) {
    const FreeParameter& parameter = problem_.free[i];
    const double nudge = parameter.nudge_at(point[i]);
    points[i][i] += point[i] + nudge <= parameter.highest ? nudge : -nudge;
  }
  std::vector<Residuals> slopes = at(points);
  Tangent tangent{std::move(slopes.back()), {}};
  slopes.pop_back();
  for (std::size_t i = 0; i < point.size(); ++i) {
    if (slopes[i].size() != tangent.residuals.size()) slopes[i] = tangent.residuals;
    std::ranges::transform(slopes[i], tangent.residuals, slopes[i].begin(),
                           [&](double a, double b) { return (a - b) / (points[i][i] - point[i]); });
  }
  tangent.slopes = std::move(slopes);
  return tangent;
}

}  // namespace ensue::experiment
