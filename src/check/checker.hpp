// Takes one property or measure at a time from its expression to its result.
#pragma once

#include <map>

#include "check/judge.hpp"

namespace ensue::checking {

/// What has been worked out while a run went: the measures within a property or a measure.
using Tallies = std::vector<Tally>;

class Checker {
 public:
  /// It asks the evidence for each trace once.
  Checker(const Model& model, Evidence evidence);
  Checker(const Checker&) = delete;

  Compiler compiler;

  /// With `part`, only on those ticks of the model's own run.
  Finding judge(const Property& property, const Tallies& tallies = {},
                std::optional<Period> part = {}, bool tests_vacuity = true);
  Measurement measure(const Measure& measure, const Tallies& tallies = {});
  /// Returns the errors.
  Diagnostics add_to(Tallies& tallies, ExprId whole, Period part);

 private:
  struct Task {
    ExprId expr;
    const Tallies& tallies;
    std::optional<Period> part = {};
    const Property* property = nullptr;
  };

  /// Runs `work` with ticks that are fine enough. Returns the errors.
  Diagnostics attempt(const Task& task, absl::FunctionRef<void(Judge&)> work);
  const Trace& trace(std::uint32_t run);

  Evidence given_;
  Evidence remembering_;
  std::map<std::uint32_t, const Trace*> traces_;
  std::map<std::uint32_t, Diagnostics> failures_;
};

}  // namespace ensue::checking
