// Loads the traces on which an .fm file is checked. Whatever their format they become histories of
// whole atoms, which is all that such a file can speak of.
#pragma once

#include <string>
#include <vector>

#include "legacy/fm/file.hpp"
#include "legacy/tr/history.hpp"

namespace ensue::legacy {

/// A file as the command line gives it. Without a name its trace is `trace1`, `trace2`, ...
struct TraceSource {
  std::string name;
  std::string path;
};

struct LoadedTraces {
  /// Adds them to `model.runs` too. Of a table, only the columns that `file` may mean are read.
  LoadedTraces(Sources& sources, const std::vector<TraceSource>& files, const FmFile& file,
               Model& model);

  std::vector<History> histories;  ///< As in Model::runs.
  std::vector<std::string> unread_names;
  /// Unless one is a .tr file, no trace tells 4.0 from 4, and so neither may a property.
  bool is_canonical = true;
};

}  // namespace ensue::legacy
