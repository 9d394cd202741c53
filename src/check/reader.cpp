// The part of a Reader that knows about time. read_atoms.cpp has the part that reads columns.
#include "check/reader.hpp"

#include <fmt/core.h>

#include <cmath>

namespace ensue::checking {

Reader::Reader(Compiler& plans, Timeline& times, Scope overall, std::optional<Period> part)
    : Evaluator(plans.model()),
      compiler(plans),
      timeline(times),
      marks(model().variables.size()),
      overall_(std::move(overall)),
      part_(part),
      cursor_of_(model().exprs.size()) {}

void Reader::go_to_start() {
  here = {timeline.has_intervals() ? timeline.span_of_intervals().from : period({}).from};
}

Extent Reader::extent(const Scope& scope) {
  if (scope.is_empty() && here.run == none && !overall_.is_empty()) return extent(overall_);
  Extent all{{-forever, forever}, nullptr};
  const auto take = [&](std::uint32_t run) {
    const View& seen = timeline.view(run);
    all.period = {std::max(all.period.from, seen.period.from),
                  std::min(all.period.to, seen.period.to)};
    if (all.lead == nullptr) all.lead = &seen;
  };
  if (scope.has_current) take(here.run);
  for (const ExprId name : scope.named) {
    if (const auto run = timeline.run_named(argument(name))) take(*run);
  }
  for (std::uint32_t run = 0; scope.has_all_named && run < model().runs.size(); ++run) take(run);
  if (all.lead == nullptr) take(here.run);
  if (all.period.is_empty()) throw Error({}, "the runs that this reads have no time in common");
  return all;
}

std::vector<std::uint32_t> Reader::runs_read() {
  std::vector<std::uint32_t> runs;
  if (overall_.has_current) runs.push_back(none);
  for (std::uint32_t run = 0; run < model().runs.size(); ++run) {
    const auto names_it = [&](ExprId name) { return argument(name) == model().runs[run].name; };
    if (overall_.has_all_named || std::ranges::any_of(overall_.named, names_it))
      runs.push_back(run);
  }
  return runs;
}

Period Reader::period(const Scope& scope) {
  const Extent all = extent(scope);
  return part_ ? Period{part_->from * all.lead->scale, part_->to * all.lead->scale} : all.period;
}

Value Reader::enter(ExprId frame) {
  const Expr& node = model()[frame];
  if (node.op != Op::in_run) return enter_time(frame);
  stir(compiler.restless(node.operands[1]));
  const Value name = argument(node.operands[1]);
  if (name.is_failure()) return name;
  const auto run = timeline.run_named(name);
  if (run) here.run = *run;
  return Value::truth(run.has_value());
}

Value Reader::enter_time(ExprId frame) {
  const Expr& node = model()[frame];
  if (const VariableId axis = compiler.axis_of(node); axis != none) {
    here = {marks[axis].time, &marks[axis].horizon, here.run};
    if (node.op == Op::at) return Value::truth(true);
    const Period span = timeline.span_of_intervals();
    if (here.time < span.to) expect_change_at(here.time < span.from ? span.from : span.to);
    return Value::truth(span.contains(here.time));
  }
  const ExprId when = node.operands[1];
  const bool is_end = model()[when].op == Op::start || model()[when].op == Op::last;
  const Value time = is_end ? end_step(when, compiler.scope_of(node.operands[0])) : value(when);
  if (node.op == Op::at_interval) {
    if (time.is(Kind::fault)) return time;
    const Value number = canonical(time);
    if (!number.is(Kind::integer) || number.as_integer() < 0 ||
        number.as_integer() >= timeline.intervals().size) {
      return Value::truth(false);
    }
    here = {timeline.intervals()[number.as_integer()], nullptr, here.run};
    return Value::truth(true);
  }
  if (time.is_failure()) return time;
  if (!time.is_number()) return Value::fault(Fault::not_a_number, when, time);
  if (!std::isfinite(time.as_real())) return Value::fault(Fault::not_finite, when, time);
  here = {timeline.position_near(time), nullptr, here.run};
  return Value::truth(true);
}

Value Reader::end_step(ExprId id, const Scope& scope) {
  const Grid steps = extent(scope).steps();
  if (steps.size == 0) return Value::absent(id);
  return timeline.number(steps[model()[id].op == Op::start ? 0 : steps.size - 1]);
}

// -1 before the first.
std::int64_t Reader::current_step(const Grid& steps) {
  const std::int64_t next = steps.index_from(here.time + 1);
  if (next < steps.size) expect_change_at(steps[next]);
  return next - 1;
}

Value Reader::step_before(const Expr& node) {
  const Grid steps = extent(compiler.scope_of(node.operands[0])).steps();
  const std::int64_t step = current_step(steps);
  if (step <= 0) return typed(evaluate(node.operands[1]), node.type);
  const Restorer restorer(here);
  here = {steps[step - 1], nullptr, here.run};
  return typed(evaluate(node.operands[0]), node.type);
}

// Sums of times that fall on ticks, which is nearly all of them, need no fractions.
std::optional<Position> Reader::sum_of_times(ExprId id) {
  const Expr& node = model()[id];
  if (node.op == Op::add || node.op == Op::subtract) {
    const auto a = sum_of_times(node.operands[0]);
    const auto b = a ? sum_of_times(node.operands[1]) : a;
    if (!b || std::abs(*a) + std::abs(*b) > largest_tick) return std::nullopt;
    return node.op == Op::add ? *a + *b : *a - *b;
  }
  if (node.op == Op::variable && compiler.is_axis(node.ref)) return marks[node.ref].time;
  const Value number = evaluate(id);
  if (!number.is_number()) return std::nullopt;
  const Position position = timeline.position_near(number);
  if (position % 2 == 0) return position;
  constexpr std::int64_t modest_denominator = 10'000;
  if (compiler.free(id).empty() && Time::of(number).denominator() <= modest_denominator) {
    timeline.position(Time::of(number));
  }
  return std::nullopt;
}

Value Reader::exact_time(const Expr& node) {
  if (const auto sum = sum_of_times(node.operands[0])) return timeline.number(*sum);
  const Value rough = evaluate(node.operands[0]);
  if (!rough.is_number() || !std::isfinite(rough.as_real())) return rough;
  try {
    return exact(node.operands[0]).value();
  } catch (const Error&) {
    // No fraction can hold it, so no time can equal it, and rounding does no harm.
    return rough;
  }
}

Value Reader::run_parameter(ExprId id) {
  const Expr& node = model()[id];
  for (const auto& [name, given] : view().trace->parameters) {
    if (name == node.ref) return given;
  }
  const std::string& name = model().terms.spelling(node.ref);
  const auto own = std::ranges::find(model().parameters, name, &Parameter::name);
  if (name == "dt" && (own == model().parameters.end() || Time::of(own->value) == model().step)) {
    return timeline.number(view().trace->clock.step * view().scale);
  }
  if (own != model().parameters.end()) return own->value;
  throw Error(node.span, fmt::format("this run has no parameter `{}`", name));
}

Value Reader::on_intervals(ExprId id) {
  const Expr& node = model()[id];
  const Grid& intervals = timeline.intervals();
  if (node.op == Op::last_interval) return Value::integer(intervals.size - 1);
  const Value given = canonical(evaluate(node.operands[0]));
  if (given.is_failure()) return given;
  if (!given.is_number()) return Value::fault(Fault::not_a_number, node.operands[0], given);
  if (node.op == Op::interval_of) {
    const Position position = timeline.position_near(given);
    if (!timeline.span_of_intervals().contains(position)) return Value::absent(id, given);
    std::size_t& latest = cursor_of(id).entry;
    latest = intervals.index_from(position + 1, static_cast<std::int64_t>(latest));
    return Value::integer(static_cast<std::int64_t>(latest) - 1);
  }
  if (!given.is(Kind::integer) || given.as_integer() < 0 || given.as_integer() >= intervals.size) {
    return Value::absent(id, given);
  }
  return timeline.number(intervals[given.as_integer() + (node.op == Op::interval_end ? 1 : 0)]);
}

Value Reader::consult(ExprId id) {
  const Expr& node = model()[id];
  switch (node.op) {
    case Op::holds: return stored(id);
    case Op::previous:
      if (current_step(view().steps()) <= 0)
        return typed(evaluate(node.operands.back()), node.type);
      [[fallthrough]];
    case Op::value_of: {
      const Value held = stored(id);
      if (held.is(Kind::unknown) && node.type != Type::truth)
        return Value::absent(id, atom_of(node));
      return node.type == Type::real ? typed(held, Type::real) : as_matched(node.ref, held);
    }
    case Op::has_value:
    case Op::has_truth: return has_value(id);
    case Op::at:
    case Op::at_interval:
    case Op::in_run: {
      const Restorer restorer(here);
      const Value status = enter(id);
      if (status.is_true()) return evaluate(node.operands[0]);
      return status.is_false() && node.type != Type::truth ? Value::absent(id) : status;
    }
    case Op::time: {
      const Grid steps = extent({}).steps();
      const std::int64_t step = current_step(steps);
      return step < 0 ? Value::absent(id) : typed(timeline.number(steps[step]), Type::real);
    }
    case Op::step_before: return step_before(node);
    case Op::start:
    case Op::last: return typed(end_step(id, {}), Type::real);
    case Op::exact_time: return typed(exact_time(node), Type::real);
    case Op::run_parameter: return typed(run_parameter(id), node.type);
    case Op::last_interval:
    case Op::interval_begin:
    case Op::interval_end:
    case Op::interval_of: return on_intervals(id);
    default: return Evaluator::consult(id);
  }
}

}  // namespace ensue::checking
