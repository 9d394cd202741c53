// One instant of a run: the atoms as they are, and the meaning of any expression over them.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <absl/functional/function_ref.h>

#include <memory>
#include <vector>

#include "engine/world/relation.hpp"
#include "model/evaluator.hpp"
#include "plan/joins.hpp"
#include "plan/plan.hpp"

namespace ensue {

struct AtomId {
  StateId state = none;
  RowId row = none;

  bool operator==(const AtomId&) const = default;
};

/// A table for bindings of these variables.
Rows rows_for(const Model& model, const VariableSet& variables);

class World final : public Evaluator {
 public:
  World(const Plan& plan, std::uint64_t seed);

  const Plan& plan() const { return plan_; }
  std::uint64_t seed() const { return seed_; }
  Relation& relation(StateId state) { return relations_[state]; }
  const Relation& relation(StateId state) const { return relations_[state]; }

  Tuple values_of(std::span<const VariableId> variables) {
    Tuple values;
    for (const VariableId variable : variables) values.push_back((*this)[variable]);
    return values;
  }

  void enter_step(std::int64_t number, double time) {
    step_ = number;
    time_ = time;
  }
  /// For the draws that are made once for each stretch.
  void enter_stretch(const Clock& clock, Tick start) {
    stretch_clock_ = &clock;
    stretch_start_ = start;
  }
  /// Such a draw, for a place in a rule and the instance that is bound now.
  double draw_for_stretch(Hash drawer) const;
  /// Who draws: a place, and the bindings of those variables that tell instances apart.
  Hash drawer(Hash place, std::span<const VariableId> variables);
  Hash drawer(const Expr& draw);

  /// Calls `found` with each binding that the join proposes, until it returns false. The argument
  /// says whether any literal was in doubt. No atom may change meanwhile.
  void search(Join& join, absl::FunctionRef<bool(bool)> found);
  /// Calls `found` with each binding under which the clause's condition is true or a fault.
  template <class Found>
  void solve(const Clause& clause, Join& join, const Found& found) {
    search(join, [&](bool doubtful) {
      const Value value = doubtful ? evaluate(clause.condition) : Value::truth(true);
      if (value.is_true() || value.is(Kind::fault)) found(value);
      return true;
    });
  }
  /// How many partial bindings all searches so far have tried.
  std::size_t effort() const { return effort_; }

  bool match(const Match& match, Value value) {
    if (match.action == Match::Action::compare) return argument(match.ref) == value;
    if (match.action == Match::Action::compound) return match_compound(match, value);
    if (match.action == Match::Action::skip) return true;
    (*this)[match.ref] = value;
    return model().sorts.contains(model().variables[match.ref].sort, value, model().terms);
  }

  /// Evaluates arguments into `values`, in place of what that held. Gives the worst that is not
  /// definite, or else true.
  Value gather(std::span<const ExprId> expressions, Tuple& values);
  /// Under the present bindings, the value that an effect gives, with the atom's arguments left
  /// in `arguments`. It is unknown if the effect does not apply, and a fault if it fails, is
  /// outside its sorts or has no value.
  Value outcome(const Effect& effect, Tuple& arguments);
  /// The same, for an effect without a guard whose atom is known to be a fixed one.
  Value value_given(const Effect& effect);
  /// Whether these arguments give the same atom under all bindings.
  bool never_vary(StateId state, std::span<const ExprId> arguments) const;
  /// And whether its row is there for good.
  bool is_fixed(StateId state, std::span<const ExprId> arguments) const {
    return relations_[state].rows().is_small() && never_vary(state, arguments);
  }

 private:
  friend class Search;

  Value consult(ExprId id) override;
  bool match_compound(const Match& match, Value value);
  Value read(ExprId id);
  Join& join_of(ExprId binder);
  Value quantify(ExprId id);
  Value aggregate(ExprId id);

  const Plan& plan_;
  std::uint64_t seed_;
  std::int64_t step_ = 0;
  double time_ = 0;
  std::size_t effort_ = 0;
  const Clock* stretch_clock_ = nullptr;
  Tick stretch_start_ = 0;
  std::vector<Relation> relations_;
  absl::flat_hash_map<ExprId, std::unique_ptr<Join>> binder_joins_;
};

}  // namespace ensue
