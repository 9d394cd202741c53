#include <fmt/core.h>

#include "api/translation.hpp"
#include "base/render.hpp"
#include "inquiry/model_file.hpp"
#include "inquiry/trace_check.hpp"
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

}  // namespace

std::string_view version() { return ENSUE_VERSION; }

struct Model::Parts {
  Parts(Sources given, std::string where, const Settings& settings)
      : sources(std::move(given)),
        path(std::move(where)),
        overrides(overrides_for(settings)),
        file(with_errors_as_text(sources, [&] {
          ModelFile loaded(sources, path, overrides);
          loaded.require_one_run();
          return loaded;
        })) {}

  Report check(const std::vector<legacy::TraceSource>& traces, const RunOptions& options) const {
    const ensue::Model& model = file.model();
    if (model.properties.empty() && model.measures.empty()) {
      throw Error(fmt::format("{} has no property to check", path));
    }
    // A copy, since a trace may have been written anew by the next check.
    Sources read = sources;
    return with_errors_as_text(read, [&] {
      refuse_unread_traces(model, traces);
      const TraceCheck checked(read, path, model, overrides, traces);
      return report_for(checked.check(options_for(options)), checked.model(), read);
    });
  }

  Sources sources;
  std::string path;
  Overrides overrides;
  ModelFile file;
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

std::string Model::warnings() const { return render(parts_->sources, parts_->file.warnings()); }

std::map<std::string, Value> Model::parameters() const {
  const ensue::Model& model = parts_->file.model();
  std::map<std::string, Value> values;
  for (const Parameter& parameter : model.parameters) {
    values[parameter.name] = value_for(parameter.value, model.terms);
  }
  return values;
}

Trace Model::run(const RunOptions& options, const Recording& recording) {
  return with_errors_as_text(parts_->sources, [&] {
    if (recording.only_last && recording.every > 0) {
      throw Error("`every` and `only_last` exclude each other");
    }
    const Plan plan(parts_->file.model());
    Trace trace;
    SeriesSink sink(trace);
    Recorder recorder({recording.every, recording.only_last}, {&sink});
    Observer& observer = recorder.observe(parts_->file.recorded(0, plan, recording.patterns));
    trace.engine = static_cast<Engine>(simulate(plan, options_for(options), observer));
    recorder.finish();
    return trace;
  });
}

Report Model::check(const RunOptions& options) { return parts_->check({}, options); }

Report Model::check_trace(const std::string& path, const RunOptions& options) {
  return parts_->check({{{}, path}}, options);
}

}  // namespace ensue::api
