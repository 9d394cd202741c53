// A model as its user names it: an .ens file, or an .lt file, which may hold several runs.
#pragma once

#include <optional>

#include "engine/simulate.hpp"
#include "legacy/lt/load.hpp"
#include "trace/recorder.hpp"

namespace ensue {

bool is_leadsto(const std::string& path);
/// A .txt file may be a trace too, but some editors give that ending to a model.
bool is_plainly_trace(const std::string& path);
/// Throws an Error if the ending is that of another kind of file.
void require_model_ending(const std::string& path);

class ModelFile {
 public:
  /// Throws an Error with every diagnostic that was found.
  ModelFile(Sources& sources, const std::string& path, const Overrides& overrides);

  const Diagnostics& warnings() const { return leadsto_ ? leadsto_->warnings : model_->warnings; }
  /// More than one only for an .lt file with a `model(...)` entry.
  std::size_t runs() const { return leadsto_ ? leadsto_->runs.size() : 1; }
  const Model& model(std::size_t run = 0) const {
    return leadsto_ ? leadsto_->runs[run].model : *model_;
  }
  /// Throws an Error if the overrides have left several.
  void require_one_run() const;
  /// Empty without a `model(...)` entry.
  std::string name(std::size_t run) const;
  /// Null for an .ens file.
  const legacy::Leadsto* leadsto() const { return leadsto_ ? &*leadsto_ : nullptr; }

  /// Reads patterns as a user types them. In an .lt file, `price(t)` may stand for `price(t, _)`.
  std::vector<Pattern> patterns(std::size_t run, const std::vector<std::string>& texts) const;
  /// For a table: the atoms of these patterns, or else all.
  Take recorded(std::size_t run, const Plan& plan, const std::vector<std::string>& texts) const;
  /// For a picture: the atoms of these patterns, or else those that the model shows.
  Take shown(std::size_t run, const Plan& plan, const std::vector<std::string>& texts,
             std::size_t most_of_state) const;

  using RunOne = std::function<void(std::size_t run, const Plan&, const RunOptions&)>;
  /// Progress counts over all runs, and an error names the one that it is in.
  void for_each_run(const RunOptions& options, const RunOne& run_one) const;

 private:
  friend Model load_model(Sources& sources, const std::string& path, const Overrides& overrides);

  Take take(std::size_t run, Selection selection) const;

  std::optional<Model> model_;
  std::optional<legacy::Leadsto> leadsto_;
};

/// The model of a file with one run.
Model load_model(Sources& sources, const std::string& path, const Overrides& overrides);

}  // namespace ensue
