// Gets the checker what a model's properties read: its own run, its named runs, and stored traces.
#pragma once

#include <map>

#include "check/check.hpp"
#include "engine/simulate.hpp"

namespace ensue {

/// A run of `this` starts from the overrides of the model's own run; a run of a file does not.
Overrides overrides_of(const NamedRun& run, const Overrides& own);

/// Adds the files that the model's named runs would read, so that no output can take their place.
/// Their errors are left for whoever makes those runs.
void note_inputs_of_runs(Sources& sources, const std::string& path, const Model& model,
                         const Overrides& own);

/// Makes or reads a trace when it is asked for, with just the states that are read in it.
class Runs {
 public:
  /// `path`, `overrides` and `options` are those of the model's own run. A run of `this` starts
  /// from the same. All that is given by reference must outlive it.
  Runs(Sources& sources, std::string path, const Model& model, Overrides overrides,
       RunOptions options);

  /// Puts a stored trace in the place of a named run, or with no name, of the model's own.
  void replace(const std::string& name, const std::string& path);
  /// Of a place in Model::runs, or `none`.
  const Trace& trace(std::uint32_t run);
  Evidence evidence();

 private:
  Trace read(const std::string& path, std::uint32_t run);
  Trace simulated(std::uint32_t run);
  std::string leadsto_trace(const NamedRun& run, const RunOptions& options);

  Sources& sources_;
  std::string path_;
  const Model& model_;
  Overrides overrides_;
  RunOptions options_;
  std::map<std::uint32_t, std::string> stored_;
  std::map<std::uint32_t, Trace> traces_;
};

/// Runs the model, if anything reads its own run, and checks it. `also` watches that run too.
/// Throws the Error of that run.
Results check_model(const Model& model, const RunOptions& options, const Evidence& named_runs,
                    Observer* also = nullptr);
Results check_model(Sources& sources, const std::string& path, const Model& model,
                    const Overrides& overrides, const RunOptions& options,
                    Observer* also = nullptr);

}  // namespace ensue
