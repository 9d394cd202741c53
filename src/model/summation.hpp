// The order in which reals are added over a sort. It is part of the language, because every engine
// and every vector width must give the same bits: eight lanes by element position, the lanes added
// in order at the end of each block, and the blocks added in order. Up to eight elements, that is
// simply left to right.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

namespace ensue {

template <class Number, class Plus>
class LaneSum {
 public:
  static constexpr std::size_t lanes = 8;
  static constexpr std::size_t block = 4096;

  LaneSum(Number zero, Plus plus) : zero_(zero), total_(zero), plus_(std::move(plus)) {
    lanes_.fill(zero);
  }

  /// Positions must rise.
  void add(std::size_t position, Number term) {
    if (position / block != block_) close_block();
    block_ = position / block;
    lanes_[position % lanes] = plus_(lanes_[position % lanes], term);
  }

  Number total() {
    close_block();
    return total_;
  }

 private:
  void close_block() {
    Number sum = zero_;
    for (const Number& lane : lanes_) sum = plus_(sum, lane);
    total_ = plus_(total_, sum);
    lanes_.fill(zero_);
  }

  Number zero_;
  Number total_;
  Plus plus_;
  std::array<Number, lanes> lanes_;
  std::size_t block_ = 0;
};

}  // namespace ensue
