// Positions for the atoms of a state whose sorts are finite, in the order of those sorts.
#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <vector>

#include "base/huge_pages.hpp"
#include "model/model.hpp"

namespace ensue {

using Tuple = absl::InlinedVector<Value, 4>;
/// Many elements of one finite sort, as their positions in it.
using Places = LongVector<std::uint32_t>;
using Ranks = LongVector<std::uint64_t>;

inline bool have_same_order(const Sort& a, const Sort& b) {
  return &a == &b ||
         (a.shape == b.shape && a.first == b.first && a.size == b.size && a.elements == b.elements);
}

inline void append(Ranks& ranks, Ranks more) {
  if (ranks.empty()) {
    ranks = std::move(more);
  } else {
    ranks.insert(ranks.end(), more.begin(), more.end());
  }
}

/// Many atoms of one state, by column.
struct AtomList {
  StateId state;
  std::vector<Places> arguments;
  LongVector<Value> values;  ///< A single one stands for all.

  std::size_t size() const { return arguments[0].size(); }
  Value value(std::size_t atom) const { return values[values.size() == 1 ? 0 : atom]; }
};

/// An atom's rank is its place among all that the sorts allow. A dense layout holds them all, by
/// rank. A sparse one holds only some, such as the edges of a network. One argument leads: atoms
/// that share it lie together.
class Layout {
 public:
  /// In place of a position.
  static constexpr std::int64_t unheld = -1;
  static constexpr std::int64_t outside = -2;

  /// Dense.
  Layout(const Model& model, StateId state, std::size_t leading = 0);
  /// They may come in any order, and more than once.
  void hold_only(Ranks ranks);

  bool is_sparse() const { return !first_starts_.empty(); }
  std::size_t size() const { return is_sparse() ? ranks_.size() : count_; }
  const std::vector<const Sort*>& sorts() const { return sorts_; }
  /// The arguments count towards the rank in this order.
  std::size_t argument(std::size_t turn) const {
    return turn == 0 ? leading_ : turn <= leading_ ? turn - 1 : turn;
  }
  /// Of a sparse layout.
  const Ranks& ranks() const { return ranks_; }

  std::int64_t rank(Values arguments) const {
    std::size_t rank = 0;
    for (std::size_t turn = 0; turn < sorts_.size(); ++turn) {
      const std::size_t i = argument(turn);
      const std::uint32_t place = sorts_[i]->position(arguments[i]);
      if (place == none) return outside;
      rank = (rank * sorts_[i]->size) + place;
    }
    return static_cast<std::int64_t>(rank);
  }
  std::int64_t position(std::int64_t rank) const;
  std::int64_t position(Values arguments) const { return position(rank(arguments)); }

  // The same for many atoms at once, whose arguments lie in the sorts.
  Ranks ranks_of(
      absl::FunctionRef<std::span<const std::uint32_t>(std::size_t argument)> places) const;
  Ranks ranks_of(const AtomList& atoms) const;
  Ranks positions(Ranks ranks) const;
  static bool is_position(std::uint64_t found) { return static_cast<std::int64_t>(found) >= 0; }
  /// Of one argument, by position.
  Places places(std::size_t of_argument) const;

  /// Where the atoms begin whose leading argument has this position in its sort, or a later one.
  std::size_t first_with(std::size_t first) const {
    return is_sparse() ? first_starts_[first] : first * stride_;
  }
  /// Into a tuple of the right size.
  void read_atom(std::size_t position, Value* arguments) const {
    std::size_t rank = is_sparse() ? ranks_[position] : position;
    for (std::size_t turn = sorts_.size(); turn-- > 1;) {
      const Sort& sort = *sorts_[argument(turn)];
      arguments[argument(turn)] = sort[rank % sort.size];
      rank /= sort.size;
    }
    if (!sorts_.empty()) arguments[leading_] = (*sorts_[leading_])[rank];
  }
  Tuple atom(std::size_t position) const {
    Tuple arguments(sorts_.size());
    read_atom(position, arguments.data());
    return arguments;
  }

 private:
  std::vector<const Sort*> sorts_;
  std::size_t leading_;
  std::size_t count_;
  std::size_t stride_;  ///< The ranks that share a leading argument.
  Ranks ranks_;
  std::vector<std::uint32_t> first_starts_;
};

/// In `sum(weight(J, I) for J ...)`, the atoms of one sum share I. They are best kept together.
std::size_t leading_argument(const Model& model, StateId state);

}  // namespace ensue
