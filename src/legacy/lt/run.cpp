#include "legacy/lt/run.hpp"

#include <fmt/core.h>

#include "legacy/prolog/text.hpp"

namespace ensue::legacy {

TraceFile run_all(const Leadsto& file, const RunOptions& options) {
  const Specification& entries = file.specification;
  TraceFile result{.source = file.name, .hints = entries.hints};
  if (entries.model) result.family = (*entries.model)[0];
  RunOptions each = options;
  if (options.progress) {
    each.progress = [&](double share) {
      const auto finished = static_cast<double>(result.traces.size());
      options.progress((finished + share) / static_cast<double>(file.runs.size()));
    };
  }
  for (const Run& run : file.runs) {
    History history(run.model.terms);
    history.name = run.name;
    for (const Term& cwa : entries.closed) history.close(cwa[0]);
    Chronicler chronicler(run.model, history);
    try {
      simulate(Plan(run.model), each, chronicler);
    } catch (const Error& error) {
      if (!run.name) throw;
      Diagnostics placed = error.diagnostics();
      placed.front().message.insert(0, fmt::format("in the run `{}`, ", text_of(*run.name)));
      throw Error(std::move(placed));
    }
    result.traces.push_back(std::move(history));
  }
  return result;
}

}  // namespace ensue::legacy
