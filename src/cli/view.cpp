// `ensue view`: the report, served live.
#include <fmt/core.h>

#include "cli/drawing.hpp"
#include "cli/options.hpp"
#include "cli/why.hpp"
#include "inquiry/inquiry.hpp"
#include "picture/report.hpp"
#include "view/server.hpp"

namespace ensue::cli {
namespace {

bool takes_slider(const Parameter& parameter) {
  return parameter.lowest.is_number() && parameter.lowest.as_real() < parameter.highest.as_real();
}

/// The model as a page has set it.
class Scene {
 public:
  /// The report learns of the model as soon as there is one, so its sliders outlast an error.
  Scene(Subject given, const view::Job& job, picture::Report& report)
      : subject(std::move(given)), job_(job), report_(report) {}

  void load() {
    subject.options.progress = job_.progress;
    const std::size_t given = subject.overrides.parameters.size();
    report_.model = &as_written_.emplace(job_.sources, subject.path, subject.overrides).model();
    for (const Parameter& parameter : report_.model->parameters) {
      if (takes_slider(parameter)) add_slider(parameter);
    }
    if (subject.overrides.parameters.size() > given) {
      report_.model = &as_set_.emplace(job_.sources, subject.path, subject.overrides).model();
    }
    report_.messages = file().warnings();
  }

  const ModelFile& file() const { return as_set_ ? *as_set_ : *as_written_; }

  Subject subject;

 private:
  // A slider gives way when the file's own value or bounds were edited.
  void add_slider(const Parameter& parameter) {
    const std::string text = job_.request.field("set " + parameter.name);
    const double value = std::strtod(text.c_str(), nullptr);
    const bool is_moved =
        !text.empty() && parameter.lowest.as_real() <= value &&
        value <= parameter.highest.as_real() &&
        job_.request.field("written " + parameter.name) == number_text(parameter.value);
    report_.sliders.push_back({parameter.name, parameter.value, is_moved});
    if (!is_moved) return;
    subject.overrides.parameters.push_back(
        {parameter.name, number_text(canonical(Value::real(value)))});
  }

  const view::Job& job_;
  picture::Report& report_;
  std::optional<ModelFile> as_written_;
  std::optional<ModelFile> as_set_;
};

class ViewCommand : public Command {
 public:
  Manual manual() override {
    std::vector<Option> options{model_argument(path_),
                                {"--port", "N", "Listen on this port (default: a free one)",
                                 [this](const auto& text) {
                                   port_ = static_cast<int>(whole_number("--port", text, 0, 65535));
                                 }},
                                record_option(recorded_),
                                overlay_option(overlays_)};
    shared_.add_all(options);
    return {"view",
            "Serve a live page with sliders, which reruns the model when it is saved",
            std::move(options),
            {"ensue view models/induced_feelings/hebbian.ens",
             "ensue view model.ens --port 8000 --record feeling --overlay beta=0.5"}};
  }

  Status execute(Session& session) override {
    // Errors within the file are for the page to show, but a wrong name is for the terminal.
    require_model_ending(path_);
    session.sources.read(path_);
    view::Server server(path_, {[this](const view::Job& job) { return run(job); },
                                [this](const view::Job& job) { return why(job); }});
    server.serve(port_, [&](const std::string& address) {
      session.out.write(shared_.format == Format::json
                            ? fmt::format("{{\"address\": \"{}\"}}\n", address)
                            : fmt::format("Open {} in a browser. Ctrl-C stops it.\n", address));
    });
    return Status::done;
  }

 private:
  std::string run(const view::Job& job) const {
    picture::Report report{job.sources};
    Scene scene({path_, shared_.overrides, shared_.run}, job, report);
    try {
      scene.load();
      Drawing drawing(scene.file(), scene.subject, overlays_, {picture::Medium::page}, recorded_);
      const auto& [path, overrides, options, name] = scene.subject;
      scene.file().for_each_run(
          options, [&](std::size_t run, const Plan& plan, const RunOptions& counted) {
            report.results = check_model(job.sources, path, plan.model, overrides, counted,
                                         &drawing.observe(run, plan));
          });
      drawing.finish(job.sources);
      report.figure = drawing.figure(picture::Medium::page);
      report.origin = command_line(scene.subject);
    } catch (const Error& error) {
      report.messages = error.diagnostics();
    } catch (const std::exception& failure) {
      report.messages = {{.message = failure.what()}};
    }
    return picture::report_sections(std::move(report));
  }

  std::string why(const view::Job& job) const {
    picture::Report unused{job.sources};
    Scene scene({path_, shared_.overrides, shared_.run}, job, unused);
    try {
      scene.load();
      const std::string run = job.request.field("run");
      const std::string at = job.request.field("at");
      const Drawing drawing(scene.file(), scene.subject, overlays_, {});
      explain::Question question{job.request.field("what")};
      if (!at.empty()) question.time = time_in("at", at);
      const Subject subject = drawing.subject_named(run);
      const ModelFile file(job.sources, subject.path, subject.overrides);
      return picture::answer_html(
          job.sources,
          ask_why(job.sources, file, run_named(file, run).value_or(0), subject, question));
    } catch (const Error& error) {
      return picture::messages_html(job.sources, error.diagnostics());
    } catch (const std::exception& failure) {
      return picture::messages_html(job.sources, {{.message = failure.what()}});
    }
  }

  std::string path_;
  int port_ = 0;
  std::vector<std::string> recorded_;
  std::vector<std::string> overlays_;
  SharedOptions shared_;
};

}  // namespace

std::unique_ptr<Command> make_view() { return std::make_unique<ViewCommand>(); }

}  // namespace ensue::cli
