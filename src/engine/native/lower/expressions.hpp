// Turns expressions into nodes. Whatever is the same in every step is evaluated by the world, and
// arrives as a constant or a column; only the rest becomes code.
#pragma once

#include <vector>

#include "engine/native/lower/candidates.hpp"

namespace ensue::native {

/// Up to so many atoms, instances or members are each a value of their own, outside any loop. That
/// is fastest, but nested it multiplies, and compiling would then take longer than any run.
enum class Unrolling : std::uint8_t { sparing = 4, generous = 32 };
/// Thrown when generous unrolling has got out of hand.
struct Bloated {};

class Expressions {
 public:
  Expressions(World& world_before_run, const Clock& clock, const Variation& variation,
              Unrolling unrolling);

  World& world;
  const Model& model;
  const std::size_t most_unrolled;
  Algebra algebra;
  Traits traits;
  Layouts layouts;
  Finder finder;
  /// By state, what its atoms hold in this step: one for each if they are unrolled, and otherwise
  /// one for their loop. An atom without a value is unknown.
  std::vector<std::vector<Lowered>> cells;
  /// By memory: whether it holds the start of its `prev` in the first step.
  std::vector<bool> holds_start;
  Level top;
  NodeId seed;
  NodeId step;  ///< As `time` and draws see it.
  std::map<std::uint32_t, Lowered> varied_parameters;

  /// The result may be anything where `guard` is not set.
  Lowered lower(ExprId id, Level& level, NodeId guard);
  /// Takes in what is proved of the candidates, and binds their carried variables. Gives the flag
  /// of the positions at which those have values.
  NodeId complete(Levels& levels, const Candidates& candidates, const Question& question,
                  NodeId guard);
  /// `value_at` is called for each position in turn. Type::any takes the type from the values.
  Lowered tabulate(const Level& level, const VariableSet& variables, Type type, Span span,
                   absl::FunctionRef<Value()> value_at);
  bool is_unrolled(const Layout& layout) const { return layout.size() <= most_unrolled; }
  ScopeId scope_of(const Layout& layout) {
    return is_unrolled(layout) ? root : algebra.loop(layout.size());
  }
  /// The position in a layout at which some arguments lie, or Layout::unheld or Layout::outside.
  Lowered place(StateId state, std::span<const ExprId> arguments, Level& level, NodeId guard);
  /// What one atom holds in this step.
  Lowered atom(StateId state, Values arguments);

 private:
  Lowered compute(ExprId id, Level& level, NodeId guard);
  Lowered operation(const Expr& node, Level& level, NodeId guard);
  Lowered connective(const Expr& node, Level& level, NodeId guard);
  Lowered conditional(const Expr& node, Level& level, NodeId guard);
  Lowered compound(const Expr& node, Level& level, NodeId guard);
  Lowered membership(const Expr& node, Level& level, NodeId guard);
  Lowered draw(const Expr& node, Level& level, NodeId guard);
  Lowered typed_as(const Expr& node, Lowered value);

  Lowered fixed(ExprId id, const Level& level);
  Lowered read(const Expr& node, Level& level, NodeId guard);
  /// What the atom holds, and apart from that the flags of its arguments.
  std::pair<Lowered, Lowered> look_up(const Expr& node, Level& level, NodeId guard);
  Lowered at(StateId state, NodeId position);
  void hold_facts(StateId state, Span span);
  NodeId carry(Levels& levels, VariableId variable, const Expr& carrier, NodeId guard);

  friend class Aggregate;
  Lowered aggregate(const Expr& node, Level& level, NodeId guard);

  const Clock& clock_;
  std::size_t most_weight_;
  std::size_t guarded_ = 0;  ///< Counts the results that depended on their guard.
};

}  // namespace ensue::native
