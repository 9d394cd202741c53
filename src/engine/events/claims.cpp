#include "engine/events/claims.hpp"

namespace ensue {

AtomId Claims::atom(StateId state, Values arguments) {
  Relation& relation = world_.relation(state);
  const RowId row = relation.rows().find(arguments);
  if (row != none) return {state, row};
  const AtomId added{state, relation.add(arguments)};
  maybe_unused(added);
  return added;
}

void Claims::forget_unused(absl::FunctionRef<void(AtomId)> forgotten) {
  // An atom may be named twice, so each that goes is pinned until all have been looked at.
  std::erase_if(unused_, [&](AtomId atom) {
    Relation& relation = world_.relation(atom.state);
    if (standing(atom).pins > 0 || relation.is_listed(atom.row)) return true;
    relation.remove(atom.row);
    forgotten(atom);
    pin(atom);
    return false;
  });
  for (const AtomId atom : unused_) standing(atom).pins = 0;
  unused_.clear();
}

}  // namespace ensue
