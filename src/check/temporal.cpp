// The part of a Judge that grades a formula over a whole period at once.
#include <cmath>

#include "check/judge.hpp"
#include "model/operators.hpp"

namespace ensue::checking {

void Judge::sweep(Period span, absl::FunctionRef<bool()> visit) {
  const Restorer restorer(here);
  const Restorer depth(depth_);
  ++depth_;
  const double per_position = 1 / static_cast<double>(span.to - span.from);
  for (Position time = span.from; time < span.to;) {
    Position horizon = span.to;
    here = {time, &horizon, here.run};
    report_progress(static_cast<double>(time - span.from) * per_position);
    if (!visit()) return;
    time = horizon;
  }
}

Signal Judge::signal_by_steps(const Formula& formula, Period span) {
  Signal result;
  sweep(span, [&] {
    result.add(here.time, grade(formula));
    return true;
  });
  return result;
}

// An atom, or its value against a threshold, needs no evaluator: just a loop over its column.
std::optional<Signal> Judge::signal_of_column(const Formula& leaf, Period span) {
  const Expr& node = model()[leaf.expr];
  const bool compares = node.op >= Op::less && node.op <= Op::not_equal;
  const std::size_t side = compares && compiler.reads_now(node.operands[1]) ? 1 : 0;
  if (compares && compiler.reads_now(node.operands[1 - side])) return std::nullopt;
  const Column* column = steady_column(compares ? node.operands[side] : leaf.expr, span);
  if (column == nullptr) return std::nullopt;
  const Value limit = compares ? value(node.operands[1 - side]) : Value::integer(0);
  constexpr double exact_integers = 0x1p53;
  if (!limit.is_number() || !(std::abs(limit.as_real()) < exact_integers)) return std::nullopt;

  // For a value below the limit, at it and above it.
  std::array<Grade, 3> outcomes{leaf.sense(Grade::no), leaf.sense(Grade::yes)};
  for (std::int64_t i = 0; compares && i < 3; ++i) {
    const Value order = Value::integer(side == 0 ? i - 1 : 1 - i);
    outcomes[i] = grade_of(apply(node, leaf.expr, order, Value::integer(0)), leaf.sense);
  }
  const double threshold = limit.as_real();
  // Kept out of the loop, so that all else in it can be inlined.
  const auto evaluate_at = [&](Position time) __attribute__((noinline, cold)) {
    const Restorer restorer(here);
    here = {time, nullptr, here.run};
    return grade(leaf);
  };
  const auto grade_at =
      [&evaluate_at, column, compares, outcomes, threshold](std::size_t entry, Position time)
          __attribute__((always_inline, flatten)) {
            const Value held = column->value(entry);
            if (!compares && held.is(Kind::truth)) return outcomes[held.is_true() ? 1 : 0];
            if (held.is_number() && std::isfinite(held.as_real())) {
              const double x = held.as_real();
              return outcomes[static_cast<std::size_t>(x >= threshold) + (x > threshold)];
            }
            return evaluate_at(time);
          };
  const View& seen = view();
  const std::size_t first = column->find(seen.tick_at(span.from));
  const std::size_t last = column->find(seen.tick_at(span.to - 1), first);
  Signal result;
  result.add(span.from, grade_at(first, span.from));
  const std::size_t first_flip = column->size() - column->flips().size();
  const std::size_t plain = compares ? last + 1 : std::clamp(first_flip, first + 1, last + 1);
  result.add_each(first + 1, plain,
                  [column, scale = seen.scale, grade_at](std::size_t entry)
                      __attribute__((flatten)) {
                        const Position time = column->time(entry) * scale;
                        return std::pair(time, grade_at(entry, time));
                      });
  if (plain <= last) {
    result.alternate(grade_at(plain, 0),
                     column->flips().subspan(plain - first_flip, last + 1 - plain), seen.scale);
  }
  return result;
}

// Each element's own changes are gone through once, and not once for every change of another.
Signal Judge::signal_over_sort(const Formula& exists, Period span) {
  const Borrower borrower(*this, *exists.level);
  const VariableId variable = exists.level->variables[0];
  const Sort& sort = model().sort_of(variable);
  const Formula body{.kind = Formula::Kind::all, .members = exists.members};
  // Merged like a binary counter, so that each piece is copied a logarithmic number of times.
  std::vector<Signal> merged(1);
  merged[0].add(span.from, Grade::no);
  for (std::size_t i = 0; i < sort.size; ++i) {
    (*this)[variable] = sort[i];
    merged.push_back(body.members.size() == 1 ? signal(*body.members[0], span)
                                              : signal_by_steps(body, span));
    for (std::size_t carry = i + 1; merged.size() > 1 && (carry % 2 == 0 || i + 1 == sort.size);
         carry /= 2) {
      merged[merged.size() - 2] = higher_of(merged[merged.size() - 2], merged.back());
      merged.pop_back();
    }
  }
  return std::move(merged[0]);
}

Signal Judge::signal(const Formula& formula, Period span) {
  if (span.is_empty()) return {};
  if (!formula.free.contains(compiler.now())) return signal_by_steps(formula, span);
  switch (formula.kind) {
    case Formula::Kind::leaf:
      if (auto result = signal_of_column(formula, span)) return std::move(*result);
      break;
    case Formula::Kind::all:
    case Formula::Kind::any: {
      // With variables, one member often rules out nearly all of the time, which steps then skip.
      if (formula.free.size() > 1) break;
      Signal result = signal(*formula.members[0], span);
      const Grade decisive = formula.kind == Formula::Kind::all ? Grade::no : Grade::yes;
      for (const Formula* member : std::span(formula.members).subspan(1)) {
        if (result.size() == 1 && result.grade(0) == decisive) break;
        Signal next = signal(*member, span);
        if (next.size() == 1 && next.grade(0) == decisive) return next;
        result = decisive == Grade::no ? lower_of(result, next) : higher_of(result, next);
      }
      return result;
    }
    case Formula::Kind::mirror: {
      Signal result = signal(*formula.members[0], span);
      result.mirror();
      return result;
    }
    case Formula::Kind::exists:
      if (formula.level->sources[0].kind != Source::Kind::sort) break;
      return signal_over_sort(formula, span);
    case Formula::Kind::until:
    case Formula::Kind::since: {
      if (compiler.reads_now(formula.left) ||
          (formula.right != none && compiler.reads_now(formula.right)) ||
          has_pending_bound(formula)) {
        break;
      }
      // A window that is short next to the period is not worth remembering.
      if (window_of(formula).farthest > (span.to - span.from) / 4) break;
      return signal_of_temporal(formula, span);
    }
    default: break;
  }
  return signal_by_steps(formula, span);
}

bool Judge::has_pending_bound(const Formula& temporal) {
  return std::ranges::any_of(std::array{temporal.left, temporal.right}, [&](ExprId bound) {
    return bound != none && model()[bound].op != Op::constant && is_pending(value(bound));
  });
}

Window Judge::window_of(const Formula& temporal) {
  const auto bound = [&](ExprId id) {
    const Value rough = value(id);
    if (rough.is_number() && rough.as_real() < 0) {
      throw Error(model()[id].span, "a bound may not be negative");
    }
    if (rough.is(Kind::integer)) return std::min(timeline.position_near(rough), 2 * largest_tick);
    const Position position = rough.is_number() ? timeline.position_near(rough) : 1;
    return position % 2 == 0 ? std::min(position, 2 * largest_tick) : timeline.position(exact(id));
  };
  const Window window{bound(temporal.left),
                      temporal.right == none ? forever : bound(temporal.right)};
  if (window.nearest <= window.farthest) return window;
  throw Error(model()[temporal.left].span, "this bound is larger than the one after it");
}

Period Judge::sight(const Formula& temporal) {
  if (has_pending_bound(temporal)) return {};
  const Window window = window_of(temporal);
  const Period whole = period(temporal.scope);
  const Period seen = temporal.kind == Formula::Kind::until
                          ? Period{here.time + window.nearest, here.time + window.farthest + 1}
                          : Period{here.time - window.farthest, here.time - window.nearest + 1};
  return {std::max(seen.from, whole.from), std::min(seen.to, whole.to)};
}

Firsts Judge::firsts(const Formula& formula, Period span) {
  const Key key = formula.is_loose ? Key() : key_of(&formula, formula.free);
  if (const auto known = firsts_.find(key); known != firsts_.end() && known->second.first == span) {
    return known->second.second;
  }
  // Blocks grow, so that an early witness is found early; but only as far as fits a cache.
  const Restorer depth(depth_);
  ++depth_;
  constexpr Position most_steps = 1 << 15;
  const View& lead = *extent({}).lead;
  const Position step = std::min(lead.trace->clock.step * lead.scale, largest_tick / most_steps);
  const Position longest = std::max(most_steps * step, (span.to - span.from) / 64);
  Firsts found;
  Position from = span.from;
  for (Position length = (formula.is_loose ? 4 : most_steps) * step;
       from < span.to && found.best() != Grade::yes; length = std::min(2 * length, longest)) {
    report_progress(static_cast<double>(from - span.from) /
                    static_cast<double>(span.to - span.from));
    const Position to = std::min(span.to, from + length);
    const Signal block = signal(formula, {std::exchange(from, to), to});
    for (std::size_t i = 0; i < block.size(); ++i) {
      Position& first = found.times[static_cast<std::size_t>(block.grade(i))];
      first = std::min(first, block.start(i));
    }
  }
  if (!formula.is_loose) {
    make_room(0);
    firsts_[key] = {span, found};
  }
  return found;
}

std::shared_ptr<Table> Judge::table_of_goal(const Formula& temporal) {
  const Level& level = *temporal.level;
  const Key key = key_of(&level, level.keys);
  if (const auto known = tables_.find(key); known != tables_.end()) return known->second;
  auto table = std::make_shared<Table>();
  const auto add = [&] {
    const Grade result = grade_all(level.local);
    if (result != Grade::no) add_row(level, *table, here.time, result);
    return true;
  };
  std::optional<Borrower> borrower;
  if (level.sources.size() > 1) borrower.emplace(*this, *temporal.members[0]->level);
  sweep(period(temporal.scope), [&] {
    bool goes_on = true;
    table->floor = std::max(table->floor, bind(level, 1, Purpose::table, add, goes_on));
    table->close_rows(*here.horizon);
    return true;
  });
  table->arrange();
  make_room(2 * table->rows.size());
  return tables_[key] = table;
}

Grade Judge::best_of_goal(const Formula& temporal, Period span) {
  const Formula& goal = *temporal.members[0];
  const auto table = temporal.level == nullptr ? nullptr : table_of_goal(temporal);
  if (!table || table->floor != Grade::no) return firsts(goal, span).best();
  const Level& level = *temporal.level;
  const Value partner = level.join == nullptr ? Value::integer(0) : value(level.partner);
  const auto is_irregular = [&](Table::Shelf rack) {
    const Table::Row& sample = table->rows[rack.from];
    return sample.extreme == Table::Sort::irregular || sample.joined == Table::Sort::irregular;
  };
  if (Table::sort_of(partner, false) != Table::Sort::ordinary ||
      std::ranges::any_of(table->racks(), is_irregular)) {
    return firsts(goal, span).best();
  }
  Grade best = Grade::no;
  const auto try_row = [&](std::size_t row) {
    const Restorer restorer(here);
    here = {std::max(table->rows[row].from, span.from), nullptr, here.run};
    const Grade result = grade(goal);
    best = std::max(best, result);
    return result != Grade::no;
  };
  const Hash group = canonical(partner).hash();
  for (const Table::Shelf rack : table->racks()) {
    const bool is_joined =
        level.join != nullptr && table->rows[rack.from].joined == Table::Sort::ordinary;
    Table::Shelf part =
        table->overlap(is_joined ? table->shelf(rack, group) : rack, span.from, span.to);
    if (level.extreme == none) {
      while (part.from < part.to && !try_row(part.from)) ++part.from;
    } else if (part.from < part.to) {
      try_row(table->highest(part));
      try_row(table->lowest(part));
    }
  }
  return best;
}

// Of the times that all windows share, only the best grade matters.
Signal Judge::signal_of_goal(const Formula& temporal, Period span, Period shared) {
  const Formula& goal = *temporal.members[0];
  shared = {std::max(shared.from, span.from), std::min(shared.to, span.to)};
  if (shared.is_empty()) return signal(goal, span);
  Signal result = signal(goal, {span.from, shared.from});
  result.add(shared.from, best_of_goal(temporal, shared));
  if (const Period rest{shared.to, span.to}; !rest.is_empty()) {
    result.append(signal(goal, rest), rest);
  }
  return result;
}

Signal Judge::signal_of_temporal(const Formula& formula, Period span) {
  const Window window = window_of(formula);
  const Period whole = period(formula.scope);
  const Grade pending = formula.sense(Grade::pending);
  const bool looks_ahead = formula.kind == Formula::Kind::until;
  const bool is_open_ended = looks_ahead && window.farthest == forever;
  const bool has_kept = formula.members.size() > 1;
  const Period sought = looks_ahead ? Period{span.from + window.nearest, span.to + window.farthest}
                                    : Period{span.from - window.farthest, span.to - window.nearest};
  const Position shift = span.to - 1 - span.from;
  const bool needs_only_best = !has_kept && (is_open_ended || formula.level != nullptr);
  const Period shared = needs_only_best ? Period{sought.from + shift, sought.to - shift} : Period{};
  // An operand is what it is within the trace, `before` until it starts, and pending after it.
  const auto operand = [&](std::size_t member, Period wanted, Grade before) {
    const Period within{std::max(wanted.from, whole.from), std::min(wanted.to, whole.to)};
    Signal result = member == 0 ? signal_of_goal(formula, within, shared)
                                : signal(*formula.members[member], within);
    if (wanted.from < whole.from && before != Grade::no) {
      const Signal inside = std::exchange(result, {});
      result.add(wanted.from, before);
      if (!within.is_empty()) result.append(inside, within);
    }
    if (wanted.to > whole.to) {
      result.add(std::max(wanted.from, whole.to), is_open_ended ? Grade::no : pending);
    }
    return result;
  };
  const Signal goal = operand(0, sought, Grade::no);
  Signal kept;
  if (has_kept) {
    const Period passed = looks_ahead ? Period{span.from, sought.to} : Period{sought.from, span.to};
    kept = operand(1, passed, Grade::yes);
  }
  Signal result = (looks_ahead ? until : since)(has_kept ? &kept : nullptr, goal, window, span);
  if (!is_open_ended || span.to <= whole.to) return result;
  Signal known;
  if (span.from < whole.to) known.append(result, {span.from, whole.to});
  known.add(std::max(span.from, whole.to), pending);
  return known;
}

std::shared_ptr<Judge::Course> Judge::course(const Formula& temporal, Period whole) {
  const Key key = key_of(&temporal, temporal.free);
  if (const auto known = courses_.find(key); known != courses_.end()) return known->second;
  auto made = std::make_shared<Course>(Course{signal_of_temporal(temporal, whole)});
  make_room(made->signal.size());
  return courses_[key] = made;
}

Grade Judge::grade_temporal(const Formula& formula) {
  if (has_pending_bound(formula)) return formula.sense(Grade::pending);
  const Period whole = period(formula.scope);
  const bool has_fixed_bounds = !compiler.reads_now(formula.left) &&
                                (formula.right == none || !compiler.reads_now(formula.right));
  // What is asked just at the start, as the top of a property is, needs no whole course.
  const bool is_at_start = here.horizon == nullptr && here.time == whole.from;
  if (!formula.is_loose && has_fixed_bounds && !is_at_start && whole.contains(here.time)) {
    const std::shared_ptr<Course> known = course(formula, whole);
    known->piece = known->signal.piece_at(here.time, known->piece);
    expect_change_at(std::min(known->signal.end(known->piece), whole.to));
    return known->signal.grade(known->piece);
  }
  window_of(formula);  // Reading the bounds may bring the horizon forward.
  // So may the goal, and the shorter the period, the more time its windows share.
  if (formula.level != nullptr && here.horizon != nullptr) grade(*formula.members[0]);
  const Position until = here.horizon != nullptr ? *here.horizon : here.time + 1;
  const Signal result = signal_of_temporal(formula, {here.time, until});
  expect_change_at(result.end(0));
  return result.grade(0);
}

}  // namespace ensue::checking
