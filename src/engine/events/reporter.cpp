#include "engine/events/reporter.hpp"

namespace ensue {

void report_constants(const World& world, Observer& observer) {
  for (StateId state = 0; state < world.model().states.size(); ++state) {
    if (!world.plan().constant[state] || !observer.follows(state)) continue;
    world.relation(state).for_each_listed([&](Values arguments, Value value) {
      const ColumnId column = observer.column(state, arguments);
      if (column != none) observer.set(column, value);
    });
  }
}

Reporter::Reporter(const World& world, Observer& observer) : world_(world), observer_(observer) {
  for (StateId state = 0; state < world.model().states.size(); ++state) {
    states_.push_back({!world.plan().constant[state] && observer.follows(state)});
  }
}

void Reporter::hold(Tick from, Tick to) {
  if (next_wanted_ < from) next_wanted_ = observer_.next_wanted(from);
  if (next_wanted_ >= to) {
    is_up_to_date_ = false;
    changes_.clear();
    return;
  }
  if (!std::exchange(is_up_to_date_, true)) {
    observer_.clear();
    report_constants(world_, observer_);
    for (StateId state = 0; state < states_.size(); ++state) {
      const Relation& relation = world_.relation(state);
      for (RowId row = 0; states_[state].is_followed && row < relation.rows().capacity(); ++row) {
        if (relation.is_listed(row)) report({state, row});
      }
    }
  }
  for (const AtomId atom : changes_) report(atom);
  changes_.clear();
  observer_.hold(from, to);
}

void Reporter::report(AtomId atom) {
  const Relation& relation = world_.relation(atom.state);
  std::vector<std::optional<ColumnId>>& columns = states_[atom.state].columns;
  if (atom.row >= columns.size()) columns.resize(atom.row + 1);
  std::optional<ColumnId>& column = columns[atom.row];
  if (!column) column = observer_.column(atom.state, relation.rows()[atom.row]);
  if (*column != none) observer_.set(*column, relation.value(atom.row));
}

}  // namespace ensue
