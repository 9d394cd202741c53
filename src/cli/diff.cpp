// `ensue diff`: whether two traces agree, and whether a stored run can be repeated.
#include <fmt/core.h>

#include <filesystem>

#include "cli/drawing.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "report/comparison.hpp"
#include "report/json.hpp"
#include "report/tr.hpp"
#include "table/term_text.hpp"

namespace ensue::cli {
namespace {

double tolerance_in(std::string_view option, const std::string& text) {
  Terms terms;
  const Value number = term_from_text(text, terms);
  if (number.is_number() && number.as_real() >= 0) return number.as_real();
  throw Error(
      {}, fmt::format("`{}` takes a number of at least 0, such as 1e-9, not `{}`", option, text));
}

// A stored run and its model are often moved together, or confirmed from another folder.
std::string model_of(const Sources& sources, const std::string& trace, const Provenance& stored) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path(trace).parent_path();
  for (const fs::path& path :
       {fs::path(stored.path), folder / stored.path, folder / fs::path(stored.path).filename()}) {
    std::error_code ignored;
    const bool is_known = std::ranges::count(sources, path.string(), &SourceFile::path) > 0;
    if (is_known || fs::is_regular_file(path, ignored)) return path;
  }
  throw Error({}, fmt::format("{} was made from {}, which is not there", trace, stored.path),
              fmt::format("name the model too: `ensue diff {} MODEL`", trace));
}

class DiffCommand : public Command {
 public:
  Manual manual() override {
    std::vector<Option> options{
        {"A", "", "A .csv, .json or .tr trace, or a model to run",
         [this](const auto& text) { paths_[0] = text; }, Option::Count::one},
        {"B", "", "Another. Without it, A is a .json trace, whose run is repeated",
         [this](const auto& text) { paths_[1] = text; }},
        {"--tolerance", "X", "Numbers agree if they are at most X apart (default 0)",
         [this](const auto& text) { leniency_.absolute = tolerance_in("--tolerance", text); }},
        {"--relative", "X", "Allow X times the larger number on top of that",
         [this](const auto& text) { leniency_.relative = tolerance_in("--relative", text); }},
        {"--common", "", "Compare only the atoms that both have",
         [this](const auto&) { leniency_.only_common = true; }}};
    shared_.add_all(options);
    return {"diff",
            "Say whether two traces agree, or repeat a stored run to confirm it",
            std::move(options),
            {"ensue diff before.csv after.json --tolerance 1e-9", "ensue diff run.json",
             "ensue diff original.tr old.lt --common"}};
  }

  Status execute(Session& session) override {
    const std::optional<Provenance> stored = stored_run(session.sources);
    ComparedSides sides{paths_, stored.has_value()};
    leniency_.compares_parameters = sides.is_rerun;
    const Provenance asked{.seed = shared_.run.seed, .overrides = shared_.overrides};
    const bool has_options =
        asked.seed != 0 || asked.overrides.end || !asked.overrides.parameters.empty();
    if (has_options && (stored || std::ranges::none_of(paths_, is_model_path))) {
      throw Error({}, "`--set`, `--end` and `--seed` have no run to change here",
                  stored ? "a stored run is repeated with the options that it records" : "");
    }
    // A table would make curves of an old model's atoms, whatever the other side makes of them.
    const bool as_tr = !stored && std::ranges::count(paths_, ".lt", ending_of) > 0;
    for (std::size_t side = 0; side < 2; ++side) {
      if (!is_model_path(paths_[side])) continue;
      Provenance run = stored.value_or(asked);
      run.path = paths_[side];
      std::string trace = trace_of(session, run, as_tr);
      sides.has_new_model = stored && run.hash != stored->hash;
      sides.names[side] = "a new run of " + run.path;
      paths_[side] = fmt::format("{} as side {}.{}", run.path, side + 1, as_tr ? "tr" : "json");
      session.sources.add(paths_[side], std::move(trace));
    }
    const explain::Comparison comparison = compare_traces(session.sources, paths_, leniency_);
    session.out.write(shared_.format == Format::json
                          ? comparison_json(comparison, sides)
                          : comparison_text(comparison, sides, session.out.colour));
    return comparison.differences.empty() ? Status::done : Status::failed;
  }

 private:
  // Of a .json trace that stands alone or beside a model. Alone, it gets its model as the other.
  std::optional<Provenance> stored_run(Sources& sources) {
    const std::string& trace = paths_[is_model_path(paths_[0]) ? 1 : 0];
    const bool is_alone = paths_[1].empty();
    if (!is_alone && std::ranges::none_of(paths_, is_model_path)) return std::nullopt;
    std::optional<Provenance> stored;
    if (ending_of(trace) == ".json") stored = read_provenance(sources, trace);
    if (is_alone && !stored) {
      sources.read(paths_[0]);
      throw Error({}, fmt::format("{} does not record a run to repeat", paths_[0]),
                  "give two traces, or one that `ensue run MODEL -o FILE.json` wrote");
    }
    if (is_alone) paths_[1] = model_of(sources, trace, *stored);
    if (is_alone && !is_model_path(paths_[1])) {
      throw Error({}, fmt::format("{} names {} as its model, which is no .ens or .lt file", trace,
                                  paths_[1]));
    }
    return stored;
  }

  // As `ensue run` would write it to a .json or .tr file. `run` gets the hash of the model.
  std::string trace_of(Session& session, Provenance& run, bool as_tr) const {
    const ModelFile file = session.load(run.path, run.overrides);
    run.hash = hash_of(session.sources);
    ProgressBar bar(session.err);
    RunOptions options = shared_.run;
    options.seed = run.seed;
    options.progress = [&](double share) { bar.show(share); };
    StringOutput output;
    if (as_tr) {
      TrRecorder recorder(run.path, file.leadsto());
      file.for_each_run(options, [&](std::size_t, const Plan& plan, const RunOptions& counted) {
        simulate(plan, counted, recorder.observe(plan.model, {}));
      });
      recorder.write(output);
      return std::move(output.text);
    }
    JsonWriter writer(output, run);
    Recorder recorder(run.sampling, {&writer});
    file.for_each_run(
        options, [&](std::size_t number, const Plan& plan, const RunOptions& counted) {
          simulate(plan, counted, recorder.observe(file.recorded(number, plan, run.recorded)));
        });
    recorder.finish();
    return std::move(output.text);
  }

  std::array<std::string, 2> paths_;
  explain::Leniency leniency_;
  SharedOptions shared_;
};

}  // namespace

std::unique_ptr<Command> make_diff() { return std::make_unique<DiffCommand>(); }

}  // namespace ensue::cli
