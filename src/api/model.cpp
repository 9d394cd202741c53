#include <fmt/core.h>

#include "api/translation.hpp"
#include "base/output.hpp"
#include "base/render.hpp"
#include "inquiry/inquiry.hpp"
#include "legacy/lt/load.hpp"
#include "resolve/load.hpp"
#include "trace/recorder.hpp"

namespace ensue::api {
namespace {

// An error within refers to its sources, so it leaves as text.
template <class Work>
auto with_errors_as_text(const Sources& sources, const Work& work) {
  try {
    return work();
  } catch (const ensue::Error& error) {
    throw Error(render(sources, error.diagnostics()));
  }
}

bool is_leadsto(const std::string& path) { return ending_of(path) == ".lt"; }

ensue::Model load_one_run(Sources& sources, const std::string& path, const Overrides& overrides) {
  if (!is_leadsto(path)) return load_ens(sources, path, overrides);
  legacy::Leadsto file = legacy::load_lt(sources, path, overrides);
  if (file.runs.size() > 1) {
    throw ensue::Error({}, fmt::format("{} holds {} runs", path, file.runs.size()),
                       "choose one by setting the parameters of its `model(...)` entry");
  }
  file.runs[0].model.warnings = std::move(file.warnings);
  return std::move(file.runs[0].model);
}

}  // namespace

std::string_view version() { return ENSUE_VERSION; }

struct Model::Parts {
  Parts(Sources given, std::string where, const Settings& settings)
      : sources(std::move(given)),
        path(std::move(where)),
        overrides(overrides_for(settings)),
        model(
            with_errors_as_text(sources, [&] { return load_one_run(sources, path, overrides); })) {}

  Report check(const std::optional<std::string>& stored, const RunOptions& given) const {
    if (model.properties.empty() && model.measures.empty()) {
      throw Error(fmt::format("{} has no property to check", path));
    }
    // A copy, since a trace may have been written anew by the next check.
    Sources read = sources;
    return with_errors_as_text(read, [&] {
      const ensue::RunOptions options = options_for(given);
      Runs runs(read, path, model, overrides, options);
      if (!stored) return report_for(check_model(model, options, runs.evidence()), model, read);
      runs.replace({}, *stored);
      runs.trace(none);  // If it cannot be read, that is the one thing to say.
      return report_for(ensue::check(model, runs.evidence()), model, read);
    });
  }

  Sources sources;
  std::string path;
  Overrides overrides;
  ensue::Model model;
};

Model::Model(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Model::Model(Model&& other) noexcept = default;
Model& Model::operator=(Model&& other) noexcept = default;
Model::~Model() = default;

Model Model::load(const std::string& path, const Settings& settings) {
  return Model(std::make_unique<Parts>(Sources(), path, settings));
}

Model Model::parse(std::string text, const Settings& settings, const std::string& path) {
  Sources sources;
  sources.add(path, std::move(text));
  return Model(std::make_unique<Parts>(std::move(sources), path, settings));
}

std::string Model::warnings() const { return render(parts_->sources, parts_->model.warnings); }

std::map<std::string, Value> Model::parameters() const {
  const ensue::Model& model = parts_->model;
  std::map<std::string, Value> values;
  for (const Parameter& parameter : model.parameters) {
    values[parameter.name] = value_for(parameter.value, model.terms);
  }
  return values;
}

Trace Model::run(const RunOptions& options, const Recording& recording) {
  return with_errors_as_text(parts_->sources, [&] {
    const Plan plan(parts_->model);
    std::vector<Pattern> patterns;
    patterns.reserve(recording.patterns.size());
    for (const std::string& text : recording.patterns)
      patterns.push_back(parse_pattern(plan.model, text));
    Trace trace;
    SeriesSink sink(trace);
    Recorder recorder({recording.every, recording.only_last}, {&sink});
    Observer& observer =
        recorder.observe({.selection = {plan, patterns}, .makes_curves = is_leadsto(parts_->path)});
    trace.engine = static_cast<Engine>(simulate(plan, options_for(options), observer));
    recorder.finish();
    return trace;
  });
}

Report Model::check(const RunOptions& options) { return parts_->check({}, options); }

Report Model::check_trace(const std::string& path, const RunOptions& options) {
  return parts_->check(path, options);
}

}  // namespace ensue::api
