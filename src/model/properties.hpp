// What a front end promises about properties and measures, beyond what expr.hpp says.
//
// - A formula is read at a current time in a current run: at first the start of the model's own.
//   `at`, `at_interval` and the temporal operators move the time, and `in_run` changes the run.
// - `A => B` is `disjunction(negation(A), B)`, in that order, which is how a vacuous pass is found.
// - A property or measure that is used by name is its node, shared. One with arguments is copied,
//   with variables of its own.
// - `runs` is a list sort of the names in Model::runs, and `X @ R` is `in_run` if R is a term.
// - A state that only a named run's file declares is added to this model, where nothing sets it.
//   Such a parameter is a `run_parameter`.
// - Quantifiers and aggregates range over time through Variable::over. Their bounds are ordinary
//   comparisons in the condition. `sum(if F then X else 0)` is best given as a sum of X under F.
// - Any other variable of an infinite sort must get its values, in an `exists`, an aggregate or
//   the premise of a `forall`, from an atom in which it stands bare (perhaps within compounds), an
//   `equal` or `identical` of which it is one side, or an `in_range`. The order does not matter.
//   The checker reports a variable that has none of these.
// - There are no draws and no `previous`.
// - Every node has a span, because a counterexample quotes it.
//
// `holds(state(R, time(I)), A, true)` in an .fm file is `in_run(at_interval(has_truth, I), R)`, and
// a clock time T there is `interval_of(T)`. A `closure` is a `fold`.
#pragma once

#include "model/model.hpp"

namespace ensue {

/// The last step in building a property or measure of Ensue's own language. In the result,
/// arithmetic on times is an `exact_time`, and parameters under `in_run` are those of that run.
ExprId settle_property(Model& model, ExprId id);

}  // namespace ensue
