#include "engine/events/alarms.hpp"

namespace ensue {

std::uint32_t Seeds::group_of(const VariableSet& variables) {
  const auto known = std::ranges::find_if(
      groups_, [&](const Group& group) { return std::ranges::equal(group.variables, variables); });
  if (known != groups_.end()) return known - groups_.begin();
  groups_.push_back({{variables.begin(), variables.end()},
                     rows_for(model_, variables),
                     std::vector<Value>(variables.size())});
  return groups_.size() - 1;
}

void Seeds::add(std::uint32_t group, World& world) {
  if (group == 0) return add_all();
  is_pending_ = true;
  Group& own = groups_[group];
  for (std::size_t i = 0; i < own.variables.size(); ++i) own.scratch[i] = world[own.variables[i]];
  const auto [row, is_new] = own.seeds.insert(own.scratch);
  if (is_new) pending_.emplace_back(group, row);
}

std::unique_ptr<Join> Seeds::plan(std::uint32_t group) const {
  return std::make_unique<Join>(plan_join(model_, clause_, VariableSet(variables_of(group))));
}

Alarms::Alarms(World& world)
    : world_(world), first_clause_(world.model().states.size()), states_(first_clause_) {
  const Graph& graph = world.plan().graph;
  seeds_.reserve(graph.vertices().size() - first_clause_);
  for (Graph::VertexId clause = first_clause_; clause < graph.vertices().size(); ++clause) {
    seeds_.emplace_back(world.model(), graph.clause(clause));
  }
  std::vector<std::vector<Wake>> wakes = plan_wakes(world.plan());
  for (StateId state = 0; state < states_.size(); ++state) {
    // In a larger table, a row may come to stand for another atom.
    states_[state].is_plain = world.relation(state).rows().is_small();
    states_[state].alarms.reserve(wakes[state].size());
    for (Wake& wake : std::exchange(wakes[state], {})) add(states_[state], std::move(wake));
  }
}

void Alarms::add(StateAlarms& state, Wake wake) {
  auto outline = std::ranges::find(state.outlines, wake.matcher.projection, &Outline::projection);
  if (outline == state.outlines.end()) {
    outline = state.outlines.insert(outline, {wake.matcher.projection});
  }
  Hash constants = 0;
  for (const ExprId part : wake.matcher.key) constants = mix(constants, world_.argument(part));
  outline->alarms[wake.matcher.hash(constants)].push_back(
      {static_cast<std::uint32_t>(state.alarms.size()), wake.reader});
  state.needs_old_value = state.needs_old_value || wake.needs_old_value;
  state.is_plain = state.is_plain && wake.seed.empty() && !wake.needs_old_value;
  const std::uint32_t group = seeds(wake.reader).group_of(wake.seed);
  state.alarms.push_back({std::move(wake), group});
}

template <class Visit>
void Alarms::for_each_alarm(AtomId atom, const Visit& visit) {
  StateAlarms& state = states_[atom.state];
  const Relation& relation = world_.relation(atom.state);
  for (const Outline& outline : state.outlines) {
    const auto hash = outline.projection.hash(world_.model().terms, relation.rows()[atom.row],
                                              relation.value(atom.row));
    const auto found = hash ? outline.alarms.find(*hash) : outline.alarms.end();
    if (found == outline.alarms.end()) continue;
    for (const Entry entry : found->second) visit(state.alarms[entry.alarm], entry.reader);
  }
}

const std::vector<Graph::VertexId>& Alarms::readers_of(AtomId atom) {
  auto& by_row = states_[atom.state].readers;
  if (atom.row >= by_row.size()) by_row.resize(atom.row + 1);
  std::vector<Graph::VertexId>& readers = by_row[atom.row].emplace();
  for_each_alarm(atom, [&](const Alarm& alarm, Graph::VertexId reader) {
    Value image;
    if (matches(alarm.wake, atom, image)) readers.push_back(reader);
  });
  return readers;
}

void Alarms::change(AtomId atom, Value value) {
  const StateAlarms& state = states_[atom.state];
  if (state.needs_old_value) ring(atom, true);
  world_.relation(atom.state).set(atom.row, value);
  if (!state.is_plain) return ring(atom, false);
  const bool is_known = atom.row < state.readers.size() && state.readers[atom.row];
  for (const Graph::VertexId reader : is_known ? *state.readers[atom.row] : readers_of(atom)) {
    wake_all(reader);
  }
}

void Alarms::ring(AtomId atom, bool is_old) {
  for_each_alarm(atom, [&](Alarm& alarm, Graph::VertexId id) {
    const Wake& wake = alarm.wake;
    const Seeds& reader = seeds(id);
    if (reader.wants_all() || (is_old && !wake.needs_old_value)) return;
    if (reader.is_cheap) return wake_all(id);
    Value image;
    if (matches(wake, atom, image)) wake.inverted == none ? sow(alarm) : sow_inverted(alarm, image);
  });
}

// Binds the wake's variables, and notes what stands where its inverted expression does.
bool Alarms::matches(const Wake& wake, AtomId atom, Value& image) {
  const Relation& relation = world_.relation(atom.state);
  const Values arguments = relation.rows()[atom.row];
  const std::vector<Match>& parts = wake.matcher.matches;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Value value = i < arguments.size() ? arguments[i] : relation.value(atom.row);
    if (!value.is_definite() || !world_.match(parts[i], value)) return false;
    if (wake.inverted != none) find_image(parts[i], value, wake.inverted, image);
  }
  return true;
}

void Alarms::find_image(const Match& match, Value value, ExprId inverted, Value& image) const {
  if (match.action == Match::Action::skip && match.ref == inverted) image = value;
  for (std::size_t i = 0; i < match.parts.size(); ++i) {
    find_image(match.parts[i], world_.model().terms.arguments(value)[i], inverted, image);
  }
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
  const Sort& sort = world_.model().sort_of(variable);
  if (alarm.wake.is_shift) {
    world_[variable] = Value::integer(0);
    const Value shift = world_.argument(alarm.wake.inverted);
    std::int64_t source = 0;
    if (image.is(Kind::integer) && shift.is(Kind::integer) &&
        !__builtin_sub_overflow(image.as_integer(), shift.as_integer(), &source) &&
        world_.match({Match::Action::bind, variable}, Value::integer(source))) {
      sow(alarm);
    }
    return;
  }
  if (!alarm.inverse) {
    alarm.inverse = std::make_unique<Inverse>(sort.size);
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
