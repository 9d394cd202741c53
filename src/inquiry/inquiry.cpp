#include "inquiry/inquiry.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/output.hpp"
#include "check/derive.hpp"
#include "check/monitor.hpp"
#include "inquiry/model_file.hpp"
#include "legacy/lt/run.hpp"
#include "resolve/load.hpp"
#include "stored/recording.hpp"
#include "stored/stored.hpp"
#include "trace/audience.hpp"

namespace ensue {

Overrides overrides_of(const NamedRun& run, const Overrides& own) {
  Overrides changes = run.overrides;
  if (!run.path.empty()) return changes;
  changes.parameters.insert(changes.parameters.begin(), own.parameters.begin(),
                            own.parameters.end());
  if (!changes.end) changes.end = own.end;
  return changes;
}

void note_inputs_of_runs(Sources& sources, const std::string& path, const Model& model,
                         const Overrides& own) {
  for (const NamedRun& run : model.runs) {
    try {
      if (is_leadsto(run.path)) {
        legacy::load_lt(sources, run.path, overrides_of(run, own));
      } else if (ending_of(run.path) == ".tr") {
        sources.read(run.path);
      } else if (find_trace_format(run.path)) {
        sources.add(run.path, "");  // They are streamed.
      } else {
        load_run(sources, run.path.empty() ? path : run.path, overrides_of(run, own));
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): see the header.
    }
  }
}

Runs::Runs(Sources& sources, std::string path, const Model& model, Overrides overrides,
           RunOptions options)
    : sources_(sources),
      path_(std::move(path)),
      model_(model),
      overrides_(std::move(overrides)),
      options_(std::move(options)) {}

void Runs::replace(const std::string& name, const std::string& path) {
  const auto run = std::ranges::find(model_.runs, model_.terms.name(name), &NamedRun::name);
  stored_[name.empty() ? none : static_cast<std::uint32_t>(run - model_.runs.begin())] = path;
}

Evidence Runs::evidence() {
  return {.trace = [this](std::uint32_t run) -> const Trace& { return trace(run); },
          .progress = options_.progress};
}

const Trace& Runs::trace(std::uint32_t run) {
  if (const auto known = traces_.find(run); known != traces_.end()) return known->second;
  const auto stored = stored_.find(run);
  return traces_.emplace(run, stored != stored_.end() ? read(stored->second, run) : simulated(run))
      .first->second;
}

Trace Runs::read(const std::string& path, std::uint32_t run) {
  const Span named_at = run == none || stored_.contains(run) ? Span() : model_.runs[run].span;
  std::vector<bool> wanted = states_read(model_, run);
  // A definition that the file lacks is computed, from states that may not have been read yet.
  while (true) {
    std::vector<StoredTrace> all = read_traces(sources_, path, model_, wanted, named_at);
    const auto is_meant = [&](const StoredTrace& one) {
      return all.size() == 1 || (run != none && one.name == model_.runs[run].name);
    };
    const auto meant = std::ranges::find_if(all, is_meant);
    if (meant == all.end()) {
      throw Error(named_at, fmt::format("{} holds {} traces", path, all.size()),
                  "write the one that you mean to a file of its own, by running with `--set`");
    }
    if (want_inputs(meant->trace, wanted)) continue;
    derive_missing(meant->trace);
    return std::move(meant->trace);
  }
}

// The atoms of an .lt file reach the states of an .ens file just as those of its .tr file do.
std::string Runs::leadsto_trace(const NamedRun& run, const RunOptions& options) {
  const legacy::Leadsto file = legacy::load_lt(sources_, run.path, run.overrides);
  std::string text;
  write_tr(run_all(file, options), [&](std::string_view piece) { text += piece; });
  std::string path = fmt::format("{} as {}.tr", run.path, model_.terms.text(run.name));
  sources_.add(path, std::move(text));
  return path;
}

Trace Runs::simulated(std::uint32_t run) {
  const auto keep = [&](const Model& source, const RunOptions& options) {
    Trace trace(model_, states_read(model_, run));
    TraceKeeper keeper(source, trace);
    simulate(Plan(source), options, keeper);
    return trace;
  };
  if (run == none) return keep(model_, options_);
  const NamedRun& named = model_.runs[run];
  RunOptions options = options_;
  options.seed = named.seed.value_or(options.seed);
  if (find_trace_format(named.path)) return read(named.path, run);
  try {
    if (is_leadsto(named.path)) return read(leadsto_trace(named, options), run);
    const Overrides changes = overrides_of(named, overrides_);
    return keep(load_run(sources_, named.path.empty() ? path_ : named.path, changes), options);
  } catch (const Error& error) {
    Diagnostics placed = error.diagnostics();
    placed.front().notes.push_back(
        {named.span, fmt::format("in the run `{}`", model_.terms.text(named.name))});
    throw Error(std::move(placed));
  }
}

Results check_model(const Model& model, const RunOptions& options, const Evidence& named_runs,
                    Observer* also) {
  if (also == nullptr && std::ranges::count(states_read(model, none), true) == 0) {
    return check(model, named_runs);
  }
  Monitor monitor(model);
  Audience audience;
  if (also != nullptr) audience.add(*also);
  monitor.run(Plan(model), options, audience);
  return monitor.results(named_runs);
}

Results check_model(Sources& sources, const std::string& path, const Model& model,
                    const Overrides& overrides, const RunOptions& options, Observer* also) {
  Runs runs(sources, path, model, overrides, options);
  return check_model(model, options, runs.evidence(), also);
}

}  // namespace ensue
