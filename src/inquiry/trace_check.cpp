#include "inquiry/trace_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/output.hpp"
#include "base/spelling.hpp"
#include "inquiry/inquiry.hpp"
#include "resolve/load.hpp"
#include "stored/provenance.hpp"

namespace ensue {

void refuse_unread_traces(const Model& model, const std::vector<legacy::TraceSource>& traces) {
  const auto is_read = [&](std::uint32_t run) {
    return std::ranges::count(states_read(model, run), true) > 0;
  };
  std::vector<std::string> names;
  for (std::uint32_t run = 0; run < model.runs.size(); ++run) {
    if (is_read(run)) names.push_back(model.terms.text(model.runs[run].name));
  }
  for (const auto& [name, file] : traces) {
    if (name.empty() ? is_read(none) || names.empty() : std::ranges::count(names, name) > 0)
      continue;
    const std::string near = name.empty() ? "" : suggest(name, names);
    throw Error({},
                name.empty()
                    ? fmt::format("the properties read only named runs, and {} has no name", file)
                    : fmt::format("no property reads a run `{}`", name),
                !near.empty()   ? near
                : names.empty() ? fmt::format("leave out `{}=`", name)
                                : fmt::format("write `--trace {}={}`", names[0], file));
  }
}

TraceCheck::TraceCheck(Sources& sources, std::string path, const Model& model, Overrides overrides,
                       std::vector<legacy::TraceSource> traces)
    : sources_(sources),
      path_(std::move(path)),
      given_(model),
      overrides_(std::move(overrides)),
      traces_(std::move(traces)) {
  const std::size_t count = overrides_.parameters.size();
  for (const auto& [name, file] : traces_) {
    if (name.empty() && ending_of(file) == ".json") add_recorded_settings(file);
  }
  if (overrides_.parameters.size() == count) return;
  Overrides with_traces = overrides_;
  for (const auto& [name, file] : traces_) {
    if (!name.empty()) with_traces.traces.push_back(name);
  }
  as_run_ = load_ens(sources_, path_, with_traces);
}

void TraceCheck::add_recorded_settings(const std::string& trace) {
  const std::optional<Provenance> stored = read_provenance(sources_, trace);
  if (!stored) return;
  for (const Overrides::Assignment& setting : stored->overrides.parameters) {
    if (std::ranges::count(given_.parameters, setting.name, &Parameter::name) > 0 &&
        std::ranges::count(overrides_.parameters, setting.name, &Overrides::Assignment::name) ==
            0) {
      overrides_.parameters.push_back(setting);
    }
  }
}

Results TraceCheck::check(const RunOptions& options) const {
  Runs runs(sources_, path_, model(), overrides_, options);
  for (const auto& [name, file] : traces_) runs.replace(name, file);
  if (std::ranges::count(traces_, std::string(), &legacy::TraceSource::name) == 0) {
    return check_model(model(), options, runs.evidence());
  }
  runs.trace(none);  // If it cannot be read, that is the one thing to say.
  return ensue::check(model(), runs.evidence());
}

}  // namespace ensue
