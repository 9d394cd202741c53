// Who holds up which atom. An atom has the value that its claims agree on; without claims it keeps
// its value if it is persistent, and otherwise falls back. Atoms that nothing refers to any more
// are forgotten, so that memory follows what holds now and not the length of the run.
#pragma once

#include <vector>

#include "engine/world/timetable.hpp"

namespace ensue {

using Assignments = absl::InlinedVector<Assignment, 2>;

class Claims {
 public:
  explicit Claims(World& world) : world_(world), standings_(world.model().states.size()) {}

  /// The atom's row, which stays until the next `forget_unused` or for as long as it is pinned.
  AtomId atom(StateId state, Values arguments);
  void pin(AtomId atom) { ++standing(atom).pins; }
  void unpin(AtomId atom) {
    if (--standing(atom).pins == 0) maybe_unused(atom);
  }
  void maybe_unused(AtomId atom) {
    if (!world_.relation(atom.state).rows().is_small()) unused_.push_back(atom);
  }

  /// At one instant, withdraw all that ends before making any new claim. Returns false if the
  /// claim contradicts another.
  bool make(const Assignment& claim) {
    Standing& known = touch(claim.atom);
    if (known.claims++ == 0) known.value = claim.value;
    return known.value == claim.value;
  }
  void withdraw(AtomId atom) { --touch(atom).claims; }

  /// Calls `change(atom, value)` for each atom whose claims now give it another value.
  template <class Change>
  void settle(const Change& change) {
    for (const AtomId atom : touched_) {
      Standing& known = standing(atom);
      known.is_touched = false;
      if (known.claims == 0 && world_.model().states[atom.state].persistent) continue;
      const Relation& relation = world_.relation(atom.state);
      const Value value = known.claims > 0 ? known.value : relation.fallback(atom.row);
      if (value != relation.value(atom.row)) change(atom, value);
    }
    touched_.clear();
  }

  /// Calls `forgotten(atom)` for each row that it removes.
  void forget_unused(absl::FunctionRef<void(AtomId)> forgotten);

 private:
  struct Standing {
    Value value;
    std::uint32_t claims = 0;
    std::uint32_t pins = 0;
    bool is_touched = false;
  };

  Standing& standing(AtomId atom) {
    std::vector<Standing>& rows = standings_[atom.state];
    if (atom.row >= rows.size()) rows.resize(atom.row + 1);
    return rows[atom.row];
  }
  Standing& touch(AtomId atom) {
    Standing& known = standing(atom);
    if (!std::exchange(known.is_touched, true)) touched_.push_back(atom);
    return known;
  }

  World& world_;
  std::vector<std::vector<Standing>> standings_;
  std::vector<AtomId> touched_;
  std::vector<AtomId> unused_;
};

}  // namespace ensue
