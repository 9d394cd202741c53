// Who holds up which atom. An atom has the value that its claims agree on; without claims it keeps
// its value if it is persistent, and otherwise falls back. Atoms that nothing refers to any more
// are forgotten, so that memory follows what holds now and not the length of the run.
#pragma once

#include <utility>
#include <vector>

#include "engine/world/timetable.hpp"

namespace ensue {

using Assignments = absl::InlinedVector<Assignment, 2>;

/// Like `assign`, but quick where the size stays the same, as it does from one step to the next.
template <class List, class Item>
void overwrite(List& list, std::span<const Item> items) {
  if (list.size() != items.size()) list.resize(items.size());
  Item* next = list.data();
  for (const Item& item : items) *next++ = item;
}

class Claims {
 public:
  /// From now on, the world gets new rows only through `atom`.
  explicit Claims(World& world);

  /// The atom's row, which stays until the next `forget_unused` or for as long as it is pinned.
  AtomId atom(StateId state, Values arguments);
  void pin(AtomId atom) { ++standing(atom).pins; }
  void unpin(AtomId atom) {
    if (--standing(atom).pins == 0) maybe_unused(atom);
  }
  void maybe_unused(AtomId atom) {
    if (!std::exchange(standing(atom).needs_no_review, true)) unused_.push_back(atom);
  }

  /// At one instant, withdraw all that ends before making any new claim. Returns false if the
  /// claim contradicts another.
  bool make(const Assignment& claim) {
    Standing& known = touch(claim.atom);
    if (known.claims++ > 0) return known.value == claim.value;
    known.value = claim.value;
    return true;
  }
  /// Takes the claim's pin away too.
  void withdraw(AtomId atom) {
    --touch(atom).claims;
    unpin(atom);
  }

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
  template <class Forgotten>
  void forget_unused(const Forgotten& forgotten) {
    for (const AtomId atom : unused_) {
      Standing& known = standing(atom);
      Relation& relation = world_.relation(atom.state);
      known.needs_no_review = false;
      if (known.pins > 0 || relation.is_listed(atom.row)) continue;
      relation.remove(atom.row);
      forgotten(atom);
    }
    unused_.clear();
  }

 private:
  struct Standing {
    Value value;
    std::uint32_t claims = 0;
    std::uint32_t pins = 0;
    bool is_touched = false;
    /// It is in `unused_` already, or in a small table, whose rows stay for good.
    bool needs_no_review = false;
  };

  Standing& standing(AtomId atom) { return standings_[atom.state][atom.row]; }
  Standing& touch(AtomId atom) {
    Standing& known = standing(atom);
    if (!std::exchange(known.is_touched, true)) touched_.push_back(atom);
    return known;
  }
  void cover_rows(StateId state);

  World& world_;
  std::vector<std::vector<Standing>> standings_;
  std::vector<AtomId> touched_;
  std::vector<AtomId> unused_;
};

}  // namespace ensue
