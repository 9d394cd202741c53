#include "stored/stored.hpp"

#include "legacy/tr/trace_file.hpp"
#include "stored/states.hpp"

namespace ensue {

std::vector<StoredTrace> read_traces(Sources& sources, const std::string& path, const Model& model,
                                     const std::vector<bool>& wanted, Span named_at) {
  const TraceFormat format = trace_format(path, named_at);
  StateChooser states(model, wanted);
  std::vector<StoredTrace> traces;
  if (format == TraceFormat::tr) {
    const Span file{sources.read(path, named_at)};
    for (const legacy::History& history : legacy::read_tr(sources, path, model.terms).traces) {
      std::optional<Value> name;
      if (history.name) name = legacy::value_of(*history.name, model.terms);
      traces.push_back({name, states.trace_of(history, file)});
    }
    return traces;
  }
  const auto read = format == TraceFormat::csv ? read_csv : read_json;
  for (Recording& recording : read(sources, path, named_at, model, states)) {
    const std::optional<Value> name = recording.name;
    traces.push_back({name, states.trace_of(std::move(recording))});
  }
  return traces;
}

}  // namespace ensue
