// Finds what spares a search from trying every place: an extreme, a join, or margins.
#include "check/compiler.hpp"

namespace ensue::checking {
namespace {

// Whether the number moves one way with this operand, while the others stay as they are.
bool is_monotone_in(const Expr& node, ExprId operand) {
  const bool is_division = node.op == Op::divide || node.op == Op::exact_divide;
  return (node.op >= Op::negate && node.op <= Op::multiply) ||
         (is_division && operand == node.operands[0]) || node.op == Op::to_real ||
         (node.op >= Op::minimum && node.op <= Op::truncate) || node.op == Op::finite ||
         node.op == Op::canonical || node.op == Op::exact_time;
}

}  // namespace

// Whether a table can hold its value.
bool Compiler::is_own(const Level& level, ExprId id) {
  const VariableSet own(level.variables);
  return meet(free(id), own) && !has_loose(free(id).without(own));
}

// The one part through which the level enters a number, if the number moves one way with it.
ExprId Compiler::extreme_in(const Level& level, ExprId id, bool may_be_absolute) {
  if (is_own(level, id)) return id;
  const Expr& node = model()[id];
  const VariableSet own(level.variables);
  const auto varies = [&](ExprId operand) { return meet(free(operand), own); };
  if (std::ranges::count_if(node.operands, varies) != 1) return none;
  const ExprId part = *std::ranges::find_if(node.operands, varies);
  if (is_monotone_in(node, part) || (node.op == Op::absolute && may_be_absolute)) {
    return extreme_in(level, part, false);
  }
  return none;
}

void Compiler::find_sums(ExprId id, std::vector<ExprId>& sums) {
  constexpr std::size_t most_sums = 3;
  const auto descend = [&](const auto& self, ExprId part) -> void {
    const Expr& node = model()[part];
    if ((node.op == Op::sum || node.op == Op::mean) && has_loose(free(part))) {
      std::size_t uses = 0;
      walk(model(), id, [&](ExprId other) { uses += other == part ? 1 : 0; });
      if (uses == 1 && sums.size() < most_sums) sums.push_back(part);
    }
    for (const ExprId operand : node.operands) {
      const bool is_read = is_frame(node.op) && operand == node.operands[0];
      if (part == id || is_read || is_monotone_in(node, operand)) self(self, operand);
    }
  };
  descend(descend, id);
}

// For a goal such as `level < V` or `level = V`, which is sought again and again with other values
// of V.
const Level* Compiler::level_for_goal(const Formula& temporal) {
  const Formula& goal = *temporal.members[0];
  if (!goal.is_loose) return nullptr;
  Level level{{{Source::Kind::axis, {now()}}}, {now()}};
  if (takes_from_atom(goal)) {
    level.sources.push_back(goal.level->sources[0]);
    std::ranges::copy(goal.level->variables, std::back_inserter(level.variables));
  }
  const VariableSet own(level.variables);
  for (const Formula* part : takes_from_atom(goal) ? goal.members : conjuncts_in(&goal)) {
    (has_loose(part->free.without(own)) ? level.others : level.local).push_back(part);
  }
  for (const VariableId variable : temporal.free) {
    if (!is_loose(variable)) level.keys.add(variable);
  }
  find_shortcut(level);
  if (level.extreme == none && (level.join == nullptr || level.others.size() > 1)) return nullptr;
  return &levels_.emplace_back(std::move(level));
}

void Compiler::find_shortcut(Level& level) {
  const VariableSet own(level.variables);
  for (const Formula* conjunct : level.others) {
    if (conjunct->kind != Formula::Kind::leaf) continue;
    const Expr& node = model()[conjunct->expr];
    if (!is_comparison(node.op)) continue;
    const std::size_t side = meet(free(node.operands[0]), own) ? 0 : 1;
    if (meet(free(node.operands[1 - side]), own)) continue;
    const bool is_positive = conjunct->sense.is_positive();
    const bool wants_equal = !is_inequality(node.op) && (node.op != Op::not_equal) == is_positive;
    if (wants_equal && level.join == nullptr && is_own(level, node.operands[side])) {
      level.join = conjunct;
      level.joined = node.operands[side];
      level.partner = node.operands[1 - side];
    } else if (!wants_equal && node.op != Op::identical && level.extreme == none) {
      const bool is_greater = node.op == Op::greater || node.op == Op::greater_equal;
      const bool wants_large = is_inequality(node.op) && (is_greater == (side == 0)) == is_positive;
      level.extreme = extreme_in(level, node.operands[side], wants_large);
    }
  }
  const std::size_t expected = level.join == nullptr ? 1 : 2;
  if (level.others.size() != expected || !level.falling.empty() || !level.rising.empty()) {
    level.extreme = none;
  }
  for (const ExprId id : {level.joined, level.extreme}) {
    if (id != none) add_all(level.keys, free(id).without(own));
  }
}

// Adds a multiple of a number to each margin. The size of something is the larger of it and its
// opposite, so that makes two of each.
bool Compiler::add_to_margins(const Level& level, ExprId id, double factor,
                              std::vector<Margin>& margins) {
  constexpr std::size_t most_margins = 4;
  const Expr& node = model()[id];
  const bool is_outside = !meet(free(id), VariableSet(level.variables));
  if (is_outside || is_own(level, id)) {
    for (Margin& margin : margins)
      (is_outside ? margin.outside : margin.own).emplace_back(id, factor);
    return true;
  }
  const auto add_part = [&](std::size_t i, double scale) {
    return add_to_margins(level, node.operands[i], factor * scale, margins);
  };
  const auto number = [&](std::size_t i) { return fixed_factor(node.operands[i]); };
  switch (node.op) {
    case Op::to_real:
    case Op::exact_time: return add_part(0, 1);
    case Op::negate: return add_part(0, -1);
    case Op::add: return add_part(0, 1) && add_part(1, 1);
    case Op::subtract: return add_part(0, 1) && add_part(1, -1);
    case Op::multiply:
      return number(0) ? add_part(1, *number(0)) : number(1) && add_part(0, *number(1));
    case Op::divide:
    case Op::exact_divide: return number(1) && add_part(0, 1 / *number(1));
    case Op::absolute: {
      std::vector<Margin> opposites = margins;
      const bool is_linear = factor > 0 && margins.size() < most_margins && add_part(0, 1) &&
                             add_to_margins(level, node.operands[0], -factor, opposites);
      margins.insert(margins.end(), opposites.begin(), opposites.end());
      return is_linear;
    }
    default: return false;
  }
}

// For a comparison such as `x @ U - x @ T > 2 * (U - T)`, which has no one extreme.
void Compiler::find_margins(Level& level) {
  if (level.extreme != none || level.join != nullptr || !level.falling.empty()) return;
  for (const Formula* conjunct : level.others) {
    if (conjunct->kind != Formula::Kind::leaf) continue;
    const Expr& node = model()[conjunct->expr];
    if (!is_inequality(node.op)) continue;
    const double sign = (node.op >= Op::greater) == conjunct->sense.is_positive() ? 1 : -1;
    std::vector<Margin> margins(1);
    if (add_to_margins(level, node.operands[0], sign, margins) &&
        add_to_margins(level, node.operands[1], -sign, margins)) {
      for (const auto& [id, factor] : margins[0].own)
        add_all(level.keys, free(id).without(VariableSet(level.variables)));
      level.margins = std::move(margins);
      return;
    }
  }
}

}  // namespace ensue::checking
