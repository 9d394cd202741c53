// `ensue run`: one simulation feeds the picture, the tables and the .tr files at once.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "cli/model_file.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "legacy/lt/display.hpp"
#include "report/csv.hpp"
#include "report/json.hpp"
#include "report/last_values.hpp"
#include "report/picture.hpp"
#include "report/tr.hpp"
#include "trace/audience.hpp"
#include "trace/recorder.hpp"

namespace ensue::cli {
namespace {

struct RunRequest {
  std::string path;
  SharedOptions shared;
  std::vector<std::string> outputs;
  std::vector<std::string> recorded;
  Sampling sampling;

  bool writes_to_standard_output() const { return std::ranges::count(outputs, "-") > 0; }
  /// What the run came to is printed, unless only files were asked for or a table takes its place.
  bool wants_summary() const {
    return outputs.empty() || (shared.format == Format::json && !writes_to_standard_output());
  }
};

void check_request(const RunRequest& request) {
  const std::vector<std::string> endings{".csv", ".json", ".tr"};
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
  throw_if_errors(errors);
}

class Runner {
 public:
  Runner(const RunRequest& request, Session& session)
      : request_(request),
        session_(session),
        file_(session, request.path, request.shared.overrides),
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
    if (summary_) session_.out.write(summary_text());
    files_.commit();
  }

 private:
  Provenance provenance() const {
    const SharedOptions& shared = request_.shared;
    return {request_.path,    hash_of(session_.sources), shared.run.seed,
            shared.overrides, request_.recorded,         request_.sampling};
  }

  void open_outputs() {
    std::vector<Sink*> sinks;
    for (const std::string& path : request_.outputs) {
      Output& output = path == "-" ? session_.out.output : files_.open(path);
      const std::string ending = ending_of(path);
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
    if (!request_.wants_summary()) return;
    if (draws()) {
      summary_.emplace(request_.sampling, std::vector<Sink*>{&picture_});
    } else {
      summary_.emplace(Sampling{.only_last = true}, std::vector<Sink*>{&last_values_});
    }
  }

  std::string summary_text() const {
    if (draws()) return picture_.text();
    if (request_.shared.format == Format::text) return last_values_.text();
    return fmt::format("{{\n{}{}\n}}\n", json_members(provenance()), last_values_.json_members());
  }

  void simulate_all() {
    ProgressBar bar(session_.err);
    RunOptions options = request_.shared.run;
    std::size_t run = 0;
    // A bar would be torn by rows that go to the same screen.
    if (!(session_.out.is_terminal && request_.writes_to_standard_output())) {
      options.progress = [&](double share) {
        bar.show((static_cast<double>(run) + share) / static_cast<double>(file_.runs()));
      };
    }
    for (; run < file_.runs(); ++run) {
      try {
        simulate_one(run, options);
      } catch (const Error& error) {
        Diagnostics named = error.diagnostics();
        if (file_.name(run).empty() || named.front().span.file == no_file) throw;
        named.front().message.insert(0, fmt::format("in the run `{}`, ", file_.name(run)));
        throw Error(std::move(named));
      }
    }
  }

  void simulate_one(std::size_t run, const RunOptions& options) {
    const Model& model = file_.model(run);
    const Plan plan(model);
    const std::vector<Pattern> recorded = file_.patterns(run, request_.recorded);
    std::vector<Pattern> hidden;
    std::vector<NumberPlace> places;
    if (file_.leadsto() != nullptr) {
      const legacy::Display display(file_.leadsto()->specification.hints, model.terms);
      if (recorded.empty()) hidden = display.hidden;
      for (const auto& [atoms, path] : display.graphs) places.push_back({atoms, path});
    }
    const auto take = [&](Selection selection) {
      return Take{std::move(selection), file_.name(run), file_.leadsto() != nullptr, places};
    };
    Audience audience;
    if (tables_) audience.add(tables_->observe(take({plan, recorded})));
    if (summary_) {
      const std::vector<Pattern>& shown = recorded.empty() ? model.shown : recorded;
      const std::size_t most = draws() ? Picture::most_strokes_of_state : SIZE_MAX;
      audience.add(summary_->observe(take({plan, shown, hidden, most})));
    }
    if (tr_) audience.add(tr_->observe(model, recorded));
    simulate(plan, options, audience.front());
  }

  const RunRequest& request_;
  Session& session_;
  const ModelFile file_;
  OutputFiles files_;

  std::vector<std::unique_ptr<Sink>> writers_;
  std::optional<Recorder> tables_;
  std::vector<Output*> tr_outputs_;
  std::optional<TrRecorder> tr_;
  Picture picture_;
  LastValues last_values_;
  std::optional<Recorder> summary_;
};

class RunCommand : public Command {
 public:
  Manual manual() override {
    RunRequest& request = request_;
    std::vector<Option> options{
        model_argument(request.path),
        {"-o,--output", "FILE",
         "Write .csv, .json or .tr, or - for CSV on standard output; repeatable",
         [&](const auto& text) { request.outputs.push_back(text); }, Option::Count::any},
        {"--record", "PATTERN", "Keep only these atoms, as in feeling or 'level(_)'; repeatable",
         [&](const auto& text) { request.recorded.push_back(text); }, Option::Count::any},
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
