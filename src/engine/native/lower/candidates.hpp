// The bindings under which a formula may hold at some time in the run.
//
// They are found once, by the event engine's joins, from the part of the formula that never
// changes. That is how `edge(I, J)` becomes compressed rows, and no loop covers all pairs.
#pragma once

#include <optional>
#include <vector>

#include "engine/native/lower/traits.hpp"
#include "engine/world/listing.hpp"

namespace ensue::native {

/// By state; empty for one that the kernel does not hold.
using Layouts = std::vector<std::optional<Layout>>;

/// Whether the positions are those of this sort's elements.
inline bool follows(const Layout& layout, const Sort& sort) {
  return layout.sorts().size() == 1 && have_same_order(*layout.sorts()[0], sort);
}

struct Candidates {
  std::vector<Column> columns;  ///< In the order of the variables.
  std::size_t size = 0;
  /// Where the candidates of each position of the level around them begin, and the last ones end.
  Words row_starts = {0};
  std::vector<VariableId> carried = {};  ///< The variables that are left to the run.
  std::vector<Literal> proved = {};      ///< What holds for all candidates.

  void keep(std::span<const std::uint32_t> order);
};

struct Question {
  std::vector<VariableId> variables;
  Literal formula;
  Span span;
};

class Finder {
 public:
  Finder(World& world, Traits& traits, const Layouts& layouts)
      : world_(world), model_(world.model()), traits_(traits), layouts_(layouts) {}

  /// For each position of `outer`. Throws an Obstacle if there are too many.
  Candidates find(const Question& question, const Level& outer);
  /// All that the sorts allow, as one row. Nothing if they are more than `most`.
  std::optional<Candidates> all(const Question& question, std::size_t most) const;

 private:
  bool is_fixed(ExprId id, const VariableSet& changing);
  VariableSet changing_variables(const Question& question, std::span<const Literal> literals,
                                 const Level& outer);
  const Expr* sparse_atom(std::span<const Literal> literals, const VariableSet& own,
                          const VariableSet& changing) const;
  std::optional<Listing> list(std::span<const Literal> literals, const Expr* atom,
                              const VariableSet& own, const Level& outer);

  World& world_;
  const Model& model_;
  Traits& traits_;
  const Layouts& layouts_;
};

}  // namespace ensue::native
