// All the bindings of a conjunction at once, a column at a time.
//
// A join finds any bindings, but one by one. Those of a network are nearly always just the atoms
// of one state, as in `knows(I, J) & I != J`, and can simply be read off its layout.
#pragma once

#include <map>
#include <optional>

#include "engine/world/world.hpp"

namespace ensue {

struct Listing {
  std::size_t size = 0;
  /// Where the bindings of each key begin, and the last ones end.
  LongVector<std::uint64_t> row_starts = {0};
  std::map<VariableId, Places> places = {};
  /// The variable that takes the atoms' values, if there is one.
  VariableId carrier = none;
  LongVector<Value> values = {};
  bool is_doubtful = false;  ///< Whether any literal was in doubt, as in a join.

  /// Gives those of the variables that it has the values of one binding.
  void bind(World& world, std::size_t binding) const;
};

/// The values of a variable that is bound already. Each gets a row of bindings.
struct Keys {
  VariableId variable;
  Places places;
};

/// An atom that can hold only where this layout has a place for it.
struct Held {
  const Expr& atom;
  const Layout& layout;
};

/// Whether the arguments are variables of the very sorts that a layout has, so that their places
/// are those of the atom. They may repeat.
bool are_plain(const Model& model, std::span<const ExprId> arguments, const Layout& layout);

/// Nothing if this takes a join. The literals may read only what never changes.
std::optional<Listing> list_bindings(World& world, std::span<const Literal> literals,
                                     const VariableSet& wanted, const Keys* keys = nullptr,
                                     const Held* held = nullptr);

/// Each combination of the elements of finite sorts. The last variable changes fastest.
Listing list_combinations(const Model& model, std::span<const VariableId> variables);

}  // namespace ensue
