#include "support/brute_force.hpp"

#include <algorithm>
#include <utility>

#include "model/operators.hpp"

namespace ensue::testing {
namespace {

constexpr Value past_the_end = Value::absent(0, Value::truth(true));

}  // namespace

Verdict BruteForce::verdict(const Property& property) {
  const Level result = level(property.formula, 0, false);
  if (result == yes) return Verdict::holds;
  if (result == pending) return Verdict::undecided;
  return result == fault ? Verdict::error : Verdict::fails;
}

BruteForce::Level BruteForce::level(ExprId id, int quarter, bool is_negated) {
  const int before = std::exchange(now_, quarter % 4 == 0 ? quarter : (quarter & ~3) + 2);
  const Expr& node = model()[id];
  const bool wants_all = (node.op == Op::conjunction || node.op == Op::forall) != is_negated;
  Level result = wants_all ? yes : no;
  const auto add = [&](ExprId part) {
    if (result == (wants_all ? no : yes)) return;
    const Level next = level(part, now_, is_negated);
    result = wants_all ? std::min(result, next) : std::max(result, next);
  };
  if (node.op == Op::negation) {
    result = level(node.operands[0], now_, !is_negated);
  } else if (node.op == Op::conjunction || node.op == Op::disjunction) {
    std::ranges::for_each(node.operands, add);
  } else if (node.op == Op::exists || node.op == Op::forall) {
    each_binding(node.locals, [&] { add(node.operands[0]); });
  } else if (node.op == Op::at) {
    const int time = static_cast<int>(4 * evaluate(node.operands[1]).as_real());
    result = level(node.operands[0], time, is_negated);
  } else if (is_temporal(node.op)) {
    result = temporal(node, is_negated);
  } else if (const Value value = evaluate(id); value.is(Kind::truth)) {
    result = value.is_true() != is_negated ? yes : no;
  } else {
    result = value.is(Kind::unknown) ? unknown : value.is(Kind::fault) ? fault : absent;
    if (value == past_the_end) result = pending;
  }
  now_ = before;
  return result;
}

BruteForce::Level BruteForce::temporal(const Expr& node, bool is_negated) {
  const bool has_kept = node.op == Op::until || node.op == Op::since;
  const int way =
      node.op == Op::always || node.op == Op::eventually || node.op == Op::until ? 1 : -1;
  const std::size_t bounds = has_kept ? 2 : 1;
  const auto bound = [&](std::size_t i) {
    return static_cast<int>(4 * evaluate(node.operands[bounds + i]).as_real());
  };
  const bool is_bounded = node.operands.size() > bounds + 1;
  if (!is_bounded && way == 1 && now_ >= end()) return pending;
  const int farthest = is_bounded ? bound(1) : way == 1 ? end() - 1 - now_ : now_;
  // Seen as a search for a witness. For `always`, or under a negation, high and low trade places.
  const bool is_dual = (node.op == Op::always || node.op == Op::historically) != is_negated;
  const auto score = [&](std::size_t operand, int time, int outside) {
    if (time < 0) return outside;
    const Level found = time >= end() ? pending : level(node.operands[operand], time, is_negated);
    return is_dual ? yes - found : +found;
  };
  int best = no;
  int kept = yes;  // Before the time that is looked at.
  for (int distance = 0; distance <= farthest && best != yes && kept != no; ++distance) {
    const int time = now_ + (way * distance);
    const int through = has_kept ? std::min(kept, score(0, time, yes)) : kept;
    if (distance >= bound(0)) {
      const bool is_instant = time % 4 == 0;
      const int needed = is_instant || distance == 0 ? kept : through;
      best = std::max(best, std::min(needed, score(bounds - 1, time, no)));
      // The goal may also begin just beyond an instant.
      if (is_instant && distance < farthest) {
        best = std::max(best, std::min(through, score(bounds - 1, time + way, no)));
      }
    }
    kept = through;
  }
  return static_cast<Level>(is_dual ? yes - best : best);
}

void BruteForce::each_binding(std::span<const VariableId> variables,
                              const std::function<void()>& visit) {
  if (variables.empty()) return visit();
  const Sort& sort = model().sort_of(variables[0]);
  const bool is_time = model().variables[variables[0]].over == Variable::Over::steps;
  // Traces have 0 to 5. What comes after their end may be lower or higher.
  constexpr std::int64_t lowest_value = -2;
  constexpr std::size_t values = 10;
  const std::size_t count = is_time ? trace_.clock.steps() : sort.is_finite() ? sort.size : values;
  for (std::size_t i = 0; i < count; ++i) {
    const auto n = static_cast<std::int64_t>(i);
    (*this)[variables[0]] =
        sort.is_finite() ? sort[i]
                         : Value::integer(is_time ? trace_.clock.start_of(n) : lowest_value + n);
    each_binding(variables.subspan(1), visit);
  }
}

Value BruteForce::aggregate(ExprId id) {
  const Expr& node = model()[id];
  std::vector<double> terms;
  bool has_fault = false;
  bool is_open = false;
  each_binding(node.locals, [&] {
    const Level condition = level(node.operands[0], now_, false);
    has_fault = has_fault || condition == absent || condition == fault;
    is_open = is_open || condition == pending;
    if (condition != yes) return;
    const Value term = node.op == Op::count ? Value::integer(1) : evaluate(node.operands[1]);
    is_open = is_open || term == past_the_end;
    has_fault = has_fault || (!term.is_number() && term != past_the_end);
    terms.push_back(term.as_real());
  });
  if (has_fault) return Value::fault(Fault::no_value, id);
  if (is_open) return past_the_end;
  if (terms.empty() && node.op >= Op::mean) return Value::absent(id);
  if (node.op == Op::least) return Value::real(std::ranges::min(terms));
  if (node.op == Op::greatest) return Value::real(std::ranges::max(terms));
  double sum = 0;
  for (const double term : terms) sum += term;
  return Value::real(node.op == Op::mean ? sum / static_cast<double>(terms.size()) : sum);
}

Value BruteForce::read(ExprId id) {
  const Expr& node = model()[id];
  if (now_ >= end()) return past_the_end;
  if (now_ < 0) return Value::absent(id);
  std::vector<Value> arguments;
  for (const ExprId part : arguments_of(node)) arguments.push_back(argument(part));
  const Column* column = trace_.find(node.ref, arguments);
  Value held = model().fallback(node.ref, arguments);
  for (std::size_t i = 1; column != nullptr && i < column->size(); ++i) {
    if (4 * column->time(i) <= now_) held = column->value(i);
  }
  if (node.op == Op::has_value)
    return Value::truth(canonical(held) == argument(node.operands.back()));
  return node.op == Op::value_of && !held.is_definite() ? Value::absent(id) : held;
}

Value BruteForce::consult(ExprId id) {
  const Expr& node = model()[id];
  if (reads_state(node.op)) return read(id);
  if (binds_locals(node.op)) return aggregate(id);
  const auto step = [&](std::int64_t number) {
    return Value::real(trace_.clock.real(trace_.clock.start_of(number)));
  };
  if (node.op == Op::time) {
    return now_ < 0 ? Value::absent(id) : step(trace_.clock.step_at(std::min(now_, end() - 1) / 4));
  }
  if (node.op == Op::start) return step(0);
  if (node.op == Op::last) return step(trace_.clock.steps() - 1);
  if (node.op != Op::at) return evaluate(node.operands[0]);
  const int before =
      std::exchange(now_, static_cast<int>(4 * evaluate(node.operands[1]).as_real()));
  const Value value = evaluate(node.operands[0]);
  now_ = before;
  return value;
}

}  // namespace ensue::testing
