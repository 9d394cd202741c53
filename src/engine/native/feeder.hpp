// Puts what the inputs say into a kernel's memory, at the steps at which that changes.
#pragma once

#include <queue>

#include "engine/native/kernel/memory.hpp"
#include "engine/native/lower/blueprint.hpp"

namespace ensue::native {

class Feeder {
 public:
  Feeder(const Blueprint& blueprint, Memory& memory);

  std::int64_t next_change() const { return edges_.empty() ? INT64_MAX : edges_.top().step; }
  /// To a step not past the next change. Returns false if two inputs disagree there.
  bool advance(std::int64_t step);

 private:
  /// In one step, what ends comes before what begins.
  struct Edge {
    std::int64_t step;
    bool begins;
    std::uint32_t feed;

    auto operator<=>(const Edge&) const = default;
  };

  const Blueprint& blueprint_;
  Memory& memory_;
  std::priority_queue<Edge, std::vector<Edge>, std::greater<>> edges_;
  std::vector<std::vector<std::uint32_t>> speakers_;  ///< By socket and position: how many inputs.
};

}  // namespace ensue::native
