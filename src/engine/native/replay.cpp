#include "engine/native/replay.hpp"

#include <utility>

namespace ensue::native {
namespace {

std::int64_t steps_in_sight(const Model& model, const Clock& clock) {
  std::int64_t longest = 1;
  for (const Rule& rule : model.rules) {
    const auto& [e, f, g, h] = rule.timing;
    longest = std::max(longest, (clock.ticks(f) + clock.ticks(g) + clock.ticks(h)) / clock.step);
  }
  // A failure that is remembered must be met anew, however deep the `prev` around it.
  std::int64_t memories = 1;
  for (const Definition& definition : model.definitions) {
    if (model.states[definition.effects[0].state].role != State::Role::memory) continue;
    walk(model, definition.effects[0].value,
         [&](ExprId id) { memories += model[id].op == Op::previous ? 1 : 0; });
  }
  return longest + memories;
}

// Gathers the declared states as inputs from some time on, and the memories at that time.
class Witness final : public Observer {
 public:
  Witness(World& world, Tick from) : world_(world), from_(from), now_(from) {}

  void begin(const Clock& /*clock*/) override {}
  bool follows(StateId state) const override {
    return !world_.plan().constant[state] &&
           world_.model().states[state].role != State::Role::defined;
  }
  ColumnId column(StateId state, Values arguments) override {
    Relation& relation = world_.relation(state);
    const RowId row = relation.rows().find(arguments);
    held_.push_back({{{state, row != none ? row : relation.add(arguments)}, Value()}, now_});
    return held_.size() - 1;
  }
  Tick next_wanted(Tick now) const override { return std::max(now, from_); }
  void set(ColumnId column, Value value) override {
    Held& held = held_[column];
    const AtomId atom = held.assignment.atom;
    if (world_.model().states[atom.state].role == State::Role::memory) {
      if (now_ == from_) world_.relation(atom.state).set(atom.row, value);
      return;
    }
    end(held);
    held = {{atom, value}, now_};
  }
  void clear() override {}
  void hold(Tick /*from*/, Tick to) override { now_ = to; }
  void finish() override {
    for (const Held& held : held_) end(held);
  }

  std::map<std::pair<Tick, Tick>, std::vector<Assignment>> history;

 private:
  struct Held {
    Assignment assignment;
    Tick since;
  };

  void end(const Held& held) {
    if (held.assignment.value.is_definite()) history[{held.since, now_}].push_back(held.assignment);
  }

  World& world_;
  Tick from_;
  Tick now_;
  std::vector<Held> held_;
};

}  // namespace

Tick rewind(World& world, Timetable& timetable, std::int64_t step, const Job& job) {
  const Clock& clock = timetable.clock;
  const std::int64_t first = step - steps_in_sight(world.model(), clock);
  if (first <= 0) return clock.start;
  Witness witness(world, clock.start_of(first));
  run_native(world, clock, lower_model(world, timetable, &witness), step, witness, job);
  witness.finish();
  static const Clause past{.name = "the run so far"};
  for (auto& [span, assignments] : witness.history) {
    timetable.inputs.push_back({&past, span.first, span.second, 0, std::move(assignments)});
  }
  return clock.start_of(first);
}

}  // namespace ensue::native
