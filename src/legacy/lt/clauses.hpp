// Turns rules and intervals into the model's clauses.
//
// The original writes out a rule for each value of many of its variables. Here the engine binds
// them wherever it can, and only those are enumerated that decide a clause's very shape: its delay,
// the sorts of its other variables, the length of a `forall`, or which state an atom belongs to.
#pragma once

#include <optional>
#include <string>

#include "legacy/lt/formulas.hpp"
#include "legacy/lt/specification.hpp"

namespace ensue::legacy {

struct RuleName {
  std::string by_place;
  /// For a rule that draws, as draws are keyed by the name and must not move with the rule.
  std::string by_content;
};

/// These throw an Error for the first fault in the entry.
void add_rule(Vocabulary& words, const RuleEntry& entry, const RuleName& name,
              std::optional<Time> lambda);
void add_interval(Vocabulary& words, const IntervalEntry& entry, const std::string& name);

}  // namespace ensue::legacy
