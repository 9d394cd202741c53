#include "engine/events/claims.hpp"

#include <fmt/core.h>

#include "base/limits.hpp"

namespace ensue {
namespace {

void refuse_if_endless(const Model& model, StateId id) {
  const State& state = model.states[id];
  if (model.sorts.count(state.arguments) != SIZE_MAX) return;
  throw Error(state.span,
              fmt::format("`{}` has more than the limit of {} atoms at one time", model.name_of(id),
                          limits::open_atoms),
              "look for a rule that feeds on its own results, or give the state finite sorts");
}

}  // namespace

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
    if (row >= limits::open_atoms) refuse_if_endless(world_.model(), state);
    if (row >= standings_[state].size()) cover_rows(state);
    maybe_unused({state, row});
  }
  return {state, row};
}

}  // namespace ensue
