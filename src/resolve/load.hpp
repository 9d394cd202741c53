// The front end for Ensue's own language: from the text of `.ens` files to the checked model.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/model.hpp"

namespace ensue {

/// Reads a file and all that it includes. Throws an Error with every diagnostic that was found;
/// if there are only warnings, they are in Model::warnings.
Model load_ens(Sources& sources, const std::string& path, const Overrides& overrides = {});

/// The same for the file of a named run, whose own runs, properties and measures are ignored.
Model load_run(Sources& sources, const std::string& path, const Overrides& overrides);

struct ShapedModel {
  Model model;
  /// By place in Model::parameters: whether its value shapes the model, as in a sort, a delay, a
  /// default or another parameter. If not, the model for another number of the same kind, within
  /// the bounds, differs only in Parameter::value.
  std::vector<bool> shaping;
};

ShapedModel load_shaped(Sources& sources, const std::string& path, const Overrides& overrides);

/// Reads a pattern as a user types it for `--record`: `feeling`, `level(_)`, `input(a)|told(_)`.
/// Throws an Error if it is malformed or names no state of the model.
Pattern parse_pattern(const Model& model, std::string_view text);

}  // namespace ensue
