// The part of a Judge that computes aggregates and measures.
#include <cfloat>
#include <cmath>
#include <numeric>

#include "check/judge.hpp"
#include "model/aggregates.hpp"
#include "trace/gallop.hpp"

namespace ensue::checking {

// Returns the grade of what keeps it from knowing all bindings, or `no`.
Grade Judge::each_binding(std::span<const Level* const> levels, absl::FunctionRef<void()> visit) {
  Grade doubt = Grade::no;
  const auto note = [&](Grade result) {
    if (result > Grade::unknown && (doubt == Grade::no || result < doubt)) doubt = result;
  };
  const auto descend = [&](const auto& self, std::size_t depth, Grade so_far) -> void {
    if (depth == levels.size()) {
      so_far == Grade::yes ? visit() : note(so_far);
      return;
    }
    const Level& level = *levels[depth];
    const Grade floor = scan(level, [&](Grade result) {
      self(self, depth + 1, std::min(so_far, result));
      // Every place counts, so none may be skipped.
      if (!level.variables.empty()) stir(VariableSet(std::span(level.variables).first(1)));
      return true;
    });
    note(std::min(so_far, floor));
  };
  descend(descend, 0, Grade::yes);
  return doubt;
}

Value Judge::aggregate_by_scan(ExprId id, const std::vector<const Level*>& levels) {
  const Expr& node = model()[id];
  const bool comes_in_order =
      node.locals.size() == 1 && model().variables[node.locals[0]].over != Variable::Over::sort;
  Aggregate total(model(), id,
                  std::span(node.locals).first(comes_in_order ? 0 : node.locals.size()));
  bool is_open = false;
  const Grade doubt = each_binding(levels, [&] {
    const Value term = node.op == Op::count ? Value::truth(true) : value(node.operands[1]);
    is_open = is_open || is_pending(term);
    if (!is_pending(term)) total.add(*this, term);
  });
  if (doubt != Grade::no && doubt != Grade::pending) return latest(doubt).as_fault();
  const Value result = total.result();
  return (is_open || doubt == Grade::pending) && !result.is(Kind::fault) ? pending_value(id)
                                                                         : result;
}

Value Judge::fold(ExprId id, const std::vector<const Level*>& levels) {
  const Expr& node = model()[id];
  Value total = value(node.operands[2]);
  const Restorer restorer((*this)[node.ref]);
  const Grade doubt = each_binding(levels, [&] {
    (*this)[node.ref] = total;
    if (total.is_definite()) total = value(node.operands[1]);
  });
  return doubt == Grade::no ? typed(total, node.type) : failure_of(doubt, id);
}

std::shared_ptr<Totals> Judge::totals_of(ExprId id, const Level& level) {
  const Key key = key_of(&level, level.keys);
  if (const auto known = totals_.find(key); known != totals_.end()) return known->second;
  const Expr& node = model()[id];
  auto totals = std::make_shared<Totals>();
  const Grid grid = totals->grid = grid_of(level);
  const VariableSet axis(std::span(level.variables).first(1));
  totals->sums.push_back(0);
  // Multiples of this unit add up exactly, as long as the sum of their sizes fits a double.
  double unit = 1;
  const ExprId kept = level.extreme != none ? level.extreme : node.operands.back();
  const Grade floor =
      walk(level, grid, {0, grid.size}, Purpose::table, [&](std::int64_t index, Grade result) {
        if (result == Grade::unknown) return true;
        stir(axis);
        const Value term = node.op == Op::count ? Value::integer(1) : value(kept);
        const bool is_typed =
            node.type == Type::real || level.extreme != none || term.is(Kind::integer);
        if (result != Grade::yes || !is_typed ||
            Table::sort_of(term, true) != Table::Sort::ordinary) {
          totals->failures.push_back(index);
          return true;
        }
        const double x = term.as_real();
        constexpr double finest_unit = 0x1p-30;
        while (unit >= finest_unit && std::fmod(x, unit) != 0) unit /= 2;
        totals->magnitude += std::abs(x);
        totals->is_exact = unit >= finest_unit && totals->magnitude / unit < 0x1p53;
        totals->places.push_back(index);
        totals->terms.push_back(x);
        totals->sums.push_back(totals->sums.back() + x);
        return true;
      });
  const bool needs_both = level.extreme != none;
  if (needs_both || node.op == Op::greatest) totals->highest = Maxima<double>(totals->terms);
  if (needs_both || node.op == Op::least) totals->lowest = decltype(totals->lowest)(totals->terms);
  make_room(2 * totals->terms.size());
  return totals_[key] = floor == Grade::no ? totals : nullptr;
}

std::optional<Value> Judge::extreme_by_totals(ExprId id, const Level& level, const Totals& totals,
                                              std::size_t from, std::size_t to) {
  const Expr& node = model()[id];
  Aggregate both(model(), id, {});
  for (const std::size_t term : {totals.highest.find(from, to), totals.lowest.find(from, to)}) {
    move_to(level.variables[0], totals.grid, totals.places[term]);
    const Value candidate = value(node.operands[1]);
    if (Table::sort_of(candidate, true) != Table::Sort::ordinary) return std::nullopt;
    both.add(*this, candidate);
  }
  return both.result();
}

// Terms are added from left to right, so the difference of two sums is only an estimate.
double Judge::sum_by_totals(ExprId id, const Totals& totals, std::size_t from, std::size_t to) {
  const double difference = totals.sums[to] - totals.sums[from];
  if (totals.is_exact || from == 0) return difference;
  constexpr std::size_t few_terms = 4;
  const auto place = std::ranges::find(leaning_.sums, id);
  if (place == leaning_.sums.end() || to - from <= few_terms) {
    constexpr std::size_t terms_in_a_step = 64;
    report_progress(share_, (to - from) / terms_in_a_step);
    return std::accumulate(totals.terms.data() + from, totals.terms.data() + to, 0.0);
  }
  leaning_.was_used = true;
  // No addition, in any of the three sums, is off by more than half an epsilon of the magnitude.
  const double error = 2 * DBL_EPSILON * static_cast<double>(to) * totals.magnitude;
  const bool is_high = (leaning_.high >> (place - leaning_.sums.begin()) & 1) != 0;
  return is_high ? difference + error : difference - error;
}

// Nothing, if the range holds anything that takes a closer look.
std::optional<Value> Judge::aggregate_by_totals(ExprId id, const Level& level) {
  const Expr& node = model()[id];
  const Borrower borrower(*this, level);
  const std::shared_ptr<Totals> totals = totals_of(id, level);
  if (!totals) return std::nullopt;
  const Places places = bounded(level, totals->grid, totals->hints);
  const auto failure = std::ranges::lower_bound(totals->failures, places.from);
  if (places.ceiling != Grade::yes || (failure != totals->failures.end() && *failure < places.to)) {
    return std::nullopt;
  }
  const auto first_from = [&](std::int64_t place, std::size_t& hint) {
    return hint = gallop<std::size_t>(0, totals->places.size(), hint,
                                      [&](std::size_t i) { return totals->places[i] >= place; });
  };
  const std::size_t from = first_from(places.from, totals->latest[0]);
  const std::size_t to = first_from(places.to, totals->latest[1]);
  const auto number = [&](double x) {
    return node.type == Type::real ? Value::real(x) : canonical(Value::real(x));
  };
  if (node.op == Op::count) return Value::integer(static_cast<std::int64_t>(to - from));
  if (from == to && node.op >= Op::mean) return Value::absent(id);
  if (level.extreme != none) return extreme_by_totals(id, level, *totals, from, to);
  if (node.op == Op::greatest) return number(totals->terms[totals->highest.find(from, to)]);
  if (node.op == Op::least) return number(totals->terms[totals->lowest.find(from, to)]);
  if (node.type != Type::real && !totals->is_exact) return std::nullopt;
  const double sum = sum_by_totals(id, *totals, from, to);
  return number(node.op == Op::mean ? sum / static_cast<double>(to - from) : sum);
}

// The last level is looked up, for each binding of those before it.
std::optional<Value> Judge::extreme_of_extremes(ExprId id, std::span<const Level* const> levels) {
  Aggregate total(model(), id, {});
  bool is_plain = true;
  const Grade doubt = each_binding(levels.first(levels.size() - 1), [&] {
    const std::optional<Value> part =
        is_plain ? aggregate_by_totals(id, *levels.back()) : std::nullopt;
    is_plain = part.has_value();
    if (part && part->is_number()) total.add(*this, *part);
  });
  return is_plain && doubt == Grade::no ? std::optional(total.result()) : std::nullopt;
}

Value Judge::aggregate(ExprId id) {
  const Expr& node = model()[id];
  const std::vector<const Level*>& levels = compiler.levels_of(id);
  if (node.op == Op::fold) return fold(id, levels);
  const Level& level = *levels.back();
  const bool has_lanes = node.ref == 1 && node.locals.size() == 1 &&
                         model().sort_of(node.locals[0]).is_finite() && node.type == Type::real;
  if (level.is_tabled && level.has_only_local() && node.op != Op::product && !has_lanes) {
    const auto result =
        levels.size() == 1 ? aggregate_by_totals(id, level) : extreme_of_extremes(id, levels);
    if (result) return *result;
  }
  return aggregate_by_scan(id, levels);
}

void Judge::add_to(Tally& tally) {
  const Expr& node = model()[tally.id];
  const ExprId operand = node.operands[0];
  const Scope& scope = compiler.scope_of(operand);
  Period span = period(scope);
  tally.count_in(timeline.unit());
  if (node.op == Op::final) {
    const Grid steps = extent(scope).steps();
    if (steps.size == 0 || !span.contains(steps[steps.size - 1])) return;
    span = {steps[steps.size - 1], steps[steps.size - 1] + 1};
  } else if (model()[operand].type == Type::truth) {
    const Signal truth = signal(compiler.formula(operand), span);
    for (std::size_t i = 0; i < truth.size(); ++i) {
      const Value held = truth.grade(i) == Grade::fault
                             ? latest(Grade::fault)
                             : Value::truth(truth.grade(i) == Grade::yes);
      if (!tally.add(held, {truth.start(i), std::min(truth.end(i), span.to)})) return;
    }
    return;
  } else if (const Column* column = steady_column(operand, span)) {
    const View& seen = view();
    for (std::size_t entry = column->find(seen.tick_at(span.from)); !span.is_empty(); ++entry) {
      const Position end = std::min(seen.end_of(*column, entry), span.to);
      if (!tally.add(column->value(entry), {std::exchange(span.from, end), end})) return;
    }
    return;
  }
  sweep(span, [&] {
    const Value held = value(operand);
    return tally.add(held, {here.time, *here.horizon});
  });
}

Value Judge::measure(ExprId id) {
  Tally tally(model(), id);
  add_to(tally);
  return tally.result();
}

}  // namespace ensue::checking
