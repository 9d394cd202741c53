#include "engine/native/lower/clauses.hpp"

#include <set>

#include "engine/native/lower/batches.hpp"

namespace ensue::native {
namespace {

// As World::outcome.
Outcome outcome_of(Expressions& expressions, const Effect& effect, const Batch& batch,
                   NodeId needed) {
  Algebra& algebra = expressions.algebra;
  Level& level = batch.levels.last();
  const State& state = expressions.model.states[effect.state];
  Lowered guard{Type::truth, yes};
  if (effect.guard != none) guard = expressions.lower(effect.guard, level, needed);
  const NodeId applies = algebra.is_true(guard);
  needed = algebra.both(needed, applies);

  const Lowered value = expressions.lower(effect.value, level, needed);
  NodeId is_misplaced = batch.slot == none ? yes : no;
  NodeId is_aimed = yes;
  const auto is_fixed = [&](ExprId id) { return expressions.traits.is_fixed(id, level); };
  if (!std::ranges::all_of(effect.arguments, is_fixed)) {
    const Lowered place = expressions.place(effect.state, effect.arguments, level, needed);
    is_misplaced =
        algebra.either(algebra.failed(place), algebra.less(place.value, algebra.integer(0)));
    is_aimed = algebra.equal(place.value, batch.target);
  }
  Algebra::Fitted fitted{value.value, yes};
  if (state.type != Type::truth) {
    fitted = algebra.fitted(value, expressions.model.sorts[state.values], effect.span);
    if (algebra[fitted.value].rep != rep_of(state.type)) {
      throw Obstacle{effect.span, "only the run can tell the type of its value"};
    }
  }
  const NodeId fails = algebra.either(algebra.either(is_misplaced, algebra.failed(value)),
                                      algebra.flip(fitted.fits));
  const NodeId is_unknown = algebra.unless(value.unknown, algebra.failed(value));
  return {algebra.unless(algebra.both(applies, is_aimed), is_unknown), fitted.value,
          algebra.either(algebra.failed(guard), algebra.both(applies, fails))};
}

// One claim for an atom out of those of its many instances, and whether they disagree.
std::pair<Claim, NodeId> united(Algebra& algebra, Claim claim, ScopeId loop, NodeId guard) {
  const auto fold = [&](Fold kind, NodeId term) { return algebra.fold(kind, loop, guard, term); };
  const NodeId on = fold(Fold::any, claim.on);
  if (algebra[claim.value].scope != loop) return {{on, claim.value}, no};
  const Rep rep = algebra[claim.value].rep;
  if (rep == Rep::flag) {
    const NodeId some = fold(Fold::any, algebra.both(claim.on, claim.value));
    return {{on, some}, algebra.both(some, fold(Fold::any, algebra.unless(claim.on, claim.value)))};
  }
  const auto extreme = [&](Fold kind, double x, std::int64_t n) {
    return fold(kind, algebra.select(claim.on, claim.value,
                                     rep == Rep::real ? algebra.real(x) : algebra.integer(n)));
  };
  const NodeId least = extreme(Fold::least, HUGE_VAL, INT64_MAX);
  return {{on, least}, algebra.less(least, extreme(Fold::greatest, -HUGE_VAL, INT64_MIN))};
}

std::array<NodeId*, 4> parts_of(Lowered& value) {
  return {&value.value, &value.unknown, &value.absent, &value.fault};
}

void lower_claims(Expressions& expressions, States& states, const Clause& clause,
                  const StepTiming& timing,
                  absl::FunctionRef<void(StateId, std::size_t, Claim)> take) {
  Algebra& algebra = expressions.algebra;
  const Question question = question_of(clause);
  const Candidates candidates = expressions.finder.find(question, expressions.top);
  for (const Effect& effect : clause.effects) {
    for_each_batch(
        expressions, candidates, effect, !timing.is_pure_delay(), [&](const Batch& batch) {
          Level& level = batch.levels.last();
          const NodeId exists = algebra.both(
              batch.mask, expressions.complete(batch.levels, candidates, question, batch.mask));
          const Lowered condition = expressions.lower(clause.condition, level, exists);
          const NodeId matters = algebra.both(exists, condition.value);
          const auto lift = [&](NodeId flag) {
            return batch.many == root ? flag : algebra.fold(Fold::any, batch.many, matters, flag);
          };
          states.fail(lift(algebra.both(exists, condition.fault)));

          const NodeId holds = algebra.both(exists, algebra.is_true(condition));
          std::vector<NodeId> carried;
          carried.reserve(candidates.carried.size());
          for (const VariableId variable : candidates.carried)
            carried.push_back(level.carried_by(variable)->value);
          for (const Outcome& outcome : timing.follow(
                   algebra, holds, carried, outcome_of(expressions, effect, batch, holds))) {
            states.fail(lift(outcome.fault));
            if (batch.slot == none) continue;
            Claim claim{outcome.applies, outcome.value};
            if (batch.many != root) {
              NodeId conflict = no;
              std::tie(claim, conflict) = united(algebra, claim, batch.many, matters);
              states.fail(conflict);
            }
            take(effect.state, batch.slot, claim);
          }
        });
  }
}

}  // namespace

Question question_of(const Clause& clause) {
  return {clause.variables, {clause.condition, true, Kind::fault}, clause.span};
}

void lower_rule(Expressions& expressions, States& states, const Rule& rule,
                const StepTiming& timing) {
  lower_claims(expressions, states, rule, timing,
               [&](StateId state, std::size_t slot, Claim claim) {
                 states.claim(state, slot, timing.delay(), claim);
               });
}

void lower_setting(Expressions& expressions, States& states, const Setting& setting,
                   NodeId is_active) {
  Algebra& algebra = expressions.algebra;
  for (const Effect& effect : setting.effects) {
    if (setting.loaded || !expressions.is_unrolled(*expressions.layouts[effect.state]) ||
        expressions.layouts[effect.state]->is_sparse()) {
      throw Obstacle{effect.span, "it sets many atoms differently in each run"};
    }
  }
  if (setting.when != Setting::When::interval) expressions.step = algebra.integer(0);
  lower_claims(expressions, states, setting, {}, [&](StateId state, std::size_t slot, Claim claim) {
    states.give(state, slot, {algebra.both(is_active, claim.on), claim.value});
  });
  expressions.step = algebra.step();
  expressions.top.memos.clear();
}

void lower_definition(Expressions& expressions, States& states, const Definition& definition) {
  Algebra& algebra = expressions.algebra;
  const Effect& effect = definition.effects[0];
  const State& state = expressions.model.states[effect.state];
  const Layout& layout = *expressions.layouts[effect.state];
  std::vector<Lowered>& cells = expressions.cells[effect.state];
  const bool is_first_case = cells.empty();
  cells.resize(expressions.is_unrolled(layout) ? layout.size() : 1,
               algebra.known(Value(), state.type));
  const Candidates candidates = expressions.finder.find(question_of(definition), expressions.top);
  for_each_batch(expressions, candidates, effect, true, [&](const Batch& batch) {
    const Outcome outcome = outcome_of(expressions, effect, batch, batch.mask);
    states.fail(algebra.both(batch.mask, outcome.fault));
    if (batch.slot == none) return;
    const Lowered cell{state.type, algebra.make(Code::checked, outcome.value),
                       algebra.flip(outcome.applies)};
    // The cases cover every atom, so the first may stand in wherever the others are still to come.
    const bool is_first = is_first_case && cells[batch.slot].unknown == yes;
    cells[batch.slot] = algebra.selected(is_first ? yes : batch.mask, cell, cells[batch.slot]);
  });
}

void open_memories(Expressions& expressions) {
  const Model& model = expressions.model;
  Algebra& algebra = expressions.algebra;
  for (StateId state = 0; state < model.states.size(); ++state) {
    if (model.states[state].role != State::Role::memory) continue;
    const Type type = model.states[state].type;
    Value start;
    std::set<ExprId> starts;
    for (const Graph::Reading reading : expressions.world.plan().graph.readings(state)) {
      starts.insert(model[reading.read].operands.back());
    }
    if (starts.size() == 1 && expressions.traits.is_fixed(*starts.begin(), expressions.top)) {
      start = expressions.world.evaluate(*starts.begin());
    }
    expressions.holds_start[state] = start.is_definite() &&
                                     type_of_value(typed(start, type)) == type &&
                                     (!start.is_number() || std::isfinite(start.as_real()));
    const Layout& layout = *expressions.layouts[state];
    const auto line = [&](Rep rep, Word first) {
      return algebra.line(expressions.scope_of(layout), rep, 1, {first}, 0);
    };
    for (std::size_t slot = 0; slot < (expressions.is_unrolled(layout) ? layout.size() : 1);
         ++slot) {
      expressions.cells[state].push_back(
          {type, line(rep_of(type), expressions.holds_start[state] ? word_of(start, type) : 0),
           line(Rep::flag, 0), line(Rep::flag, 0), line(Rep::flag, 0)});
    }
  }
}

void lower_memory(Expressions& expressions, const Definition& definition) {
  Algebra& algebra = expressions.algebra;
  const Effect& effect = definition.effects[0];
  const Candidates candidates = expressions.finder.find(question_of(definition), expressions.top);
  for_each_batch(expressions, candidates, effect, true, [&](const Batch& batch) {
    Lowered cell = expressions.cells[effect.state][batch.slot];
    Lowered value = expressions.lower(effect.value, batch.levels.last(), yes);
    if (value.type == Type::integer && cell.type == Type::real)
      value.value = algebra.as_real(value);
    if (algebra[value.value].rep != rep_of(cell.type) || value.is_vague) {
      throw Obstacle{effect.span, "only the run can tell the type of what it remembers"};
    }
    for (std::size_t i = 0; i < parts_of(cell).size(); ++i) {
      algebra.feed(*parts_of(cell)[i], *parts_of(value)[i]);
    }
  });
}

}  // namespace ensue::native
