// A model as a command names it: an .ens file, or an .lt file, which may hold several runs.
#pragma once

#include <optional>

#include "cli/command.hpp"
#include "legacy/lt/load.hpp"

namespace ensue::cli {

class ModelFile {
 public:
  /// Reports the warnings. Throws an Error with every diagnostic that was found.
  ModelFile(Session& session, const std::string& path, const Overrides& overrides);

  /// More than one only for an .lt file with a `model(...)` entry.
  std::size_t runs() const { return leadsto_ ? leadsto_->runs.size() : 1; }
  const Model& model(std::size_t run = 0) const {
    return leadsto_ ? leadsto_->runs[run].model : *model_;
  }
  /// Empty without a `model(...)` entry.
  std::string name(std::size_t run) const;
  /// Null for an .ens file.
  const legacy::Leadsto* leadsto() const { return leadsto_ ? &*leadsto_ : nullptr; }

  /// Reads patterns as a user types them. In an .lt file, `price(t)` may stand for `price(t, _)`.
  std::vector<Pattern> patterns(std::size_t run, const std::vector<std::string>& texts) const;

 private:
  std::optional<Model> model_;
  std::optional<legacy::Leadsto> leadsto_;
};

}  // namespace ensue::cli
