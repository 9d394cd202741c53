// What rounding takes from the reals that a step computes.
//
// In `V + 1e-12 * (1 - V)` the change keeps four digits, and its slope none. So each real is
// computed again in quadruple precision. Conditions, whole numbers and bindings stay the world's.
#pragma once

#include <absl/container/node_hash_map.h>

#include "engine/world/world.hpp"

namespace ensue::experiment {

#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
#else
using Quad = long double;  // On 64-bit ARM, that is quadruple.
#endif

class Residues {
 public:
  explicit Residues(World& world);

  /// What the world's value of an expression lacks, under the present bindings.
  double of(ExprId id, Value rounded);
  /// For whatever reads this atom of a definition.
  void define(AtomId atom, double residue) { defined_[{atom.state, atom.row}] = residue; }

 private:
  Quad precise(ExprId id);
  Quad arithmetic(const Expr& node);
  Quad aggregate(ExprId id);
  Quad variable(VariableId id);
  Quad atom(const Expr& read);

  World& world_;
  const Model& model_;
  /// By variable: the atoms and the equations that may have given it its value.
  std::vector<std::vector<ExprId>> origins_;
  absl::flat_hash_map<std::pair<StateId, RowId>, double> defined_;
  absl::node_hash_map<ExprId, Join> joins_;
};

}  // namespace ensue::experiment
