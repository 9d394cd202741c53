// What expressions and clauses use: variables, states and the clock.
#pragma once

#include <algorithm>
#include <vector>

#include "model/model.hpp"

namespace ensue {

/// A small set, kept sorted.
class VariableSet {
 public:
  VariableSet() = default;
  explicit VariableSet(std::span<const VariableId> variables) { add(variables); }

  void add(VariableId variable) {
    const auto place = std::ranges::lower_bound(members_, variable);
    if (place == members_.end() || *place != variable) members_.insert(place, variable);
  }
  void add(std::span<const VariableId> variables) {
    for (const VariableId variable : variables) add(variable);
  }
  bool contains(VariableId variable) const {
    return std::ranges::binary_search(members_, variable);
  }
  bool covers(const VariableSet& other) const {
    return std::ranges::includes(members_, other.members_);
  }
  VariableSet without(const VariableSet& other) const;
  VariableSet within(const VariableSet& other) const { return without(without(other)); }

  bool empty() const { return members_.empty(); }
  std::size_t size() const { return members_.size(); }
  auto begin() const { return members_.begin(); }
  auto end() const { return members_.end(); }
  auto operator<=>(const VariableSet&) const = default;

 private:
  std::vector<VariableId> members_;
};

/// Calls `visit(id)` on an expression and everything below it.
template <class Visit>
void walk(const Model& model, ExprId id, const Visit& visit) {
  visit(id);
  for (const ExprId operand : model[id].operands) walk(model, operand, visit);
}

/// The condition, and the guard, arguments and value of each effect.
std::vector<ExprId> expressions_of(const Clause& clause);
/// Those, and the times.
std::vector<ExprId> expressions_of(const Setting& setting);

std::vector<SortId> sorts_of(const Model& model, const VariableSet& variables);

VariableSet free_variables(const Model& model, ExprId id);
/// Those that a pattern binds: it is one of them, or a compound that holds them bare.
VariableSet pattern_variables(const Model& model, std::span<const ExprId> patterns);
/// Whether parameters and variables are all that it needs.
bool is_pure(const Model& model, ExprId id);
/// Whether it can change from one step to the next by itself, through `time` or a draw.
bool follows_clock(const Model& model, ExprId id);

/// The members of a conjunction, however it is bracketed; otherwise the formula itself.
std::vector<ExprId> conjuncts_of(const Model& model, ExprId formula);

/// A variable that a conjunct could carry, and the variables from which its value would follow.
struct Carrier {
  VariableId variable;
  VariableSet inputs;
};

std::vector<Carrier> carriers_in(const Model& model, ExprId condition);

/// By variable: whether it only carries a value that the other variables determine, as V does in
/// `level(I, V)`. Such a variable does not tell instances apart at any one time, so engines need
/// not enumerate it, and draws are not keyed by it.
std::vector<bool> find_carried_variables(const Model& model);

}  // namespace ensue
