// Says why an atom holds at a time of a run, or does not, and why a property fails.
#pragma once

#include "check/check.hpp"
#include "engine/simulate.hpp"
#include "explain/answer.hpp"
#include "trace/curves.hpp"

namespace ensue::explain {

struct Question {
  std::string text;
  std::optional<Time> time = {};  ///< Otherwise the last step.
  /// How many levels of atoms are explained. Otherwise, as many as make a page or two.
  std::optional<std::size_t> depth = {};
  /// For an .lt file, whose atoms may be asked about without their number.
  std::optional<std::vector<NumberPlace>> number_places = {};
  /// About how many changes are in memory at once. More may save a run.
  std::size_t most_changes = 1'000'000;
};

/// Throws an Error for a question that makes no sense, and for an error in the run until then.
Answer why_atom(const Sources& sources, const Plan& plan, const RunOptions& options,
                const Question& question);

/// Starts from the counterexample, or from a measure, and goes on with the atoms that it read.
/// `path` and `overrides` are those of the model.
Answer why_property(Sources& sources, const std::string& path, const Model& model,
                    const Overrides& overrides, const RunOptions& options,
                    const Question& question);

/// "at time 3, with A = ann", of a finding that has a time.
std::string counterexample_text(const Model& model, const Finding& finding);
/// One line, which quotes the part of the formula.
std::string reason_text(const Sources& sources, const Finding::Reason& reason);

}  // namespace ensue::explain
