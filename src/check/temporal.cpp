// The part of a Judge that knows the temporal operators.
#include "check/judge.hpp"

namespace ensue::checking {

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
  table->arrange(level);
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

std::shared_ptr<Judge::Course> Judge::course(const Key& key, absl::FunctionRef<Signal()> make) {
  if (const auto known = courses_.find(key); known != courses_.end()) return known->second;
  auto made = std::make_shared<Course>(Course{make()});
  make_room(made->signal.size());
  return courses_[key] = made;
}

// Null unless the operator is asked for again and again, and this operand is the same each time.
std::shared_ptr<Judge::Course> Judge::course_of_operand(const Formula& temporal,
                                                        std::size_t member) {
  const Formula& operand = *temporal.members[member];
  if (!temporal.is_loose || operand.is_loose) return nullptr;
  VariableSet keys;
  for (const VariableId variable : temporal.free) {
    if (!compiler.is_loose(variable)) keys.add(variable);
  }
  return course(key_of(static_cast<const void*>(&temporal.members[member]), keys),
                [&] { return signal(operand, period(temporal.scope)); });
}

Signal Judge::signal_of_operand(const Formula& temporal, std::size_t member, Period span,
                                Period calm) {
  Signal result;
  if (span.is_empty()) return result;
  if (const auto known =
          temporal.members.size() > 1 ? course_of_operand(temporal, member) : nullptr) {
    result.append(known->signal, span);
  } else if (member == 0) {
    result = signal_of_goal(temporal, span, calm);
  } else if (temporal.breach != nullptr) {
    result = signal_of_goal(*temporal.breach, span, calm);
    result.mirror();
  } else {
    result = signal(*temporal.members[member], span);
  }
  return result;
}

// Of a loose `until` or `since`. Nothing matters beyond where the goal is reached for certain, or
// what is kept is lost. Up to where one operand first stirs, all times are alike for the other.
Judge::Reach Judge::reach_of(const Formula& temporal, Period span, Period sought) {
  // Here, time runs the way that the operator looks.
  const bool looks_ahead = temporal.kind == Formula::Kind::until;
  const auto turned = [&](Period p) { return looks_ahead ? p : Period{1 - p.to, 1 - p.from}; };
  const auto first = [&](const Signal& signal, Period part, const auto& passes) {
    if (part.is_empty()) return part.to;
    for (std::size_t i = signal.piece_at(looks_ahead ? part.from : -part.from); i < signal.size();
         looks_ahead ? ++i : --i) {
      const Position start = std::max(part.from, turned({signal.start(i), signal.end(i)}).from);
      if (start >= part.to || passes(signal.grade(i))) return std::min(start, part.to);
    }
    return part.to;
  };
  const auto is = [](Grade wanted) { return std::bind_front(std::equal_to(), wanted); };
  span = turned(span);
  sought = turned(sought);
  const Position shift = span.to - 1 - span.from;
  const Position end = std::min(sought.to, turned(period(temporal.scope)).to);
  const Position shared = std::max(sought.from + shift, span.to);
  Reach reach;
  Position cut = end;
  if (const auto goal = course_of_operand(temporal, 0)) {
    reach.calm[1] =
        turned({span.to, first(goal->signal, {sought.from, end}, std::not_fn(is(Grade::no)))});
    cut = first(goal->signal, {shared, end}, is(Grade::yes));
  } else if (const auto kept = course_of_operand(temporal, 1)) {
    const Position stirs = first(kept->signal, {span.to, end}, std::not_fn(is(Grade::yes)));
    reach.calm[0] = turned({shared, std::min(stirs, sought.to - shift)});
    cut = first(kept->signal, {span.to, end}, is(Grade::no));
  } else {
    constexpr Position growth = 4;
    Period block{shared, shared};
    for (Position length = growth; block.to < cut;
         length = std::min(length, forever / growth) * growth) {
      block = {block.to, std::min(block.to + length, end)};
      for (const auto& [member, decisive] : {std::pair(0, Grade::yes), std::pair(1, Grade::no)}) {
        const Position found =
            first(signal(*temporal.members[member], turned(block)), block, is(decisive));
        if (found < block.to) cut = std::min(cut, found);
      }
    }
  }
  if (cut < end) sought.to = std::clamp(cut + 2, sought.from + 1, sought.to);
  reach.sought = turned(sought);
  return reach;
}

Signal Judge::signal_of_temporal(const Formula& formula, Period span) {
  const Window window = window_of(formula);
  const Period whole = period(formula.scope);
  const Grade pending = formula.sense(Grade::pending);
  const bool looks_ahead = formula.kind == Formula::Kind::until;
  const bool is_open_ended = looks_ahead && window.farthest == forever;
  const bool has_kept = formula.members.size() > 1;
  Reach reach{looks_ahead ? Period{span.from + window.nearest, span.to + window.farthest}
                          : Period{span.from - window.farthest, span.to - window.nearest}};
  const Period& sought = reach.sought;
  if (has_kept && formula.is_loose && span.from >= whole.from && span.to <= whole.to) {
    reach = reach_of(formula, span, sought);
  } else if (!has_kept && (is_open_ended || formula.level != nullptr)) {
    const Position shift = span.to - 1 - span.from;
    reach.calm[0] = {sought.from + shift, sought.to - shift};
  }
  // An operand is what it is within the trace, `before` until it starts, and pending after it.
  const auto operand = [&](std::size_t member, Period wanted, Grade before) {
    const Period within{std::max(wanted.from, whole.from), std::min(wanted.to, whole.to)};
    Signal result = signal_of_operand(formula, member, within, reach.calm[member]);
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

Grade Judge::grade_temporal(const Formula& formula) {
  if (has_pending_bound(formula)) return formula.sense(Grade::pending);
  const Period whole = period(formula.scope);
  const bool has_fixed_bounds = !compiler.reads_now(formula.left) &&
                                (formula.right == none || !compiler.reads_now(formula.right));
  // What is asked just at the start, as the top of a property is, needs no whole course.
  const bool is_at_start = here.horizon == nullptr && here.time == whole.from;
  if (!formula.is_loose && has_fixed_bounds && !is_at_start && whole.contains(here.time)) {
    const std::shared_ptr<Course> known =
        course(key_of(&formula, formula.free), [&] { return signal_of_temporal(formula, whole); });
    known->piece = known->signal.piece_at(here.time, known->piece);
    expect_change_at(std::min(known->signal.end(known->piece), whole.to));
    return known->signal.grade(known->piece);
  }
  window_of(formula);  // Reading the bounds may bring the horizon forward.
  // So may a loose operand, and the shorter the period, the more time its windows share.
  if (here.horizon != nullptr && (formula.level != nullptr || formula.members.size() > 1)) {
    for (const Formula* member : formula.members) {
      if (member->is_loose) grade(*member);
    }
  }
  const Position until = here.horizon != nullptr ? *here.horizon : here.time + 1;
  const Signal result = signal_of_temporal(formula, {here.time, until});
  expect_change_at(result.end(0));
  return result.grade(0);
}

}  // namespace ensue::checking
