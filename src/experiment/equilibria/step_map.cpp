#include "experiment/equilibria/step_map.hpp"

#include <fmt/core.h>

#include "engine/events/events.hpp"
#include "plan/lockstep.hpp"
#include "trace/ticks.hpp"

namespace ensue::experiment {
namespace {

constexpr std::size_t most_changing_atoms = 100'000;

void require_lockstep(const Plan& plan) {
  const std::optional<Obstacle> obstacle = lockstep_obstacle(plan);
  if (!obstacle) return;
  throw Error(obstacle->span,
              fmt::format("cannot look for equilibria with `{}`: {}", obstacle->clause->name,
                          obstacle->reason),
              "it takes a model in lockstep, with finite sorts, delays of whole steps, and numbers "
              "as the values of states");
}

bool is_at_work(const Input& input, Tick now) {
  if (now < input.from) return false;
  const Tick since = input.period == 0 ? now - input.from : (now - input.from) % input.period;
  return since < input.to - input.from;
}

}  // namespace

StepMap::StepMap(const Plan& plan, std::uint64_t seed, Time time)
    : world_(plan, seed), places_(plan.model.states.size()) {
  require_lockstep(plan);
  const Timetable timetable = prepare(world_);
  const Clock& clock = timetable.clock;
  const Tick now = tick_within(clock, time);
  run_events(world_, timetable, {clock.start, now + 1}, nullptr, {});
  time_ = clock.real(clock.start_of(clock.step_at(now)));
  list_atoms();
  hold_inputs(timetable, now);
  list_tasks();
  for (const Atom& atom : atoms_) {
    start_.push_back(canonical(world_.relation(atom.id.state).value(atom.id.row)));
  }
  // In the first step a `prev` gives its start, and not what it remembers.
  step_ = clock.step_at(now);
  start_ = next(start_).value_or(start_);
  ++step_;
}

void StepMap::list_atoms() {
  const Plan& plan = world_.plan();
  for (StateId id = 0; id < model().states.size(); ++id) {
    const State& state = model().states[id];
    if (plan.constant[id] || !plan.graph.is_set(id)) continue;
    const std::size_t count = model().sorts.count(state.arguments);
    if (count > most_changing_atoms - atoms_.size() - defined_.size()) {
      throw Error(state.span, fmt::format("equilibria are limited to {} atoms that can change",
                                          most_changing_atoms));
    }
    for (std::size_t i = 0; i < count; ++i) {
      const AtomId atom{id, world_.relation(id).add(model().sorts.tuple(state.arguments, i))};
      if (state.role == State::Role::defined) {
        defined_.push_back(atom);
        continue;
      }
      places_[id].resize(std::max<std::size_t>(places_[id].size(), atom.row + 1));
      places_[id][atom.row] = atoms_.size();
      atoms_.push_back({atom, state.role, state.type});
    }
  }
}

void StepMap::hold_inputs(const Timetable& timetable, Tick now) {
  for (const Input& input : timetable.inputs) {
    const bool is_initial =
        static_cast<const Setting*>(input.source)->when == Setting::When::initially;
    if (is_initial || !is_at_work(input, now)) continue;
    for (const auto& [atom, value] : input.assignments) atoms_[place_of(atom)].input = value;
  }
}

void StepMap::list_tasks() {
  const Plan& plan = world_.plan();
  const auto role_of = [&](const Clause& definition) {
    const StateId state = definition.effects[0].state;
    return plan.constant[state] ? State::Role::declared : model().states[state].role;
  };
  for (const Graph::VertexId vertex : plan.order) {
    const Clause& clause = plan.graph.clause(vertex);
    if (plan.graph.vertices()[vertex].kind == Graph::Vertex::Kind::definition &&
        role_of(clause) == State::Role::defined) {
      definitions_.push_back({&clause, plan_join(model(), clause)});
    }
  }
  for (const Definition& definition : model().definitions) {
    if (role_of(definition) != State::Role::memory) continue;
    memories_.push_back({&definition, plan_join(model(), definition)});
  }
  for (const Rule& rule : model().rules) rules_.push_back({&rule, plan_join(model(), rule)});
}

AtomId StepMap::atom_given(const Effect& effect) const {
  return {effect.state, world_.relation(effect.state).rows().find(arguments_)};
}

bool StepMap::define(Task& task) {
  const Effect& effect = task.clause->effects[0];
  bool is_sound = true;
  changes_.clear();
  world_.search(task.join, [&](bool /*doubtful*/) {
    const Value value = world_.outcome(effect, arguments_);
    is_sound = !value.is_failure();
    if (!is_sound) return false;
    const AtomId atom = atom_given(effect);
    changes_.push_back({atom, value});
    residues_.define(atom, residues_.of(effect.value, value));
    return true;
  });
  for (const auto& [atom, value] : changes_) world_.relation(atom.state).set(atom.row, value);
  return is_sound;
}

void StepMap::remember(Task& task, Successor& next) {
  const Effect& effect = task.clause->effects[0];
  world_.search(task.join, [&](bool /*doubtful*/) {
    world_.gather(effect.arguments, arguments_);
    const std::size_t place = place_of(atom_given(effect));
    next.situation[place] = canonical(world_.argument(effect.value));
    next.residues[place] = residues_.of(effect.value, next.situation[place]);
    atoms_[place].is_driven = true;
    return true;
  });
}

bool StepMap::fire(Task& task, const Rule& rule, Successor& next) {
  bool is_sound = true;
  world_.solve(rule, task.join, [&](Value status) {
    is_sound = is_sound && status.is_true();
    for (const Effect& effect : rule.effects) {
      const Value value = is_sound ? world_.outcome(effect, arguments_) : Value();
      is_sound = is_sound && !value.is_failure();
      if (!value.is_definite()) continue;
      const std::size_t place = place_of(atom_given(effect));
      Atom& atom = atoms_[place];
      is_sound = atom.setter == nullptr || next.situation[place] == value;
      next.situation[place] = value;
      next.residues[place] = residues_.of(effect.value, value);
      atom.setter = &rule;
      atom.is_driven = true;
    }
  });
  return is_sound;
}

std::optional<Successor> StepMap::precise_next(const Situation& now) {
  world_.enter_step(step_, time_);
  Successor result{now, std::vector<double>(now.size())};
  for (std::size_t i = 0; i < atoms_.size(); ++i) {
    Atom& atom = atoms_[i];
    Relation& relation = world_.relation(atom.id.state);
    relation.set(atom.id.row, now[i]);
    atom.setter = nullptr;
    result.situation[i] = atom.input.is_definite() ? atom.input
                          : model().states[atom.id.state].persistent
                              ? now[i]
                              : relation.fallback(atom.id.row);
  }
  for (Task& task : definitions_) {
    if (!define(task)) return std::nullopt;
  }
  for (Task& task : memories_) remember(task, result);
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    if (!fire(rules_[i], model().rules[i], result)) return std::nullopt;
  }
  return result;
}

std::optional<Situation> StepMap::next(const Situation& now) {
  std::optional<Successor> next = precise_next(now);
  return next ? std::optional(std::move(next->situation)) : std::nullopt;
}

void StepMap::refuse_chance(const Situation& now) {
  constexpr int trials = 200;
  const auto draw = std::ranges::find_if(model().exprs, is_draw, &Expr::op);
  if (draw == model().exprs.end()) return;
  const std::optional<Situation> usual = next(now);
  for (int trial = 0; trial < trials; ++trial) {
    ++step_;  // Draws are keyed by it.
    if (next(now) == usual) continue;
    throw Error(draw->span, "a model whose steps are random has no fixed points",
                "switch the noise off with `--set`, or use `ensue sweep --seeds N`");
  }
}

std::string StepMap::name_of(AtomId atom) const {
  return model().terms.text(model().states[atom.state].name,
                            world_.relation(atom.state).rows()[atom.row]);
}

std::vector<Assignment> StepMap::definitions() const {
  std::vector<Assignment> values;
  values.reserve(defined_.size());
  for (const AtomId atom : defined_) {
    values.push_back({atom, world_.relation(atom.state).value(atom.row)});
  }
  return values;
}

}  // namespace ensue::experiment
