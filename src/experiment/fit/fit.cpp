#include "experiment/fit/fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <future>

#include "base/spelling.hpp"
#include "engine/world/draws.hpp"
#include "experiment/fit/descent.hpp"
#include "inquiry/model_file.hpp"

namespace ensue::experiment {
namespace {

constexpr std::size_t surveyed_at_once = 16;
constexpr std::size_t scanned_values = 128;
constexpr std::size_t descents = 4;
constexpr int most_refinements = 6;

std::size_t survey_size(std::size_t parameters) {
  return surveyed_at_once * (16 + (2 * parameters));
}

FreeParameter free_parameter(const Model& model, const std::string& name) {
  const auto found = std::ranges::find(model.parameters, name, &Parameter::name);
  if (found == model.parameters.end()) {
    std::vector<std::string> known;
    known.reserve(model.parameters.size());
    for (const Parameter& parameter : model.parameters) known.push_back(parameter.name);
    throw Error({}, fmt::format("cannot fit `{}`: there is no such parameter", name),
                suggest(name, known));
  }
  if (!found->value.is_number()) {
    throw Error(found->span, fmt::format("cannot fit `{}`: it is not a number", name),
                "fit the others once for each of its values");
  }
  const bool is_bounded = found->lowest.is_number();
  if (is_bounded && found->lowest.as_real() == found->highest.as_real()) {
    throw Error(found->span, fmt::format("cannot fit `{}`: its bounds leave it no room", name));
  }
  return {.name = name,
          .start = found->value.as_real(),
          .lowest = is_bounded ? found->lowest.as_real() : -HUGE_VAL,
          .highest = is_bounded ? found->highest.as_real() : HUGE_VAL,
          .is_declared_whole = found->value.is(Kind::integer)};
}

// A parameter that is declared as a whole number may still take fractions, unless it is a count.
bool takes_only_whole(const Problem& problem, const FreeParameter& parameter) {
  if (parameter.start != std::round(parameter.start)) return false;
  const double near = parameter.start + (parameter.start < parameter.highest ? 0x1p-10 : -0x1p-10);
  Sources sources = problem.study.sources;
  Overrides overrides = problem.study.overrides;
  overrides.parameters.push_back({parameter.name, number_text(Value::real(near))});
  try {
    load_model(sources, problem.study.path, overrides);
  } catch (const Error&) {
    return true;
  }
  return false;
}

Problem pose_problem(Sources& sources, const FitOptions& options) {
  const Model model = load_model(sources, options.path, options.overrides);
  Problem problem{{sources, options.path, options.overrides, options.run.engine, options.free},
                  {},
                  {},
                  options.run.seed};
  for (const std::string& name : options.free) {
    if (std::ranges::count(options.free, name) > 1) {
      throw Error({}, fmt::format("`{}` is named twice in `--free`", name));
    }
    FreeParameter& parameter = problem.free.emplace_back(free_parameter(model, name));
    parameter.is_whole = takes_only_whole(problem, parameter);
  }
  Observations& observations = problem.observations =
      read_observations(sources, options.data, model, is_leadsto(options.path));
  observations.warnings.insert(observations.warnings.begin(), model.warnings.begin(),
                               model.warnings.end());
  Study& study = problem.study;
  if (const Time last = observations.times.back(); last >= model.end) {
    if (options.overrides.end) {
      throw Error({},
                  fmt::format("there is an observation at time {}, but the run ends at {}",
                              last.text(), model.end.text()),
                  "without `--end`, the run is made as long as the data need");
    }
    study.overrides.end = (last + model.step).text();
  }
  std::erase_if(study.overrides.parameters, [&](const Overrides::Assignment& assignment) {
    return std::ranges::count(options.free, assignment.name) > 0;
  });
  study.atoms = observations.atoms;
  study.times = observations.times;
  study.runs = 3 * survey_size(options.free.size());
  return problem;
}

// Rates often lie decades below their upper bound, so half of the values are spread over decades.
double surveyed_value(const FreeParameter& parameter, std::size_t number) {
  const Hash drawer = hash_text(parameter.name);
  const double kind = draw_uniform(0, drawer, number);
  const double place = draw_uniform(1, drawer, number);
  const double range = parameter.highest - parameter.lowest;
  if (std::isfinite(range)) {
    return parameter.lowest + (range * (kind < 0.5 ? place : std::pow(10, -4 * place)));
  }
  const double size = parameter.start != 0 ? parameter.start : kind < 0.5 ? -1 : 1;
  return size * (kind < 0.1 ? -1 : 1) * std::pow(10, (3 * place) - 1.5);
}

class Fitter {
 public:
  Fitter(const Problem& problem, const RunOptions& options)
      : problem_(problem), progress_(options.progress) {
    while (misfits_.size() < std::min<std::size_t>(options.threads, descents)) {
      misfits_.emplace_back(problem);
    }
  }

  Fit run() {
    Vector start;
    for (const FreeParameter& parameter : problem_.free) start.push_back(parameter.start);
    const Candidate declared{start, cost_of(misfit().at(start))};
    const std::string failure = misfit().failure();
    std::vector<Candidate> starts = best_of_survey();
    if (std::isfinite(declared.cost)) starts.insert(starts.begin(), declared);
    if (starts.empty()) {
      throw Error({}, "no run can be compared with the data: " +
                          (failure.empty() ? "the differences are too large to square" : failure));
    }
    starts.resize(std::min(starts.size(), descents));
    in_parallel(starts.size(), 0.1, 0.7,
                [&](Misfit& own, std::size_t i) { starts[i] = descend(own, starts[i]); });
    const Candidate best = tidied(refined(std::ranges::min(starts, {}, &Candidate::cost)));

    Fit fit{estimates_at(misfit(), best),
            std::sqrt(best.cost),
            std::sqrt(declared.cost),
            problem_.observations.cells.size(),
            0,
            {}};
    for (const Misfit& each : misfits_) fit.runs += each.runs();
    std::vector<Value> values(fit.estimates.size());
    std::ranges::transform(fit.estimates, values.begin(), &Estimate::value);
    fit.overrides = problem_.study.overrides_with(values);
    return fit;
  }

 private:
  Misfit& misfit() { return misfits_.front(); }

  /// The tasks take the progress from one share to another.
  void in_parallel(std::size_t tasks, double from, double to,
                   const std::function<void(Misfit&, std::size_t)>& task) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&](Misfit& own) {
      for (std::size_t i = next++; i < tasks; i = next++) {
        task(own, i);
        if (&own != &misfit() || !progress_) continue;
        progress_(std::lerp(from, to, static_cast<double>(i + 1) / static_cast<double>(tasks)));
      }
    };
    std::vector<std::future<void>> others;
    for (std::size_t i = 1; i < misfits_.size(); ++i) {
      others.push_back(std::async(std::launch::async, work, std::ref(misfits_[i])));
    }
    work(misfit());
    for (std::future<void>& other : others) other.get();
  }

  std::vector<Candidate> best_of_survey() {
    std::vector<Vector> points(survey_size(problem_.free.size()));
    for (std::size_t i = 0; i < points.size(); ++i) {
      for (const FreeParameter& parameter : problem_.free) {
        points[i].push_back(parameter.value_of(surveyed_value(parameter, i)).as_real());
      }
    }
    std::vector<Candidate> candidates(points.size());
    in_parallel(points.size() / surveyed_at_once, 0, 0.1, [&](Misfit& own, std::size_t part) {
      std::size_t i = part * surveyed_at_once;
      for (const Residuals& residuals : own.at(std::span(points).subspan(i, surveyed_at_once))) {
        candidates[i] = {points[i], cost_of(residuals)};
        ++i;
      }
    });
    std::erase_if(candidates, [](const Candidate& each) { return !std::isfinite(each.cost); });
    std::ranges::stable_sort(candidates, {}, &Candidate::cost);
    return candidates;
  }

  // A threshold or a time of onset has no slope to follow, and may rest on a wide, wrong plateau.
  Candidate scanned(Candidate best) {
    const Tangent tangent = misfit().tangent_at(best.point);
    for (std::size_t i = 0; i < best.point.size(); ++i) {
      if (best.cost == 0 || largest(tangent.slopes[i]) > 0) continue;
      const FreeParameter& parameter = problem_.free[i];
      std::vector<Vector> points(scanned_values, best.point);
      for (std::size_t k = 0; k < points.size(); ++k) {
        points[k][i] = parameter.value_of(surveyed_value(parameter, k)).as_real();
      }
      const std::vector<Residuals> all = misfit().at(points);
      for (std::size_t k = 0; k < points.size(); ++k) {
        if (const double cost = cost_of(all[k]); cost < best.cost) best = {points[k], cost};
      }
    }
    return best;
  }

  Candidate refined(Candidate best) {
    for (int round = 0; round < most_refinements; ++round) {
      const double before = best.cost;
      best = grope(misfit(), scanned(best));
      if (best.cost >= before * (1 - 1e-6)) break;
      best = descend(misfit(), best);
    }
    return best;
  }

  // Puts values on whole numbers or their bounds, and drops digits, wherever that makes no real
  // difference.
  Candidate tidied(Candidate best) {
    const double tolerable = best.cost * (1 + 1e-9);
    const auto takes = [&](const Vector& point) {
      const double cost = cost_of(misfit().at(point));
      if (cost <= tolerable) best = {point, cost};
      return cost <= tolerable;
    };
    for (std::size_t i = 0; i < best.point.size(); ++i) {
      const FreeParameter& parameter = problem_.free[i];
      if (const double value = best.point[i]; parameter.is_declared_whole) {
        for (const double whole : {std::floor(value), std::ceil(value)}) {
          Vector point = best.point;
          point[i] = parameter.value_of(whole).as_real();
          if (point[i] != value && takes(point)) break;
        }
      }
      for (const double bound : {parameter.lowest, parameter.highest}) {
        Vector point = best.point;
        if (std::abs(point[i] - bound) > 1e-4 * parameter.size_at(point[i])) continue;
        point[i] = bound;
        takes(point);
      }
    }
    for (const int digits : {4, 6, 8, 10}) {
      Vector point = best.point;
      for (std::size_t i = 0; i < point.size(); ++i) {
        const FreeParameter& parameter = problem_.free[i];
        if (point[i] == parameter.lowest || point[i] == parameter.highest) continue;
        const std::string text = fmt::format("{:.{}g}", point[i], digits);
        point[i] = parameter.value_of(std::strtod(text.c_str(), nullptr)).as_real();
      }
      if (takes(point)) break;
    }
    return best;
  }

  const Problem& problem_;
  std::function<void(double)> progress_;
  std::deque<Misfit> misfits_;
};

}  // namespace

Fit fit_model(Sources& sources, const FitOptions& options,
              const std::function<void(const Diagnostics&)>& warn) {
  const Problem problem = pose_problem(sources, options);
  warn(problem.observations.warnings);
  return Fitter(problem, options.run).run();
}

}  // namespace ensue::experiment
