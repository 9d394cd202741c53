// Which atoms of a state the kernel holds, and at which positions.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/world/world.hpp"

namespace ensue::native {

/// An atom's rank is its place among all that the state's sorts allow. A dense layout holds them
/// all, by rank. A sparse one holds only those that something can set, such as the weights of a
/// network's edges; the others keep their fallback.
class Layout {
 public:
  /// In place of a position.
  static constexpr std::int64_t unheld = -1;
  static constexpr std::int64_t outside = -2;

  /// Dense. The state's sorts must be finite.
  Layout(const Model& model, StateId state);
  /// Makes it sparse, with these atoms.
  void hold_only(std::vector<std::uint64_t> ranks);

  bool is_sparse() const { return !first_starts_.empty(); }
  const std::vector<std::uint64_t>& ranks() const { return ranks_; }
  std::size_t size() const { return is_sparse() ? ranks_.size() : count_; }
  /// Whether it is small enough for each atom to be a value of its own, outside any loop.
  bool is_unrolled() const { return size() <= most_unrolled; }
  /// Whether the positions are those of this sort's elements.
  bool follows(const Sort& sort) const;

  std::int64_t rank(Values arguments) const;
  std::int64_t position(Values arguments) const;
  Tuple atom(std::size_t position) const;

  static constexpr std::size_t most_unrolled = 32;

 private:
  std::vector<const Sort*> sorts_;
  std::size_t count_;
  std::vector<std::uint64_t> ranks_;
  std::vector<std::uint32_t> first_starts_;  ///< Where the atoms of each first argument begin.
};

}  // namespace ensue::native
