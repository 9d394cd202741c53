// Chooses, among the many bindings of a formula, the one that is worth showing.
#pragma once

#include "explain/wording.hpp"

namespace ensue::explain {

struct Weighed {
  double weight;
  Tuple bindings;

  bool outweighs(const Weighed& other, const Terms& terms) const {
    return weight != other.weight ? weight > other.weight
                                  : is_before(terms, bindings, other.bindings);
  }
};

/// Takes the binding that meets the literals and brings the sides of the comparison nearest, or
/// else the first. False if there is none.
bool bind_best(World& world, const std::vector<Literal>& literals, const VariableSet& wanted,
               ExprId comparison = none);

struct NearMiss {
  std::vector<Literal> met;
  std::vector<Literal> blockers;  ///< The first few that cannot be met as well.
  VariableSet bound;
};

/// For a formula that no binding of these variables meets: binds them so that it comes as near as
/// it can.
NearMiss bind_nearest(World& world, const Literal& formula, const VariableSet& unbound);

/// Whether it is the same throughout the run.
bool is_constant(const Plan& plan, ExprId formula);

}  // namespace ensue::explain
