#include "base/diagnostic.hpp"

#include <algorithm>

namespace ensue {

void throw_if_errors(const Diagnostics& diagnostics) {
  if (std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity) > 0) {
    throw Error(diagnostics);
  }
}

}  // namespace ensue
