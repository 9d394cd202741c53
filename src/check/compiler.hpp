// Turns expressions into formulas (compiler.cpp), and plans their searches (nesting.cpp,
// sources.cpp, levels.cpp and shortcuts.cpp).
//
// Quantifiers that follow one another are pooled, and nested afresh so that each inner one depends
// on as little as possible. In `exists T, U, V: T < U & U < V & a @ T & b @ U & c @ V`, the search
// for V then depends on U alone and the search for U on T alone, so each takes one pass.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "check/formula.hpp"

namespace ensue::checking {

class Compiler : public Dependence {
 public:
  explicit Compiler(const Model& compiled)
      : Dependence(compiled), is_growing(compiled.states.size()) {}

  /// By state: whether its columns are still being written, so that no index of them would last.
  std::vector<bool> is_growing;

  /// Throws an Error for a variable that nothing gives values to.
  const Formula& formula(ExprId id) { return *compile(id, {}); }
  /// With every conclusion made false. If that holds, no condition ever occurred.
  const Formula& hollowed(ExprId id) { return *compile(id, {.is_hollow = true}); }
  /// The levels that go through all bindings of an aggregate, outermost first.
  const std::vector<const Level*>& levels_of(ExprId aggregate);
  /// What something that stands at the current time ranges over.
  const Scope& scope_of(ExprId id);
  /// Whether the leaf is among the parts of the `anywhere` source with this number.
  bool is_part_of(std::uint32_t source, ExprId leaf) const { return parts_[source].contains(leaf); }

 private:
  struct Mode {
    bool is_negated = false;
    bool is_mirrored = false;
    bool is_hollow = false;

    Sense sense() const { return {is_negated, is_mirrored}; }
    auto operator<=>(const Mode&) const = default;
  };
  /// Variables that are yet to be bound, and the conjuncts that they must satisfy.
  struct Pool {
    std::vector<VariableId> variables;
    Formulas conjuncts;
    VariableSet known;
  };
  /// Which variables of inner quantifiers join a pool.
  enum class Takes : std::uint8_t { nothing, values, all };
  struct Binder {
    ExprId expr;
    Sense sense;
  };

  const Formula* compile(ExprId id, Mode mode);
  const Formula* build(ExprId id, Mode mode);
  const Formula* temporal(ExprId id, Mode mode);
  bool passes_on_hollow(const Expr& node) const;
  Mode mode_of_operand(const Expr& node, std::size_t operand, Mode mode) const;
  void gather(ExprId id, Mode mode, Pool& pool, Takes takes);
  void gather_in_frame(ExprId id, Mode mode, Pool& pool, Takes takes);
  const Formula* add(Formula formula);
  const Formula* connect(Formula::Kind kind, const Formulas& members);

  const Formula* search(const Pool& pool);
  Pool times_in(const Pool& pool) const;
  const Formula* search_connected(const Pool& pool);
  const Formula* split(const Pool& pool);
  const Formula* by_cases(const Formula& conjunct);
  const Formula* resensed(const Formula& formula, bool is_negated_too);
  Level& open_level(Pool& pool, bool may_table);
  void attach_values(Level& level, Pool& pool);

  void sort_conjuncts(Level& level, const Formulas& conjuncts);
  std::vector<Formula> halves_of(const Formula& leaf, VariableId axis);
  bool add_bounds(Level& level, const Formula& conjunct);
  bool is_local(const Level& level, const Formula& conjunct);
  Trend slope(const Formula& formula, VariableId axis);

  const Level* level_for_goal(const Formula& temporal);
  void find_shortcut(Level& level);
  ExprId extreme_in(const Level& level, ExprId id, bool may_be_absolute);
  void find_sums(ExprId id, std::vector<ExprId>& sums);
  bool is_own(const Level& level, ExprId id);
  void find_margins(Level& level);
  bool add_to_margins(const Level& level, ExprId id, double factor, std::vector<Margin>& margins);

  Source choose_source(const Pool& pool);
  Source with_spares(Source source, const Pool& pool);
  Source numbered(Source anywhere);
  void find_sources(const Formula& formula, const VariableSet& unbound, std::vector<ExprId> frames,
                    std::vector<Source>& found);
  void leaf_sources(const Formula& leaf, const VariableSet& unbound, bool takes_any,
                    std::vector<Source>& found);
  bool is_ready(const Source& source, const VariableSet& unbound);
  bool has_one_value(const Source& source);
  bool restricts(const Formula& formula, bool is_mirrored, const VariableSet& unbound,
                 Source& source);

  std::deque<Formula> formulas_;
  std::deque<Level> levels_;
  std::map<std::pair<ExprId, Mode>, const Formula*> compiled_;
  std::map<ExprId, std::vector<const Level*>> aggregates_;
  std::map<ExprId, Scope> scopes_;
  std::map<VariableId, Binder> binders_;
  std::vector<std::set<ExprId>> parts_;
};

/// The operands of an atom that are matched against a trace: its arguments, and its value.
inline std::span<const ExprId> patterns_of(const Expr& atom) {
  return atom.op == Op::has_value ? std::span(atom.operands) : arguments_of(atom);
}

}  // namespace ensue::checking
