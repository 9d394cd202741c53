// An .lt file as a set of entries, sorted by kind. Nothing is evaluated yet, because constants may
// differ from run to run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "legacy/prolog/term.hpp"

namespace ensue::legacy {

struct Specification {
  std::optional<Term> start_time;
  std::optional<Term> end_time;
  std::optional<Term> global_lambda;
  std::optional<Term> model;
  std::vector<Term> constants;
  std::vector<Term> sorts;      ///< `sortdef` and `sort_element`, perhaps as clauses.
  std::vector<Term> intervals;  ///< With `periodic` and the synonyms, perhaps as clauses.
  std::vector<Term> rules;
  std::vector<Term> closed;  ///< `cwa`, with `Name/Arity` spelt out as a pattern.
  std::vector<Term> hints;   ///< `display` and `display_number_range`.
  std::vector<Span> comments;
};

/// Entries that are malformed are left out, and reported in `diagnostics`.
Specification read_specification(const Sources& sources, FileId file, Diagnostics& diagnostics);

/// The pattern that the argument of a `cwa` stands for.
Term closed_pattern(const Term& written);

/// Any spelling of `interval` or `periodic`, with its constants expanded.
struct IntervalEntry {
  explicit IntervalEntry(Term entry);

  Span span;
  Term variables;
  Term from;
  Term to;
  std::optional<Term> period;
  Term formula;
};

/// Any spelling of `leadsto`, with its constants expanded.
struct RuleEntry {
  explicit RuleEntry(Term entry);

  Span span;
  Term variables;
  Term antecedent;
  Term consequent;
  Term delay;  ///< Always `efgh(E, F, G, H)`.
};

}  // namespace ensue::legacy
