// A check of an .ens file in which stored traces take the place of some runs, or of none.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/check.hpp"
#include "engine/simulate.hpp"
#include "legacy/fm/traces.hpp"

namespace ensue {

/// Throws an Error for a trace that no property reads. Otherwise a misspelt name would have the
/// model checked in the place of the trace.
void refuse_unread_traces(const Model& model, const std::vector<legacy::TraceSource>& traces);

class TraceCheck {
 public:
  /// One trace may lack a name, and stands for the model's own run. If it is a .json trace, the
  /// model gets the `--set` options that made it, where `overrides` does not say otherwise.
  TraceCheck(Sources& sources, std::string path, const Model& model, Overrides overrides,
             std::vector<legacy::TraceSource> traces);

  /// The one to which the results refer.
  const Model& model() const { return as_run_ ? *as_run_ : given_; }
  Results check(const RunOptions& options) const;

 private:
  void add_recorded_settings(const std::string& trace);

  Sources& sources_;
  std::string path_;
  const Model& given_;
  Overrides overrides_;
  std::vector<legacy::TraceSource> traces_;
  std::optional<Model> as_run_;
};

}  // namespace ensue
