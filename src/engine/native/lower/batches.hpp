// Groups a clause's instances by the atoms that an effect sets, so that each atom pulls what is
// claimed for it. No two positions of a loop then write to one place.
#pragma once

#include "engine/native/lower/expressions.hpp"

namespace ensue::native {

/// An instance, and an atom that it may set.
struct Aim {
  std::int64_t target;  ///< A position or a rank; negative if the arguments name no atom.
  std::uint32_t instance;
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

/// `locate` turns arguments into a target. An argument that changes may be any of its sort.
std::vector<Aim> aims_of(Expressions& expressions, const Candidates& candidates,
                         const Effect& effect, absl::FunctionRef<std::int64_t(Values)> locate);

/// Lines cannot lie in rows, so there are none if `needs_lines`.
void for_each_batch(Expressions& expressions, const Candidates& candidates, const Effect& effect,
                    bool needs_lines, absl::FunctionRef<void(const Batch&)> visit);

}  // namespace ensue::native
