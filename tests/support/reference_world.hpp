// The half of the reference evaluator that answers expressions. Every state is a table with a cell
// for each atom, and every variable tries each element of its sort.
#pragma once

#include <functional>
#include <vector>

#include "model/evaluator.hpp"
#include "plan/plan.hpp"

namespace ensue::testing {

using Table = std::vector<Value>;
using Variables = std::span<const VariableId>;

class ReferenceWorld : public Evaluator {
 protected:
  ReferenceWorld(const Plan& plan, std::uint64_t seed)
      : Evaluator(plan.model), plan_(plan), seed_(seed) {}

  /// What the atoms of a state hold now.
  virtual const Table& table(StateId state) = 0;
  /// The cell of an atom; `none` if an argument is outside its sort.
  std::uint32_t cell_of(StateId state, Values arguments) const;

  /// Calls `visit` under each binding, in the order of the sorts. A variable of an infinite sort
  /// must be the value of an atom that is a member of the condition.
  void ground(Variables variables, ExprId condition, const std::function<void()>& visit);

  /// Who draws: a place, and the instance that the variables are bound to.
  Hash drawer(Hash place, Variables variables);
  double draw_for_stretch(Hash drawer) const;

  const Plan& plan_;
  std::int64_t step_ = 0;
  Time stretch_start_;

 private:
  Value consult(ExprId id) override;
  Value read(ExprId id);
  Value look_up(const Expr& atom, std::vector<Value>& arguments);
  Value draw(const Expr& node);
  Value quantify(const Expr& node);
  Value aggregate(ExprId id);
  void bind(Variables unbound, ExprId condition, const std::function<void()>& visit);

  std::uint64_t seed_;
};

}  // namespace ensue::testing
