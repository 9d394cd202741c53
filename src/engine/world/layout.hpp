// Positions for the atoms of a state whose sorts are finite, in the order of those sorts.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <vector>

#include "model/model.hpp"

namespace ensue {

using Tuple = absl::InlinedVector<Value, 4>;

/// An atom's rank is its place among all that the sorts allow. A dense layout holds them all, by
/// rank. A sparse one holds only some, such as the edges of a network.
class Layout {
 public:
  /// In place of a position.
  static constexpr std::int64_t unheld = -1;
  static constexpr std::int64_t outside = -2;

  /// Dense.
  Layout(const Model& model, StateId state);
  /// They may come in any order, and more than once.
  void hold_only(std::span<const std::uint64_t> ranks);

  bool is_sparse() const { return !first_starts_.empty(); }
  std::size_t size() const { return is_sparse() ? ranks_.size() : count_; }
  const std::vector<const Sort*>& sorts() const { return sorts_; }
  /// Of a sparse layout.
  const std::vector<std::uint64_t>& ranks() const { return ranks_; }

  std::int64_t rank(Values arguments) const {
    std::size_t rank = 0;
    for (std::size_t i = 0; i < sorts_.size(); ++i) {
      const std::uint32_t place = sorts_[i]->position(arguments[i]);
      if (place == none) return outside;
      rank = (rank * sorts_[i]->size) + place;
    }
    return static_cast<std::int64_t>(rank);
  }
  std::int64_t position(std::int64_t rank) const;
  std::int64_t position(Values arguments) const { return position(rank(arguments)); }
  /// Where the atoms begin whose first argument has this position in its sort, or a later one.
  std::size_t first_with(std::size_t first) const {
    return is_sparse() ? first_starts_[first] : first * stride_;
  }
  /// Calls `visit(argument, its position in its sort)` for the atom at a position, last first.
  template <class Visit>
  void unpack(std::size_t position, const Visit& visit) const {
    std::size_t rank = is_sparse() ? ranks_[position] : position;
    for (std::size_t i = sorts_.size(); i-- > 1; rank /= sorts_[i]->size) {
      visit(i, rank % sorts_[i]->size);
    }
    if (!sorts_.empty()) visit(0, rank);
  }
  Tuple atom(std::size_t position) const {
    Tuple arguments(sorts_.size());
    unpack(position, [&](std::size_t i, std::size_t place) { arguments[i] = (*sorts_[i])[place]; });
    return arguments;
  }

 private:
  std::vector<const Sort*> sorts_;
  std::size_t count_;
  std::size_t stride_;  ///< The ranks that share a first argument.
  std::vector<std::uint64_t> ranks_;
  std::vector<std::uint32_t> first_starts_;
};

}  // namespace ensue
