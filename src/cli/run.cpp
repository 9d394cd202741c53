// `ensue run`: one simulation feeds the picture, the tables and the .tr files at once.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "check/monitor.hpp"
#include "cli/drawing.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "inquiry/inquiry.hpp"
#include "picture/report.hpp"
#include "picture/timeline.hpp"
#include "report/csv.hpp"
#include "report/json.hpp"
#include "report/last_values.hpp"
#include "report/picture.hpp"
#include "report/tr.hpp"
#include "report/verdicts.hpp"
#include "trace/audience.hpp"
#include "trace/recorder.hpp"

namespace ensue::cli {
namespace {

struct RunRequest {
  std::string path;
  SharedOptions shared;
  std::vector<std::string> outputs;
  std::vector<std::string> recorded;
  std::vector<std::string> overlays;
  Sampling sampling;

  bool writes_to_standard_output() const { return std::ranges::count(outputs, "-") > 0; }
  /// What the run came to is printed, unless only files were asked for or a table takes its place.
  bool wants_summary() const {
    return outputs.empty() || (shared.format == Format::json && !writes_to_standard_output());
  }
};

std::optional<picture::Medium> medium_of(const std::string& path) {
  if (ending_of(path) == ".svg") return picture::Medium::paper;
  if (ending_of(path) == ".html") return picture::Medium::page;
  return std::nullopt;
}

void check_request(const RunRequest& request) {
  const std::vector<std::string> endings{".csv", ".json", ".tr", ".svg", ".html"};
  Diagnostics errors;
  for (const std::string& output : request.outputs) {
    if (output == "-" || std::ranges::count(endings, ending_of(output)) > 0) continue;
    errors.push_back({{},
                      fmt::format("cannot tell what to write to {}", output),
                      fmt::format("give the name the ending {}, or use `-o -` for standard output",
                                  alternatives(endings))});
  }
  if (std::ranges::count(request.outputs, "-") > 1) {
    errors.push_back({{}, "standard output is named as an output twice"});
  }
  if (request.sampling.only_last && request.sampling.every > 0) {
    errors.push_back({{}, "`--every` and `--final` exclude each other"});
  }
  const auto is_picture = [](const std::string& path) { return medium_of(path).has_value(); };
  if (!request.overlays.empty() && std::ranges::none_of(request.outputs, is_picture)) {
    errors.push_back(
        {{}, "`--overlay` needs a picture to draw in", "add `-o FILE.svg` or `-o FILE.html`"});
  }
  throw_if_errors(errors);
}

class Runner {
 public:
  Runner(const RunRequest& request, Session& session)
      : request_(request),
        session_(session),
        file_(session.load(request.path, request.shared.overrides)),
        files_(session.sources),
        picture_(session.out.width, session.out.colour) {}

  void run() {
    open_outputs();
    prepare_summary();
    simulate_all();
    for (auto* recorder : {&tables_, &summary_}) {
      if (*recorder) (*recorder)->finish();
    }
    for (Output* output : tr_outputs_) tr_->write(*output);
    write_pictures();
    if (summary_) session_.out.write(summary_text());
    throw_if_errors(errors_in(results_));
    files_.commit();
  }

 private:
  Provenance provenance() const {
    const SharedOptions& shared = request_.shared;
    return {request_.path,    hash_of(session_.sources), shared.run.seed,
            shared.overrides, request_.recorded,         request_.sampling};
  }

  // The run does not need them unless it checks its properties, but they are inputs all the same.
  void refuse_inputs_of_runs() const {
    std::vector<std::string> existing;
    std::ranges::copy_if(request_.outputs, std::back_inserter(existing), [](const auto& path) {
      std::error_code ignored;
      return std::filesystem::is_regular_file(path, ignored);
    });
    if (existing.empty() || file_.model().runs.empty()) return;
    Sources inputs = session_.sources;
    note_inputs_of_runs(inputs, request_.path, file_.model(), request_.shared.overrides);
    OutputFiles trial(inputs);
    for (const std::string& path : existing) trial.open(path);
  }

  void open_outputs() {
    refuse_inputs_of_runs();
    std::vector<Sink*> sinks;
    for (const std::string& path : request_.outputs) {
      Output& output = session_.open(files_, path);
      const std::string ending = ending_of(path);
      if (const auto medium = medium_of(path)) {
        media_.push_back(*medium);
        picture_outputs_.push_back(&output);
        continue;
      }
      if (ending == ".tr") {
        tr_outputs_.push_back(&output);
        continue;
      }
      if (ending == ".json" || (path == "-" && request_.shared.format == Format::json)) {
        writers_.push_back(std::make_unique<JsonWriter>(output, provenance()));
      } else {
        writers_.push_back(std::make_unique<CsvWriter>(output));
      }
      sinks.push_back(writers_.back().get());
    }
    if (!sinks.empty()) tables_.emplace(request_.sampling, std::move(sinks));
    if (tr_outputs_.empty()) return;
    tr_.emplace(request_.path, file_.leadsto());
    if (!request_.sampling.takes_all()) {
      session_.report({{.message = "a .tr file holds every change, despite `--every` or `--final`",
                        .severity = Severity::warning}});
    }
  }

  bool draws() const {
    return request_.shared.format == Format::text && !request_.sampling.only_last;
  }

  void prepare_summary() {
    const Model& model = file_.model();
    const bool has_report = std::ranges::count(media_, picture::Medium::page) > 0;
    const bool has_checks = !model.properties.empty() || !model.measures.empty();
    if (has_checks && (has_report || request_.wants_summary())) monitor_.emplace(model);
    if (!request_.wants_summary()) return;
    if (draws()) {
      summary_.emplace(request_.sampling, std::vector<Sink*>{&picture_});
    } else {
      summary_.emplace(Sampling{.only_last = true}, std::vector<Sink*>{&last_values_});
    }
  }

  std::string summary_text() const {
    if (request_.shared.format == Format::text) {
      return (draws() ? picture_.text() : last_values_.text()) + (monitor_ ? "\n" : "") +
             results_text(session_.sources, file_.model(), results_, session_.out.colour);
    }
    JsonResults results;
    results.add(session_.sources, file_.model(), results_, request_.path);
    return fmt::format("{{\n{}{}{}\n}}\n", json_members(provenance()), last_values_.json_members(),
                       monitor_ ? ",\n" + results.members() : "");
  }

  Subject subject() const { return {request_.path, request_.shared.overrides, options_}; }

  void simulate_all() {
    // A bar would be torn by rows that go to the same screen.
    if (!(session_.out.is_terminal && request_.writes_to_standard_output())) {
      bar_.emplace(session_.err);
      options_.progress = [this](double share) { bar_->show(share); };
    }
    if (!media_.empty()) {
      drawing_.emplace(file_, subject(), request_.overlays, media_, request_.recorded,
                       request_.sampling.every);
    }
    file_.for_each_run(options_, std::bind_front(&Runner::simulate_one, this));
    if (drawing_) drawing_->finish(session_.sources);
    if (monitor_) {
      Runs runs(session_.sources, request_.path, file_.model(), request_.shared.overrides,
                options_);
      results_ = monitor_->results(runs.evidence());
    }
    bar_.reset();
  }

  void simulate_one(std::size_t run, const Plan& plan, const RunOptions& options) {
    const std::vector<std::string>& recorded = request_.recorded;
    Audience audience;
    if (tables_) audience.add(tables_->observe(file_.recorded(run, plan, recorded)));
    if (summary_) {
      const std::size_t most = draws() ? Picture::most_strokes_of_state : SIZE_MAX;
      audience.add(summary_->observe(file_.shown(run, plan, recorded, most)));
    }
    if (tr_) audience.add(tr_->observe(plan.model, file_.patterns(run, recorded)));
    if (drawing_) audience.add(drawing_->observe(run, plan));
    if (monitor_) return monitor_->run(plan, options, audience);
    simulate(plan, options, audience.front());
  }

  void write_pictures() {
    for (std::size_t i = 0; i < media_.size(); ++i) {
      const picture::Figure& figure = drawing_->figure(media_[i]);
      if (media_[i] == picture::Medium::paper) {
        picture_outputs_[i]->write(draw_timeline(figure, media_[i]).svg);
        continue;
      }
      picture_outputs_[i]->write(
          picture::report_page(request_.path, {.sources = session_.sources,
                                               .messages = file_.warnings(),
                                               .model = &file_.model(),
                                               .figure = figure,
                                               .results = results_,
                                               .origin = command_line(subject())}));
    }
  }

  const RunRequest& request_;
  Session& session_;
  const ModelFile file_;
  OutputFiles files_;
  RunOptions options_ = request_.shared.run;
  std::optional<ProgressBar> bar_;

  std::vector<std::unique_ptr<Sink>> writers_;
  std::optional<Recorder> tables_;
  std::vector<Output*> tr_outputs_;
  std::optional<TrRecorder> tr_;
  std::vector<picture::Medium> media_;
  std::vector<Output*> picture_outputs_;  ///< One for each of those.
  std::optional<Drawing> drawing_;
  Picture picture_;
  LastValues last_values_;
  std::optional<Recorder> summary_;
  std::optional<Monitor> monitor_;
  Results results_;
};

class RunCommand : public Command {
 public:
  Manual manual() override {
    RunRequest& request = request_;
    std::vector<Option> options{
        model_argument(request.path),
        {"-o,--output", "FILE",
         "Write .csv, .json, .tr, .svg or .html; - is standard output; repeatable",
         [&](const auto& text) { request.outputs.push_back(text); }, Option::Count::any},
        record_option(request.recorded),
        overlay_option(request.overlays),
        {"--every", "N", "Keep only every Nth step",
         [&](const auto& text) {
           request.sampling.every =
               static_cast<std::int64_t>(whole_number("--every", text, 1, largest_tick));
         }},
        {"--final", "", "Keep only the last step",
         [&](const auto&) { request.sampling.only_last = true; }}};
    request.shared.add_all(options);
    return {"run",
            "Simulate a model, and draw it or write its trace",
            std::move(options),
            {"ensue run models/induced_feelings/hebbian.ens",
             "ensue run model.ens --set beta=0.5 --end 12000 -o trace.csv -o trace.json",
             "ensue run model.ens --record feeling --record 'level(_)' --every 100 -o -",
             "ensue run model.ens --overlay beta=0.5 -o figure.svg -o report.html",
             "ensue run model.ens --end 10000000 --final", "ensue run old.lt -o old.tr"}};
  }

  Status execute(Session& session) override {
    check_request(request_);
    Runner(request_, session).run();
    return Status::done;
  }

 private:
  RunRequest request_;
};

}  // namespace

std::unique_ptr<Command> make_run() { return std::make_unique<RunCommand>(); }

}  // namespace ensue::cli
