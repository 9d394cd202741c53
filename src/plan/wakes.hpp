// Which instances of which clauses a changed atom can concern.
//
// The atom is matched against each place where a clause reads its state. That binds some of the
// clause's variables, the seed, and only instances that agree with the seed are looked at again.
#pragma once

#include <memory>
#include <vector>

#include "plan/joins.hpp"
#include "plan/plan.hpp"

namespace ensue {

struct Wake {
  Graph::VertexId reader;
  Matcher matcher;
  /// The variables of the reader that are known after the steps below. None wakes all instances.
  VariableSet seed = {};

  /// An argument such as `(I + 1) mod n`, which gives its one variable by a table of its values.
  ExprId inverted = none;
  VariableId inverted_variable = none;
  bool is_shift = false;  ///< Whether it is like `I + 1`, which needs no table and no finite sort.
  /// Under `sum(level(J) for edge(I, J))`, a change to `level(J)` concerns the I with an edge to J.
  /// This joins the atoms that guard the place.
  std::unique_ptr<Join> guards = {};
  /// Whether the outcome depends on the atom's value, so that the old one must be tried as well.
  bool needs_old_value = false;
};

/// The variables that tell a clause's instances apart at one time.
VariableSet key_variables(const Plan& plan, const Clause& clause);

/// By state. What is constant wakes nothing.
std::vector<std::vector<Wake>> plan_wakes(const Plan& plan);

}  // namespace ensue
