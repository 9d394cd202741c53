// `ensue fit`: the parameter values that match observations best.
#include "experiment/fit/fit.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "cli/text_table.hpp"
#include "experiment/cores.hpp"
#include "experiment/lists.hpp"
#include "inquiry/model_file.hpp"
#include "report/command_line.hpp"
#include "report/json.hpp"

namespace ensue::cli {
namespace {

using experiment::Estimate;

std::string bound_name(const Estimate& estimate) {
  return estimate.bound == Estimate::Bound::lower ? "lower" : "upper";
}

std::string remark_on(const Estimate& estimate) {
  if (estimate.bound != Estimate::Bound::neither) {
    return fmt::format("on its {} bound{}", bound_name(estimate),
                       estimate.is_determined ? "" : ", and nearby values fit as well");
  }
  if (!estimate.is_determined) return "not determined: nearby values fit as well";
  return estimate.standard_error ? fmt::format("± {:.2g}", *estimate.standard_error) : "";
}

std::string fit_text(const experiment::Fit& fit, const std::string& options) {
  TextTable table;
  for (const Estimate& estimate : fit.estimates) {
    table.push_back({estimate.name + " = " + number_text(estimate.value), remark_on(estimate)});
  }
  const std::string before =
      std::isfinite(fit.first_error) ? fmt::format(", from {:.6g}", fit.first_error) : "";
  return fmt::format("{}\nroot-mean-square error {:.6g}{} ({} observation{}, {} runs)\n{}\n",
                     aligned(table), fit.error, before, fit.observations,
                     fit.observations == 1 ? "" : "s", fit.runs, printable(options));
}

std::string fit_json(const experiment::Fit& fit, const std::string& options) {
  const auto number = [](double x) { return std::isfinite(x) ? fmt::format("{}", x) : "null"; };
  std::string text = "{\"parameters\": [";
  for (const Estimate& estimate : fit.estimates) {
    text += fmt::format(
        "{}\n{{\"name\": {}, \"value\": {}, \"standard_error\": {}, \"bound\": {}, "
        "\"determined\": {}}}",
        &estimate == fit.estimates.data() ? "" : ",", json_string(estimate.name),
        number_text(estimate.value), number(estimate.standard_error.value_or(NAN)),
        estimate.bound == Estimate::Bound::neither ? "null" : json_string(bound_name(estimate)),
        estimate.is_determined);
  }
  return text + fmt::format(
                    "],\n\"error\": {}, \"first_error\": {}, \"observations\": {}, \"runs\": {},\n"
                    "\"options\": {}}}\n",
                    fit.error, number(fit.first_error), fit.observations, fit.runs,
                    json_string(options));
}

class FitCommand : public Command {
 public:
  Manual manual() override {
    std::vector<Option> options{
        model_argument(options_.path),
        {"--data", "FILE", "A CSV with a column `time`, and one for each observed atom",
         [this](const auto& text) { options_.data = text; }, Option::Count::one},
        {"--free", "NAMES", "The parameters to fit, with commas between; repeatable",
         [this](const auto& text) {
           for (const std::string& name : experiment::split_list(text, ',')) {
             options_.free.push_back(name);
           }
         },
         Option::Count::at_least_one}};
    shared_.add_all(options);
    return {"fit",
            "Find the parameter values that match observations best",
            std::move(options),
            {"ensue fit model.ens --data observed.csv --free beta,gamma",
             "ensue fit model.ens --data observed.csv --free beta --set beta=0.2 --format json"}};
  }

  Status execute(Session& session) override {
    require_model_ending(options_.path);
    options_.overrides = shared_.overrides;
    options_.run = shared_.run;
    if (options_.run.threads == 0) options_.run.threads = experiment::cores_allowed();
    const experiment::Fit fit = [&] {
      ProgressBar bar(session.err);
      options_.run.progress = [&](double share) { bar.show(share); };
      return fit_model(session.sources, options_,
                       [&](const Diagnostics& warnings) { session.report(warnings); });
    }();
    std::string options = shell_options(fit.overrides).substr(1);
    if (shared_.run.seed != 0) options += fmt::format(" --seed {}", shared_.run.seed);
    session.out.write(shared_.format == Format::json ? fit_json(fit, options)
                                                     : fit_text(fit, options));
    return Status::done;
  }

 private:
  experiment::FitOptions options_;
  SharedOptions shared_;
};

}  // namespace

std::unique_ptr<Command> make_fit() { return std::make_unique<FitCommand>(); }

}  // namespace ensue::cli
