// An .fm file of the original TTL checker, with its traces, as a model and evidence for `check`.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "check/check.hpp"
#include "legacy/fm/traces.hpp"

namespace ensue::legacy {

class FmCheck {
 public:
  /// Throws an Error if a file cannot be read. A broken property has Property::errors instead.
  FmCheck(Sources& sources, const std::string& path, const std::vector<TraceSource>& traces);
  ~FmCheck();

  /// Its warnings are about skipped entries, and properties that rarely mean what was meant.
  const Model& model() const;
  /// Valid as long as this object is.
  Evidence evidence();
  /// Those of entries that belong to no property.
  const Diagnostics& errors() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ensue::legacy
