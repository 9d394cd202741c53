// Measures and verdicts, for people and for scripts. docs/properties.md shows both forms.
#pragma once

#include <string>

#include "check/check.hpp"

namespace ensue {

/// A line for each measure and each property, and under one that does not hold, why. Errors
/// are left to `errors_in`.
std::string results_text(const Sources& sources, const Model& model, const Results& results,
                         bool colour);

/// Gathers the results of one file or several as the members `measures` and `properties`.
class JsonResults {
 public:
  void add(const Sources& sources, const Model& model, const Results& results,
           const std::string& path);
  /// Without braces around them.
  std::string members() const;

 private:
  std::string measures_;
  std::string properties_;
};

/// On one line, with its place. There must be one.
std::string first_error(const Sources& sources, const Diagnostics& diagnostics);
Diagnostics errors_in(const Results& results);

}  // namespace ensue
