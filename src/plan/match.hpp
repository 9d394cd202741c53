// Patterns compiled against the variables that are bound where they are used.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plan/uses.hpp"

namespace ensue {

/// Extends a hash by a value. It serves tables only, and is cheaper than a hash that keys draws.
inline Hash mix(Hash hash, Value value) {
  __extension__ using Wide = unsigned __int128;
  const Hash word = static_cast<Hash>(value.as_integer()) + (static_cast<Hash>(value.kind()) << 48);
  const Wide product = Wide{hash ^ word ^ 0x632BE59BD9B4E019U} * 0x9E3779B97F4A7C15U;
  return static_cast<Hash>(product) ^ static_cast<Hash>(product >> 64);
}

/// What to do with one argument of an atom, or with its value.
struct Match {
  enum class Action : std::uint8_t {
    bind,      ///< Give it to the variable `ref`, if it is in that variable's sort.
    compare,   ///< It must be what the expression `ref` gives.
    compound,  ///< It must have the functor `ref`, and parts that match.
    skip,      ///< The expression `ref` cannot be computed yet.
  };

  Action action;
  std::uint32_t ref;
  std::vector<Match> parts = {};
};

/// The outline of the atoms that a pattern can match, with the places that are known beforehand.
/// Hashing those places finds the atoms for a pattern, or the patterns for an atom, at once.
/// It lists the arguments and then the value, each compound before its parts. Functors are hashed
/// too, so that patterns which differ only in those share one outline, and one index.
struct Projection {
  struct Place {
    enum class Use : std::uint8_t { ignore, key, enter };

    Use use;
    std::uint32_t arity = 0;

    auto operator<=>(const Place&) const = default;
  };

  std::vector<Place> places;

  /// The hash of the key places and functors of an atom, or nothing if it has another outline.
  std::optional<Hash> hash(const Terms& terms, Values arguments, Value value) const;
  auto operator<=>(const Projection&) const = default;
};

struct Matcher {
  std::vector<Match> matches;
  Projection projection;
  std::vector<ExprId> key;  ///< What stands at the key places, in order.
  VariableSet binds;
  std::vector<ExprId> skipped;
  Hash functors = 0;

  /// What the projection gives for the atoms that match, from the mixed values of the key.
  Hash hash(Hash of_key) const { return of_key ^ functors; }
};

/// Whether the expressions in a pattern may read states and the clock while it is matched.
enum class Reach : std::uint8_t { pure, whole_run };

Matcher compile_patterns(const Model& model, std::span<const ExprId> patterns,
                         const VariableSet& bound, Reach reach);

}  // namespace ensue
