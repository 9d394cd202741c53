// A rule's e, f, g, h in whole steps: counters that follow each instance's stretches.
#pragma once

#include <vector>

#include "engine/native/lower/states.hpp"

namespace ensue::native {

/// What an effect of one instance comes to, where its condition holds.
struct Outcome {
  NodeId applies;
  NodeId value;
  NodeId fault;
};

class StepTiming {
 public:
  /// The default is that of a definition.
  StepTiming() = default;
  StepTiming(const Timing& timing, const Clock& clock);

  bool is_pure_delay() const { return g_ == 0 && h_ == 0; }
  /// From what `follow` gives to its arrival. That a stretch lasts g is known a step before then.
  std::size_t delay() const { return e_ + (g_ > 0 ? 1 : 0); }
  /// A change in one of the `carried` values begins a new stretch.
  std::vector<Outcome> follow(Algebra& algebra, NodeId holds, std::span<const NodeId> carried,
                              Outcome outcome) const;

 private:
  NodeId is_due(Algebra& algebra, NodeId holds, NodeId is_new) const;

  std::int64_t e_ = 0;
  std::int64_t g_ = 0;
  std::int64_t h_ = 0;
};

}  // namespace ensue::native
