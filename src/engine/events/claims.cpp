#include "engine/events/claims.hpp"

namespace ensue {

Claims::Claims(World& world) : world_(world), standings_(world.model().states.size()) {
  for (StateId state = 0; state < standings_.size(); ++state) {
    if (!world.plan().constant[state]) cover_rows(state);
  }
}

void Claims::cover_rows(StateId state) {
  const Rows& rows = world_.relation(state).rows();
  standings_[state].resize(rows.capacity(), {.needs_no_review = rows.is_small()});
}

AtomId Claims::atom(StateId state, Values arguments) {
  const auto [row, is_new] = world_.relation(state).insert(arguments);
  if (is_new) {
    if (row >= standings_[state].size()) cover_rows(state);
    maybe_unused({state, row});
  }
  return {state, row};
}

}  // namespace ensue
