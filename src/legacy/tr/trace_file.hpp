// The original LEADSTO's trace files, .tr, with one trace or several.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "legacy/tr/history.hpp"

namespace ensue::legacy {

struct TraceFile {
  std::string source;          ///< The name of the model's file, if it is known.
  std::optional<Term> family;  ///< The term of the `model(...)` entry, if the traces have names.
  std::vector<Term> hints;     ///< As the `display` and `display_number_range` entries of a model.
  std::vector<History> traces;
};

/// Hands the text to `write`, a large piece at a time. Equal traces give equal bytes.
void write_tr(const TraceFile& file, const std::function<void(std::string_view)>& write);

/// Ranges are clipped to their trace's span, and otherwise kept as listed, the unknown ones too.
/// The atoms are made in `terms`. Throws an Error with every diagnostic that was found.
TraceFile read_tr(Sources& sources, const std::string& path, Terms& terms);

}  // namespace ensue::legacy
