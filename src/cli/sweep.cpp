// `ensue sweep`: many runs of one model, a row for each, and what they add up to.
#include "experiment/sweep/sweep.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <future>

#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "cli/sweep_chart.hpp"
#include "cli/sweep_summary.hpp"
#include "experiment/cores.hpp"
#include "experiment/sweep/cluster.hpp"
#include "experiment/sweep/rows.hpp"
#include "experiment/sweep/sweep_file.hpp"
#include "inquiry/model_file.hpp"

namespace ensue::cli {
namespace {

bool is_plain_file(const std::string& path) {
  std::error_code ignored;
  return path != "-" && !path.starts_with("/dev/") && !std::filesystem::is_other(path, ignored);
}

class SweepCommand : public Command {
 public:
  Manual manual() override {
    std::vector<Option> options{
        model_argument(options_.path),
        {"--vary", "NAME=VALUES", "START:STEP:STOP or A,B,C; repeatable, the last changes fastest",
         [this](const auto& text) { options_.varied.push_back(text); }, Option::Count::any},
        {"--table", "FILE", "A CSV with a parameter set in each row",
         [this](const auto& text) { options_.table = text; }},
        {"--seeds", "N", "Run each parameter set with N seeds, from --seed up",
         [this](const auto& text) {
           options_.seeds = whole_number("--seeds", text, 1, INT64_MAX);
         }},
        {"--record", "PATTERN", "Add columns with the last values of these atoms; repeatable",
         [this](const auto& text) { options_.recorded.push_back(text); }, Option::Count::any},
        {"-o,--output", "FILE", "A .csv, or - for standard output; an .svg picture; or one of each",
         [this](const auto& text) { take_output(text); }, Option::Count::at_least_one},
        {"--resume", "", "Complete the file that an interrupted sweep left",
         [this](const auto&) { resumes_ = true; }}};
    shared_.add_all(options);
    return {"sweep",
            "Run a model over many parameter values and seeds",
            std::move(options),
            {"ensue sweep models/induced_feelings/hebbian.ens --vary beta=0:0.1:1 -o sweep.csv",
             "ensue sweep model.ens --vary rate=0.1,0.5 --vary mode=a,b --seeds 100 -o sweep.csv",
             "ensue sweep model.ens --vary a=0:0.1:1 --vary b=0:0.1:1 -o sweep.csv -o sweep.svg",
             "ensue sweep model.ens --table sets.csv -o sweep.csv --resume",
             "mpirun -n 64 ensue sweep model.ens --seeds 1000000 -o sweep.csv"}};
  }

  Status execute(Session& session) override {
    options_.overrides = shared_.overrides;
    options_.run = shared_.run;
    const std::unique_ptr<experiment::Ranks> ranks = experiment::join_ranks();
    // A launcher starts a rank for each core.
    threads_ = shared_.run.threads > 0 ? shared_.run.threads
               : ranks                 ? 1
                                       : experiment::cores_allowed();
    if (ranks && ranks->own() > 0) return assist(session, *ranks);
    if (!ranks) return lead(session, nullptr, 1);
    experiment::Host host(*ranks);
    return lead(session, &host, ranks->count());
  }

 private:
  // Only the first rank speaks, so that nothing is said twice.
  Status assist(Session& session, experiment::Ranks& ranks) const {
    experiment::Guest guest(ranks);
    std::string complaint;
    try {
      const experiment::Sweep sweep = experiment::prepare_sweep(session.sources, options_);
      guest.introduce(sweep.fingerprint);
      work(sweep.study, sweep.design, threads_, guest);
    } catch (const std::exception& failure) {
      complaint = failure.what();
    }
    guest.leave(complaint);
    return Status::done;
  }

  void take_output(const std::string& path) {
    const bool is_picture = ending_of(path) == ".svg";
    if (!is_picture && is_plain_file(path) && ending_of(path) != ".csv") {
      throw Error({}, fmt::format("cannot tell what to write to {}", path),
                  "give the name the ending .csv or .svg, or use `-o -` for standard output");
    }
    std::string& place = is_picture ? picture_ : table_;
    if (!place.empty()) {
      throw Error({}, fmt::format("a sweep writes one {}, and not both {} and {}",
                                  is_picture ? "picture" : "table", place, path));
    }
    place = path;
  }

  Status lead(Session& session, experiment::Host* host, std::size_t ranks) const {
    require_model_ending(options_.path);
    const bool has_file = !table_.empty() && is_plain_file(table_);
    if (resumes_ && !has_file) throw Error({}, "`--resume` needs a .csv file as an output");
    const experiment::Sweep sweep = experiment::prepare_sweep(session.sources, options_);
    session.report(sweep.warnings);

    OutputFiles files(session.sources);
    std::optional<SweepChart> chart;
    experiment::Tally::Reader draw;
    if (!picture_.empty()) {
      chart.emplace(sweep, files.open(picture_));
      draw = std::bind_front(&SweepChart::add, &*chart);
    }
    experiment::Tally tally(sweep.design, sweep.study.properties.size(), draw);
    std::optional<experiment::SweepFile> file;
    Output* rows = nullptr;
    if (has_file) {
      OutputFiles(session.sources).open(table_);  // It refuses to write over an input.
      rows = &file.emplace(table_, sweep.fingerprint);
      if (resumes_) file->resume(sweep.study, sweep.design, tally);
      file->begin(header_of(sweep.study));
    } else if (!table_.empty()) {
      rows = &session.open(files, table_);
      rows->write(header_of(sweep.study));
    }
    {
      ProgressBar bar(session.err);
      // A bar would be torn by rows that go to the same screen.
      const bool has_bar = table_ != "-" || !session.out.is_terminal;
      experiment::Ledger ledger(sweep.design.runs(), ranks * threads_, rows, tally,
                                [&](double share) {
                                  if (has_bar) bar.show(share);
                                });
      std::future<void> serving;
      if (host != nullptr) {
        serving = std::async(std::launch::async, [&] { host->serve(ledger, sweep.fingerprint); });
      }
      work(sweep.study, sweep.design, threads_, ledger);
      if (serving.valid()) serving.get();
    }
    if (file) file->finish();
    if (chart) chart->finish();
    files.commit();

    const Stream& stream = table_ == "-" ? session.err : session.out;
    // `mpirun` passes for a terminal, even where its own output goes to a log.
    const bool colour = stream.colour && host == nullptr;
    stream.write(shared_.format == Format::json ? summary_json(sweep, tally)
                                                : summary_text(sweep, tally, colour));
    return Status::done;
  }

  experiment::SweepOptions options_;
  SharedOptions shared_;
  std::string table_;
  std::string picture_;
  bool resumes_ = false;
  unsigned threads_ = 1;
};

}  // namespace

std::unique_ptr<Command> make_sweep() { return std::make_unique<SweepCommand>(); }

}  // namespace ensue::cli
