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
      if (formula.level->sources[0].kind != Source::Kind::sort || formula.level->delay) break;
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

}  // namespace ensue::checking
