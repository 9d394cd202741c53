#include "check/foresight.hpp"

#include <cmath>

#include "engine/choice.hpp"
#include "engine/native/ensemble.hpp"
#include "engine/native/native.hpp"

namespace ensue::checking {
namespace {

// Moves `always` out of the `forall` and `&` around it.
ExprId with_always_outside(Model& model, ExprId invariant) {
  Expr node = model[invariant];
  if (node.op == Op::always) return invariant;
  Expr always;
  for (ExprId& part : node.operands) {
    const ExprId whole = with_always_outside(model, part);
    always = model[whole];
    part = always.operands[0];
  }
  always.operands[0] = model.add(std::move(node));
  return model.add(std::move(always));
}

Foresight run_ahead(native::Ensemble& run, const Model& model,
                    const std::vector<ExprId>& expressions, const RunOptions& options) {
  constexpr double nanoseconds_between_looks = 1e6;
  const Clock& clock = run.clock();
  const double step_cost = native::cost_of_step(run.kernel());
  const auto stride = static_cast<std::int64_t>(nanoseconds_between_looks / step_cost) + 1;
  Foresight seen;
  run.start(options.threads);
  for (std::int64_t done = 0; done < clock.steps();) {
    done = std::min(done + stride, clock.steps());
    run.run_through(done - 1);
    if (!run.is_sound(0)) return seen;
    for (std::size_t i = 0; i < expressions.size(); ++i) {
      if (!is_measure(model[expressions[i]].op) && run.read(0, i).is_true()) {
        seen.holds_until[expressions[i]] = clock.start_of(done);
      }
    }
    if (options.progress) {
      options.progress(static_cast<double>(done) / static_cast<double>(clock.steps()));
    }
  }
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    const Value value = run.read(0, i);
    const bool is_finite = !value.is(Kind::real) || std::isfinite(value.as_real());
    if (is_measure(model[expressions[i]].op) && !value.is_failure() && is_finite) {
      seen.measures[expressions[i]] = value;
    }
  }
  seen.has_reached_end = true;
  return seen;
}

}  // namespace

Foresight foresee(const Model& model, const std::vector<ExprId>& expressions,
                  const RunOptions& options, double budget) {
  if (budget < least_native_time(Plan(model))) return {};
  Model own = model;
  native::Readings readings;
  for (const ExprId id : expressions) {
    readings.summaries.push_back(is_measure(model[id].op) ? id : with_always_outside(own, id));
  }
  std::optional<native::Ensemble> run;
  try {
    run.emplace(own, native::Variation(), readings, options.seed, 1);
  } catch (const Obstacle&) {
    return {};
  }
  return budget < native_time(run->kernel()) ? Foresight()
                                             : run_ahead(*run, model, expressions, options);
}

}  // namespace ensue::checking
