// Groups a clause's instances by the atoms that an effect sets, so that each atom pulls what is
// claimed for it. No two positions of a loop then write to one place.
#pragma once

#include "engine/native/lower/expressions.hpp"

namespace ensue::native {

/// The atoms that instances may set, instance by instance.
struct Aims {
  std::size_t each;  ///< How many one instance has.
  Words targets;     ///< Their ranks, or Layout::outside.
};

/// Instances that are lowered together.
struct Batch {
  Levels& levels;
  std::size_t slot;     ///< `none` if they set no atom.
  NodeId target;        ///< The position of the atom.
  NodeId mask = yes;    ///< The positions that have an instance.
  ScopeId many = root;  ///< The loop over one atom's instances, if there is one.
};

/// Whether the run decides which atom these arguments name.
bool are_changing(Expressions& expressions, std::span<const ExprId> arguments);

/// An argument that changes may be any of its sort.
Aims aims_of(Expressions& expressions, const Candidates& candidates, const Effect& effect);

/// Lines cannot lie in rows, so there are none if `needs_lines`.
void for_each_batch(Expressions& expressions, const Candidates& candidates, const Effect& effect,
                    bool needs_lines, absl::FunctionRef<void(const Batch&)> visit);

}  // namespace ensue::native
