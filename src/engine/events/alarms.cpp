#include "engine/events/alarms.hpp"

namespace ensue {

std::uint32_t Seeds::group_of(const VariableSet& variables) {
  const auto known = std::ranges::find_if(
      groups_, [&](const Group& group) { return std::ranges::equal(group.variables, variables); });
  if (known != groups_.end()) return known - groups_.begin();
  groups_.push_back({{variables.begin(), variables.end()}, rows_for(model_, variables)});
  return groups_.size() - 1;
}

void Seeds::add(std::uint32_t group, World& world) {
  if (group == 0) return add_all();
  is_pending_ = true;
  Group& seeds = groups_[group];
  const Tuple seed = world.values_of(seeds.variables);
  if (seeds.pending.find(seed) == none) seeds.rows.push_back(seeds.pending.add(seed));
}

Join& Seeds::join_of(Group& group) {
  if (!group.join) group.join = plan_join(model_, clause_, VariableSet(group.variables));
  return *group.join;
}

void Seeds::drain(World& world, absl::FunctionRef<void(std::uint32_t, Values, Join&)> look) {
  if (wants_all_) look(0, {}, join_of(groups_[0]));
  for (std::uint32_t number = 1; number < groups_.size(); ++number) {
    Group& group = groups_[number];
    for (const RowId row : group.rows) {
      if (!wants_all_) {
        const Values seed = group.pending[row];
        for (std::size_t i = 0; i < seed.size(); ++i) world[group.variables[i]] = seed[i];
        look(number, seed, join_of(group));
      }
      group.pending.remove(row);
    }
    group.rows.clear();
  }
  is_pending_ = wants_all_ = false;
}

Alarms::Alarms(World& world) : world_(world), states_(world.model().states.size()) {
  const Graph& graph = world.plan().graph;
  seeds_.reserve(graph.vertices().size() - states_.size());
  for (Graph::VertexId clause = states_.size(); clause < graph.vertices().size(); ++clause) {
    seeds_.emplace_back(world.model(), graph.clause(clause));
  }
  std::vector<std::vector<Wake>> wakes = plan_wakes(world.plan());
  for (StateId state = 0; state < states_.size(); ++state) {
    const Model& model = world.model();
    const bool has_one_atom = model.sorts.count(model.states[state].arguments) == 1;
    for (Wake& wake : wakes[state]) {
      if (has_one_atom && wake.seed.empty() && !wake.needs_old_value) {
        states_[state].always.push_back(wake.reader);
      } else {
        add(states_[state], std::move(wake));
      }
    }
  }
}

void Alarms::add(StateAlarms& state, Wake wake) {
  auto outline = std::ranges::find(state.outlines, wake.matcher.projection, &Outline::projection);
  if (outline == state.outlines.end()) {
    outline = state.outlines.insert(outline, {wake.matcher.projection});
  }
  Hash constants = 0;
  for (const ExprId part : wake.matcher.key) constants = world_.argument(part).hash(constants);
  outline->alarms[constants].push_back(state.alarms.size());
  state.needs_old_value = state.needs_old_value || wake.needs_old_value;
  const std::uint32_t group = seeds(wake.reader).group_of(wake.seed);
  state.alarms.push_back({std::move(wake), group});
}

void Alarms::change(AtomId atom, Value value) {
  const StateAlarms& state = states_[atom.state];
  if (state.needs_old_value) ring(atom, true);
  world_.relation(atom.state).set(atom.row, value);
  for (const Graph::VertexId reader : state.always) wake_all(reader);
  ring(atom, false);
}

void Alarms::ring(AtomId atom, bool is_old) {
  StateAlarms& state = states_[atom.state];
  const Relation& relation = world_.relation(atom.state);
  const Values arguments = relation.rows()[atom.row];
  const Value value = relation.value(atom.row);
  for (const Outline& outline : state.outlines) {
    const auto hash = outline.projection.hash(world_.model().terms, arguments, value);
    const auto found = hash ? outline.alarms.find(*hash) : outline.alarms.end();
    if (found == outline.alarms.end()) continue;
    for (const std::uint32_t number : found->second) {
      Alarm& alarm = state.alarms[number];
      const Wake& wake = alarm.wake;
      if ((is_old && !wake.needs_old_value) || seeds(wake.reader).wants_all()) continue;
      const std::vector<Match>& parts = wake.matcher.matches;
      Value image;
      bool matches = parts.size() == arguments.size() || value.is_definite();
      for (std::size_t i = 0; matches && i < parts.size(); ++i) {
        matches = match(parts[i], i < arguments.size() ? arguments[i] : value, image, wake);
      }
      if (matches) wake.inverted == none ? sow(alarm) : sow_inverted(alarm, image);
    }
  }
}

// Like the world's own match, but it also notes what stands where the inverted expression does.
bool Alarms::match(const Match& match, Value value, Value& inverted, const Wake& wake) {
  if (match.action == Match::Action::skip && match.ref == wake.inverted) inverted = value;
  if (!world_.match(match, value)) return false;
  for (std::size_t i = 0; wake.inverted != none && i < match.parts.size(); ++i) {
    this->match(match.parts[i], world_.model().terms.arguments(value)[i], inverted, wake);
  }
  return true;
}

void Alarms::sow(Alarm& alarm) {
  const auto add_seed = [&](bool /*doubtful*/) {
    note(alarm.wake.reader);
    seeds(alarm.wake.reader).add(alarm.group, world_);
    return true;
  };
  if (alarm.wake.guards) {
    world_.search(*alarm.wake.guards, add_seed);
  } else {
    add_seed(false);
  }
}

void Alarms::sow_inverted(Alarm& alarm, Value image) {
  const VariableId variable = alarm.wake.inverted_variable;
  if (!alarm.inverse) {
    const Sort& sort = world_.model().sort_of(variable);
    alarm.inverse.emplace(sort.size);
    for (std::size_t position = 0; position < sort.size; ++position) {
      world_[variable] = sort[position];
      alarm.inverse->emplace(world_.argument(alarm.wake.inverted), sort[position]);
    }
  }
  for (auto [entry, last] = alarm.inverse->equal_range(image); entry != last; ++entry) {
    world_[variable] = entry->second;
    sow(alarm);
  }
}

}  // namespace ensue
