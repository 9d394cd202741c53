// Flattens the formulas of one rule or interval into a condition and effects.
#pragma once

#include "legacy/lt/atoms.hpp"
#include "legacy/scope/sort_table.hpp"

namespace ensue::legacy {

/// What all entries of one run share.
struct Vocabulary {
  Vocabulary(Model& built, const Constants& constants, const std::vector<Term>& sort_entries,
             const std::vector<Term>& cwa_entries)
      : model(built),
        expressions(built),
        sorts(built, expressions, constants, sort_entries),
        atoms(built, expressions, cwa_entries) {}

  Model& model;
  Expressions expressions;
  SortTable sorts;
  Atoms atoms;
};

/// Each `forall` that the engine is to go through. The others are written out.
using Quantified = std::vector<const Term*>;

/// The formulas must have passed `for_each_subformula`. Faults are thrown as Errors.
class Formulas {
 public:
  /// `first_node` is how many expressions the model had before this entry, whose size is limited.
  Formulas(Vocabulary& vocabulary, Scope& scope, Clause& clause, std::size_t first_node,
           Quantified quantified = {})
      : words_(vocabulary),
        scope_(scope),
        clause_(clause),
        first_node_(first_node),
        quantified_(std::move(quantified)) {}

  /// Adds the literals of an antecedent, binding variables from left to right.
  void add_conditions(const Term& formula, std::vector<ExprId>& literals, bool positive = true);
  void add_effects(const Term& formula, ExprId guard = none, bool positive = true);

 private:
  ExprId holds(const Term& term, bool positive);
  ExprId quantify(const Term& forall);
  void add_choice(const Term& pxor, ExprId guard);
  void expand_forall(const Term& forall, absl::FunctionRef<void()> visit);
  void check_size() const;

  Vocabulary& words_;
  Scope& scope_;
  Clause& clause_;
  std::size_t first_node_;
  Quantified quantified_;
  std::uint64_t draws_ = 0;
};

}  // namespace ensue::legacy
