// What a formula's value rests on: the atoms, comparisons and terms that decide it.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "explain/answer.hpp"
#include "explain/past.hpp"
#include "explain/wording.hpp"

namespace ensue::explain {

/// An atom with what it holds at that time, still to be explained.
Answer answer_about(Past& past, Lead lead);
/// The same without going there, which might take a run. `held` is empty for a pattern.
Answer answer_about(Past& past, Lead lead, std::optional<Value> held);

/// "A = ann, V = 0.5", of those that are bound and have a name.
std::string bindings_text(World& world, std::span<const VariableId> variables);

/// Gathers the grounds of one reason. The world must be at `tick` for the clause, and bound.
class Grounds {
 public:
  Grounds(Past& past, const Sources& sources, const Clause& clause, Tick tick)
      : past_(past),
        world_(past.world()),
        model_(world_.model()),
        sources_(sources),
        clause_(clause),
        tick_(tick) {}

  /// What makes a formula true, or keeps it from being so. `wanted` is what its reader needs.
  void add_truth(ExprId id, bool wanted = true);
  /// What goes into a value. Of an `if`, that is its condition and the branch taken.
  void add_value(ExprId id, bool is_outermost = true);
  /// For a formula that is not `wanted` under any binding of these variables: binds them so that it
  /// comes as near as it can, and adds what is then still missing.
  void add_missing(ExprId id, bool wanted, const VariableSet& unbound);

  /// Moves them under the answer.
  void give_to(Answer& answer);

 private:
  Grounds inner() const { return {past_, sources_, clause_, tick_}; }
  std::string text(ExprId id, Filling filling) const {
    return formula_text(world_, sources_, id, filling);
  }
  void add(Answer answer);
  void add_atom(ExprId id, Value wanted);
  void add_members(const Expr& node, Value value, bool wanted);
  void add_comparison(ExprId id, Value value);
  bool bind_doubtful(ExprId quantifier);
  void add_quantifier(ExprId id, Value value, bool wanted);
  void add_previous(ExprId id);
  void add_aggregate(ExprId id);
  void add_term(const Expr& aggregate);
  Answer formula(ExprId id, const std::string& wording, Value value) const;
  void add_unmatched(const Literal& literal);

  Past& past_;
  World& world_;
  const Model& model_;
  const Sources& sources_;
  const Clause& clause_;
  Tick tick_;
  Answers found_;
  bool has_more_ = false;
  absl::flat_hash_set<ExprId> seen_;  ///< A function's argument is shared by all its uses.
};

}  // namespace ensue::explain
