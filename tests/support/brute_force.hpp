// The meaning of properties, as plainly as it can be written: every time, every binding.
//
// It is for short traces whose changes and bounds are whole numbers, and whose values are small.
// Time is sampled in quarters. All that lies between two whole times is alike, so the half stands
// for it, and the quarters are there for a window that begins or ends at a half.
#pragma once

#include "check/check.hpp"
#include "model/evaluator.hpp"

namespace ensue::testing {

class BruteForce : private Evaluator {
 public:
  explicit BruteForce(const Trace& trace) : Evaluator(trace.model()), trace_(trace) {}

  Verdict verdict(const Property& property);

 private:
  enum Level : std::uint8_t { no, unknown, absent, fault, pending, yes };

  /// Of the formula at a time, or of its negation.
  Level level(ExprId id, int quarter, bool is_negated);
  Level temporal(const Expr& node, bool is_negated);
  void each_binding(std::span<const VariableId> variables, const std::function<void()>& visit);
  Value aggregate(ExprId id);
  Value read(ExprId id);
  Value consult(ExprId id) override;
  int end() const { return static_cast<int>(4 * trace_.clock.end); }

  const Trace& trace_;
  int now_ = 0;
};

}  // namespace ensue::testing
