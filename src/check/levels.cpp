// Gives each conjunct its part in a level: as a bound, as local, or as one that must be tried.
#include "check/compiler.hpp"

namespace ensue::checking {

Trend Compiler::slope(const Formula& formula, VariableId axis) {
  if (!formula.free.contains(axis)) return Trend::flat;
  Trend result = Trend::flat;
  switch (formula.kind) {
    case Formula::Kind::leaf:
      result = trend(formula.expr, axis);
      return formula.sense.is_positive() ? result : opposite(result);
    case Formula::Kind::mirror: return opposite(slope(*formula.members[0], axis));
    case Formula::Kind::all:
    case Formula::Kind::any:
    case Formula::Kind::exists:
      for (const Formula* member : formula.members) result = together(result, slope(*member, axis));
      return result;
    default: return Trend::wild;
  }
}

// Two inequalities that together say the same as the leaf, if there are such.
std::vector<Formula> Compiler::halves_of(const Formula& leaf, VariableId axis) {
  const Expr& node = model()[leaf.expr];
  const std::vector<ExprId>& parts = node.operands;
  const bool is_positive = leaf.sense.is_positive();
  const auto at_most = [&](ExprId left, ExprId right) {
    const Sense sense{leaf.sense.is_mirrored, leaf.sense.is_mirrored};
    return Formula{.kind = Formula::Kind::at_most,
                   .expr = leaf.expr,
                   .sense = sense,
                   .free = leaf.free,
                   .left = left,
                   .right = right};
  };
  const auto is_numeric = [&](ExprId id) {
    return model()[id].type == Type::integer || model()[id].type == Type::real ||
           trend(id, axis) != Trend::flat;
  };
  if (node.op == (is_positive ? Op::equal : Op::not_equal) &&
      std::ranges::all_of(parts, is_numeric)) {
    return {at_most(parts[0], parts[1]), at_most(parts[1], parts[0])};
  }
  if (node.op == Op::in_range && is_positive && model()[parts[0]].type == Type::integer) {
    return {at_most(parts[1], parts[0]), at_most(parts[0], parts[2])};
  }
  if (!is_inequality(node.op)) return {};
  const std::size_t smaller = (node.op <= Op::less_equal) == is_positive ? 0 : 1;
  const Expr& size = model()[parts[smaller]];
  if (size.op != Op::absolute) return {};
  std::vector<Formula> halves(2, at_most(size.operands[0], parts[1 - smaller]));
  for (Formula& half : halves) {
    half.is_strict = (node.op == Op::less || node.op == Op::greater) == is_positive;
  }
  halves[1].negates_left = true;
  return halves;
}

bool Compiler::add_bounds(Level& level, const Formula& conjunct) {
  if (conjunct.kind != Formula::Kind::leaf) return false;
  const VariableId axis = level.variables[0];
  const auto add_bound = [&](const Formula* bound, Trend direction) {
    (direction == Trend::rising ? level.lower_bounds : level.upper_bounds).push_back(bound);
  };
  const auto is_monotone = [](Trend direction) {
    return direction == Trend::rising || direction == Trend::falling;
  };
  if (const Trend direction = slope(conjunct, axis); is_monotone(direction)) {
    add_bound(&conjunct, direction);
    return true;
  }
  const std::vector<Formula> halves = halves_of(conjunct, axis);
  const auto direction = [&](const Formula& half) {
    const Trend left = trend(half.left, axis);
    return together(half.negates_left ? left : opposite(left), trend(half.right, axis));
  };
  if (halves.empty() || !std::ranges::all_of(halves, is_monotone, direction)) return false;
  for (const Formula& half : halves) add_bound(add(half), direction(half));
  return true;
}

// A table for each value of a loose variable pays only where an atom with that value must hold,
// because its few intervals are then all that is visited.
bool Compiler::is_local(const Level& level, const Formula& conjunct) {
  const VariableSet outside = conjunct.free.without(VariableSet(level.variables));
  if (!has_loose(outside)) return true;
  const Formula& inner = within_frames(conjunct);
  return inner.kind == Formula::Kind::leaf && inner.sense.is_positive() &&
         reads_state(model()[inner.expr].op) &&
         std::ranges::none_of(outside, [&](VariableId variable) { return is_axis(variable); });
}

void Compiler::sort_conjuncts(Level& level, const Formulas& conjuncts) {
  if (level.sources[0].kind != Source::Kind::axis) {
    level.local = conjuncts;
    return;
  }
  const VariableSet own(level.variables);
  for (const Formula* conjunct : conjuncts) {
    const bool has_values =
        conjunct->free.within(own).size() > 1 || !conjunct->free.contains(level.variables[0]);
    if (!has_values && add_bounds(level, *conjunct)) continue;
    if (!level.is_tabled || is_local(level, *conjunct)) {
      const bool is_sparse = level.is_tabled && has_loose(conjunct->free.without(own));
      Formulas& group = !has_values && level.sources.size() > 1 ? level.gates : level.local;
      group.insert(is_sparse ? group.begin() : group.end(), conjunct);
      add_all(level.keys, conjunct->free.without(own));
      continue;
    }
    const Trend direction = has_values ? Trend::wild : slope(*conjunct, level.variables[0]);
    if (direction == Trend::falling) {
      level.falling.push_back(conjunct);
    } else {
      (direction == Trend::rising ? level.rising : level.others).push_back(conjunct);
    }
  }
}

}  // namespace ensue::checking
