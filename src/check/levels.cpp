// Nests the variables of a pool, and gives each conjunct its part in a level.
#include "check/compiler.hpp"

namespace ensue::checking {
namespace {

// Moves the conjuncts that need none of the variables out of the list.
Formulas take_complete(Formulas& conjuncts, const std::vector<VariableId>& variables) {
  const VariableSet unbound(variables);
  Formulas complete;
  std::erase_if(conjuncts, [&](const Formula* conjunct) {
    if (meet(conjunct->free, unbound)) return false;
    complete.push_back(conjunct);
    return true;
  });
  return complete;
}

const Formula& within_frames(const Formula& formula) {
  return formula.kind == Formula::Kind::frame ? within_frames(*formula.members[0]) : formula;
}

Formulas conjuncts_in(const Formula* formula) {
  return formula->kind == Formula::Kind::all ? formula->members : Formulas{formula};
}

// Whether it searches through the values of one atom.
bool takes_from_atom(const Formula& formula) {
  return formula.kind == Formula::Kind::exists &&
         formula.level->sources[0].kind == Source::Kind::atom;
}

// Whether the number moves one way with this operand, while the others stay as they are.
bool is_monotone_in(const Expr& node, ExprId operand) {
  const bool is_division = node.op == Op::divide || node.op == Op::exact_divide;
  return (node.op >= Op::negate && node.op <= Op::multiply) ||
         (is_division && operand == node.operands[0]) || node.op == Op::to_real ||
         (node.op >= Op::minimum && node.op <= Op::truncate) || node.op == Op::finite ||
         node.op == Op::canonical || node.op == Op::exact_time;
}

}  // namespace

const Formula* Compiler::search(const Pool& pool) {
  Formulas conjuncts = pool.conjuncts;
  Formulas members = take_complete(conjuncts, pool.variables);
  const VariableSet unbound(pool.variables);
  VariableSet placed;
  for (const VariableId first : pool.variables) {
    if (placed.contains(first)) continue;
    VariableSet linked({&first, 1});
    for (std::size_t before = 0; before != linked.size();) {
      before = linked.size();
      for (const Formula* conjunct : conjuncts) {
        if (meet(conjunct->free, linked)) add_all(linked, conjunct->free.within(unbound));
      }
    }
    add_all(placed, linked);
    Pool part{.known = pool.known};
    std::ranges::copy_if(pool.variables, std::back_inserter(part.variables),
                         [&](VariableId variable) { return linked.contains(variable); });
    std::ranges::copy_if(conjuncts, std::back_inserter(part.conjuncts),
                         [&](const Formula* conjunct) { return meet(conjunct->free, linked); });
    const bool is_idle = part.conjuncts.empty() && !is_axis(first) && is_loose(first);
    if (!is_idle) members.push_back(search_connected(part));
  }
  return connect(Formula::Kind::all, members);
}

// Turns a formula upside down; and if it is negated too, only what is neither true nor false.
const Formula* Compiler::resensed(const Formula& formula, bool is_negated_too) {
  Formula result = formula;
  result.sense = {formula.sense.is_negated != is_negated_too, !formula.sense.is_mirrored};
  if (formula.kind == Formula::Kind::frame) {
    result.members = {resensed(*formula.members[0], is_negated_too)};
  } else if (formula.kind != Formula::Kind::leaf) {
    result = {Formula::Kind::mirror, formula.expr, result.sense, formula.free, {&formula}};
  }
  return add(std::move(result));
}

// An atom has one value at a time. So "none of its values is good" means that it has none, or that
// it has a bad one; and a bad one is something that a table can find.
const Formula* Compiler::by_cases(const Formula& conjunct) {
  if (conjunct.kind != Formula::Kind::mirror || !takes_from_atom(*conjunct.members[0])) {
    return &conjunct;
  }
  const Formula& good = *conjunct.members[0];
  const Source& source = good.level->sources[0];
  const auto atom = std::ranges::find(good.members, source.leaf,
                                      [](const Formula* part) { return &within_frames(*part); });
  if (!has_one_value(source) || atom == good.members.end() || good.members.size() == 1) {
    return &conjunct;
  }
  const VariableSet outside = (*atom)->free.without(VariableSet(source.variables));
  Formulas cases{resensed(*search({source.variables, {*atom}, outside}), false)};
  for (const Formula* test : good.members) {
    if (test == *atom) continue;
    const Formulas bad{resensed(**atom, true), resensed(*test, false)};
    cases.push_back(search({source.variables, bad, good.free}));
  }
  return connect(Formula::Kind::any, cases);
}

// "There is a time with A or B" is two searches, each of which may have a shortcut.
const Formula* Compiler::split(const Pool& pool) {
  const VariableSet unbound(pool.variables);
  const auto is_axis_here = [&](VariableId variable) { return is_axis(variable); };
  if (std::ranges::none_of(pool.variables, is_axis_here)) return nullptr;
  auto choice = pool.conjuncts.end();
  const Formula* cases = nullptr;
  for (auto next = pool.conjuncts.begin(); next != pool.conjuncts.end(); ++next) {
    if (!has_loose((*next)->free.without(unbound))) continue;
    const Formula* const candidate = by_cases(**next);
    if (candidate->kind != Formula::Kind::any) continue;
    if (cases != nullptr) return nullptr;
    choice = next;
    cases = candidate;
  }
  if (cases == nullptr) return nullptr;
  const auto needs_source = [&](VariableId variable) {
    const auto mentions = [&](const Formula* other) {
      return other != *choice && other->free.contains(variable);
    };
    return !is_axis(variable) && is_loose(variable) &&
           std::ranges::none_of(pool.conjuncts, mentions);
  };
  if (std::ranges::any_of(pool.variables, needs_source)) return nullptr;
  Formulas branches;
  for (const Formula* member : cases->members) {
    Pool branch = pool;
    branch.conjuncts.erase(branch.conjuncts.begin() + (choice - pool.conjuncts.begin()));
    const bool opens = takes_from_atom(*member);
    if (opens) std::ranges::copy(member->level->variables, std::back_inserter(branch.variables));
    std::ranges::copy(opens ? member->members : conjuncts_in(member),
                      std::back_inserter(branch.conjuncts));
    branches.push_back(search(branch));
  }
  return connect(Formula::Kind::any, branches);
}

// The axes of a pool, and the conjuncts that need none of its other variables.
Compiler::Pool Compiler::times_in(const Pool& pool) const {
  Pool times{.known = pool.known};
  std::vector<VariableId> values;
  for (const VariableId variable : pool.variables) {
    (is_axis(variable) ? times.variables : values).push_back(variable);
  }
  Formulas conjuncts = pool.conjuncts;
  times.conjuncts = take_complete(conjuncts, values);
  if (times.conjuncts.empty()) times.variables.clear();
  return times;
}

const Formula* Compiler::search_connected(const Pool& pool) {
  if (const Formula* branches = split(pool)) return branches;
  Pool inner = pool;
  Level& level = open_level(inner, true);
  if (level.sources[0].leaf != nullptr) level.without_values = search(times_in(pool));
  const Formula* body = search(inner);
  const Binder binder = binders_.at(level.variables[0]);
  Formula result{Formula::Kind::exists, binder.expr, binder.sense, level.keys};
  result.members = conjuncts_in(body);
  add_all(result.free, body->free.without(VariableSet(level.variables)));
  result.level = &level;
  sort_conjuncts(level, result.members);
  find_shortcut(level);
  return add(std::move(result));
}

const std::vector<const Level*>& Compiler::levels_of(ExprId aggregate) {
  if (const auto known = aggregates_.find(aggregate); known != aggregates_.end()) {
    return known->second;
  }
  const Expr& node = model()[aggregate];
  Pool pool{node.locals, {}, free(aggregate)};
  for (const VariableId local : node.locals) binders_[local] = {aggregate, {}};
  gather(node.operands[0], {}, pool, Takes::nothing);
  std::vector<const Level*> levels;
  const bool seeks_extreme = node.op == Op::least || node.op == Op::greatest;
  while (!pool.variables.empty()) {
    const bool is_last_of_extreme = seeks_extreme && pool.variables.size() == 1;
    Level& level = open_level(pool, levels.empty() || is_last_of_extreme);
    sort_conjuncts(level, take_complete(pool.conjuncts, pool.variables));
    levels.push_back(&level);
    if (node.op == Op::count || !pool.variables.empty()) continue;
    if (is_last_of_extreme && !is_own(level, node.operands[1])) {
      level.extreme = extreme_in(level, node.operands[1], node.op == Op::greatest);
    }
    const ExprId kept = level.extreme == none ? node.operands[1] : level.extreme;
    const VariableSet outside = free(kept).without(VariableSet(level.variables));
    level.is_tabled = level.is_tabled && !has_loose(outside);
    add_all(level.keys, outside);
  }
  if (levels.empty()) levels.push_back(&levels_.emplace_back(Level{.local = pool.conjuncts}));
  return aggregates_[aggregate] = std::move(levels);
}

Level& Compiler::open_level(Pool& pool, bool may_table) {
  Level& level = levels_.emplace_back(Level{{choose_source(pool)}});
  level.variables = level.sources[0].variables;
  if (level.sources[0].kind == Source::Kind::axis) {
    const VariableId axis = level.variables[0];
    level.scope = scope(model()[binders_.at(axis).expr].operands, axis, pool.known);
    for (const ExprId run : level.scope.named) add_all(level.keys, free(run));
    const VariableSet unbound(pool.variables);
    level.is_tabled = may_table && std::ranges::any_of(pool.conjuncts, [&](const Formula* part) {
                        return has_loose(part->free.without(unbound));
                      });
    std::erase(pool.variables, axis);
    if (level.is_tabled) attach_values(level, pool);
  }
  for (const VariableId variable : level.variables) std::erase(pool.variables, variable);
  pool.known.add(level.variables);
  return level;
}

// A value that is read at this time and compared with something outside goes into the table.
void Compiler::attach_values(Level& level, Pool& pool) {
  VariableSet inside(pool.variables);
  inside.add(level.variables);
  const auto is_compared = [&](VariableId variable) {
    return std::ranges::any_of(pool.conjuncts, [&](const Formula* conjunct) {
      return conjunct->free.contains(variable) && has_loose(conjunct->free.without(inside));
    });
  };
  const bool takes_all = model()[binders_.at(level.variables[0]).expr].op >= Op::count;
  for (const Formula* conjunct : pool.conjuncts) {
    const VariableSet unbound(pool.variables);
    if (has_loose(conjunct->free.without(inside))) continue;
    std::vector<Source> found;
    find_sources(*conjunct, unbound, {}, found);
    const auto source = std::ranges::find_if(found, [&](const Source& candidate) {
      return is_ready(candidate, unbound) &&
             (takes_all || std::ranges::any_of(candidate.variables, is_compared));
    });
    if (source == found.end()) continue;
    level.sources.push_back(with_spares(*source, pool));
    add_all(level.keys, conjunct->free.without(inside));
    for (const VariableId variable : source->variables) {
      level.variables.push_back(variable);
      std::erase(pool.variables, variable);
    }
  }
}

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

}  // namespace ensue::checking
