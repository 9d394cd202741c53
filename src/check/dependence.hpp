// What the parts of a property depend on: variables, the current time, and runs.
//
// An axis is a variable that moves along time. The current time counts as one more, `now()`, so
// that one set of free variables says all that a part needs.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "plan/uses.hpp"

namespace ensue::checking {

/// The runs whose common time something ranges over.
struct Scope {
  bool has_current = false;
  bool has_all_named = false;
  std::vector<ExprId> named = {};

  bool is_empty() const { return !has_current && !has_all_named && named.empty(); }
};

enum class Trend : std::uint8_t { flat, rising, falling, wild };

Trend opposite(Trend trend);
/// Of anything that rises with both its parts.
Trend together(Trend a, Trend b);

class Dependence {
 public:
  explicit Dependence(const Model& model);

  const Model& model() const { return model_; }
  VariableId now() const { return static_cast<VariableId>(model_.variables.size()); }
  bool is_axis(VariableId variable) const { return is_axis_[variable]; }
  /// Whether it can take so many values that nothing is worth remembering for each.
  bool is_loose(VariableId variable) const {
    return is_axis(variable) || !model_.sort_of(variable).is_finite();
  }
  bool has_loose(const VariableSet& variables) const;

  const VariableSet& free(ExprId id) { return of(id).free; }
  /// The axes that it uses as numbers, and not just as the time at which to read. It may change
  /// with every step that they take.
  const VariableSet& restless(ExprId id) { return of(id).restless; }
  bool reads_now(ExprId id) { return free(id).contains(now()); }
  /// Of `at` or `at_interval`: the axis that it reads at, if the time is nothing more than that.
  VariableId axis_of(const Expr& frame) const;

  /// The runs that are read at a time that follows `axis`; with `none`, all that are read. A run
  /// that the `known` variables do not settle may be any named one.
  Scope scope(std::span<const ExprId> formulas, VariableId axis, const VariableSet& known);
  /// Calls `visit(read, run)` for each read of a state. The run is an expression, or `none`.
  template <class Visit>
  void for_each_read(ExprId id, const Visit& visit) {
    for (const auto& [read, run] : reads({&id, 1}, none)) visit(read, run);
  }

  /// How a number, or a comparison, moves as an axis does.
  Trend trend(ExprId id, VariableId axis);
  /// The number that it always is, unless that is 0.
  std::optional<double> fixed_factor(ExprId id);

 private:
  struct Uses {
    VariableSet free;
    VariableSet restless;
  };

  const Uses& of(ExprId id) { return uses_[id] ? *uses_[id] : study(id); }
  const Uses& study(ExprId id);
  std::vector<std::pair<ExprId, ExprId>> reads(std::span<const ExprId> formulas, VariableId axis);
  Trend scaled(ExprId id, ExprId factor, VariableId axis);

  const Model& model_;
  std::vector<bool> is_axis_;
  std::vector<std::unique_ptr<Uses>> uses_;
};

inline void add_all(VariableSet& set, const VariableSet& more) {
  for (const VariableId variable : more) set.add(variable);
}

inline bool meet(const VariableSet& a, const VariableSet& b) {
  return std::ranges::any_of(a, [&](VariableId variable) { return b.contains(variable); });
}

constexpr bool is_frame(Op op) { return op == Op::at || op == Op::at_interval || op == Op::in_run; }
constexpr bool is_inequality(Op op) { return op >= Op::less && op <= Op::greater_equal; }
constexpr bool is_comparison(Op op) { return op >= Op::less && op <= Op::identical; }

}  // namespace ensue::checking
