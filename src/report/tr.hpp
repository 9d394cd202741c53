// Runs of any model as a trace file of the original LEADSTO.
#pragma once

#include <optional>

#include "base/output.hpp"
#include "legacy/lt/load.hpp"
#include "legacy/tr/trace_file.hpp"

namespace ensue {

class TrRecorder {
 public:
  /// `leadsto` is null for an .ens file.
  TrRecorder(const std::string& path, const legacy::Leadsto* leadsto);

  /// The observer for the next run. With no patterns, it keeps every atom.
  Observer& observe(const Model& model, const std::vector<Pattern>& wanted);
  void write(Output& output) const;

 private:
  const legacy::Leadsto* leadsto_;
  legacy::TraceFile file_;
  std::optional<legacy::Chronicler> chronicler_;
};

}  // namespace ensue
