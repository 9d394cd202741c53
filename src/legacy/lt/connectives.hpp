// The shape of an .lt formula: `and`, `not`, `forall` and `pxor` over atoms and comparisons.
#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string>
#include <vector>

#include "legacy/prolog/term.hpp"

namespace ensue::legacy {

/// One outcome of a `pxor`. That which takes the remainder has no probability.
struct Outcome {
  const Term* probability;
  const Term* formula;
};

/// The remainder, if there is one, comes last. Throws an Error for a malformed `pxor`.
std::vector<Outcome> outcomes_of(const Term& pxor);

/// Whether the functor is kept for formulas, so that the term is no atom.
bool is_connective(const Term& term);

/// Visits the formula and then its subformulas, down to atoms and comparisons. Throws an Error for
/// a connective that LEADSTO lacks, or one with the wrong number of arguments.
void for_each_subformula(const Term& formula, absl::FunctionRef<void(const Term&)> visit);

/// What a `leadsto` entry is about, such as `rain_to_wet`.
std::string rule_stem(const Term& rule);
/// For each entry a different name, which keys its draws. It depends neither on the order of the
/// entries nor on the values of constants.
std::vector<std::string> rule_names(const std::vector<Term>& rules);
/// Such a name in one of the runs of a `model` entry, which draw independently.
std::string name_in_run(const std::string& name, const std::optional<Term>& run);

}  // namespace ensue::legacy
