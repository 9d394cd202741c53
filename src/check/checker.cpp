#include "check/checker.hpp"

#include "check/explain.hpp"
#include "model/operators.hpp"

namespace ensue::checking {

Checker::Checker(const Model& model, Evidence evidence)
    : compiler(model),
      given_(std::move(evidence)),
      remembering_{[this](std::uint32_t run) -> const Trace& { return trace(run); }} {}

const Trace& Checker::trace(std::uint32_t run) {
  if (const auto known = traces_.find(run); known != traces_.end()) return *known->second;
  if (const auto failed = failures_.find(run); failed != failures_.end()) {
    throw Error(failed->second);
  }
  try {
    const Trace& given = given_.trace(run);
    return *(traces_[run] = &given);
  } catch (const Error& error) {
    failures_[run] = error.diagnostics();
    throw;
  }
}

Diagnostics Checker::attempt(const Task& task, absl::FunctionRef<void(Judge&)> work) {
  const Model& model = compiler.model();
  try {
    std::optional<Cuts> cuts;
    if (given_.cuts && task.property != nullptr) cuts = given_.cuts(*task.property);
    const Scope overall = compiler.scope({&task.expr, 1}, none, {});
    for (Tick ticks_per_unit = 1;;) {
      try {
        Timeline timeline(model, remembering_, cuts ? &*cuts : nullptr, ticks_per_unit);
        Judge judge(compiler, timeline, overall, task.part);
        judge.progress = given_.progress;
        judge.go_to_start();
        for (const Tally& tally : task.tallies) judge.presume(tally.id, tally.result());
        work(judge);
        return {};
      } catch (const NeedsFinerTicks& finer) {
        ticks_per_unit = finer.ticks_per_unit;
      }
    }
  } catch (const Error& error) {
    Diagnostics placed = error.diagnostics();
    const bool is_of_trace = std::ranges::any_of(
        failures_, [&](const auto& failure) { return failure.second == placed; });
    if (placed.front().span.file == no_file && !is_of_trace) {
      placed.front().span = model[task.expr].span;
    }
    return placed;
  }
}

Finding Checker::judge(const Property& property, const Tallies& tallies, std::optional<Period> part,
                       bool tests_vacuity) {
  Finding finding;
  const auto work = [&](Judge& judge) {
    finding = {&property};
    const Formula& formula = compiler.formula(property.formula);
    const Grade grade = judge.grade(formula);
    if (grade == Grade::yes) {
      finding.is_vacuous =
          tests_vacuity && judge.grade(compiler.hollowed(property.formula)) == Grade::yes;
      return;
    }
    // In an .fm file, only a term that is off the time line has no value.
    const Grade failing = judge.timeline.has_intervals() ? Grade::unknown : Grade::absent;
    finding.verdict = grade == Grade::pending ? Verdict::undecided : Verdict::error;
    if (grade <= failing) finding.verdict = Verdict::fails;
    explain(judge, formula, std::max(grade, failing), finding);
  };
  Diagnostics errors = property.errors;
  if (errors.empty()) errors = attempt({property.formula, tallies, part, &property}, work);
  if (errors.empty()) return finding;
  return {.property = &property, .verdict = Verdict::error, .errors = std::move(errors)};
}

Measurement Checker::measure(const Measure& measure, const Tallies& tallies) {
  static const Expr stored{.op = Op::canonical, .operands = {none}};
  Measurement result{&measure};
  result.errors = attempt({measure.value, tallies}, [&](Judge& judge) {
    const Value value = apply(stored, measure.value, judge.value(measure.value));
    if (value.is(Kind::fault)) throw Error(describe_failure(judge.model(), value));
    if (value.is_definite()) result.value = value;
  });
  return result;
}

Diagnostics Checker::add_to(Tallies& tallies, ExprId whole, Period part) {
  for (Tally& tally : tallies) {
    if (tally.is_settled()) continue;
    Diagnostics errors = attempt({whole, {}, part}, [&](Judge& judge) {
      // Finer ticks may be called for halfway, and then the part is gone through again.
      Tally longer = tally;
      judge.add_to(longer);
      tally = longer;
    });
    if (!errors.empty()) return errors;
  }
  return {};
}

}  // namespace ensue::checking
