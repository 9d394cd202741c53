// Nests the variables of a pool into levels.
#include "check/compiler.hpp"
#include "check/delay.hpp"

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
  find_margins(level);
  if (level.sources[0].kind == Source::Kind::sort)
    level.delay = delay_in(*this, result.members, level.variables[0]);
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

}  // namespace ensue::checking
