// `ensue equilibria`: the fixed points of a model, side by side.
#include "experiment/equilibria/equilibria.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "cli/text_table.hpp"
#include "cli/why.hpp"
#include "experiment/study.hpp"
#include "inquiry/model_file.hpp"
#include "report/json.hpp"

namespace ensue::cli {
namespace {

using experiment::Equilibria;
using experiment::Equilibrium;
using experiment::Reading;

std::string reading_text(const Reading& reading, const Terms& terms) {
  const Value value = reading.value;
  const std::string text = value.is(Kind::real)  ? fmt::format("{:.10g}", value.as_real())
                           : value.is_definite() ? terms.text(value)
                                                 : "no value";
  return reading.varies ? text + " *" : text;
}

std::string growth_text(double growth) {
  const double gap = std::abs(growth - 1);
  if (gap == 0 || gap > 1e-6) return fmt::format("{:.8g}", growth);
  return fmt::format("1 {} {:.2g}", growth < 1 ? '-' : '+', gap);
}

std::string count_text(const Equilibria& result) {
  const std::size_t points = std::ranges::count(result.found, 0, &Equilibrium::dimension);
  const std::size_t continua = result.found.size() - points;
  std::string text;
  if (points > 0) text = fmt::format("{} equilibri{}", points, points == 1 ? "um" : "a");
  if (points > 0 && continua > 0) text += " and ";
  if (continua == 1) text += "a continuum of equilibria";
  if (continua > 1) text += fmt::format("{} continua of equilibria", continua);
  return fmt::format("Found {} from {} start{}", text.empty() ? "no equilibrium" : text,
                     result.starts, result.starts == 1 ? "" : "s");
}

std::string side_by_side(std::span<const Equilibrium> found, std::size_t first,
                         const Terms& terms) {
  TextTable table{{""}, {"stability"}, {"growth per step"}};
  for (const Reading& reading : found.front().readings) table.push_back({reading.atom});
  for (const Equilibrium& equilibrium : found) {
    auto row = table.begin();
    const auto& [stability, growth, remark] = equilibrium.judgement;
    row++->push_back(
        fmt::format("#{}{}", ++first, equilibrium.dimension > 0 ? " (continuum)" : ""));
    row++->emplace_back(name_of(stability));
    row++->push_back(growth ? growth_text(*growth) : "");
    for (const Reading& reading : equilibrium.readings) {
      row++->push_back(reading_text(reading, terms));
    }
  }
  return '\n' + aligned(table);
}

std::string equilibria_text(const Equilibria& result, Time time, const Terms& terms,
                            std::size_t width) {
  std::string text = count_text(result);
  if (result.inputs.empty()) {
    text += ".\n";
  } else {
    TextTable inputs;
    for (const Reading& input : result.inputs) {
      inputs.push_back({"  " + input.atom, reading_text(input, terms)});
    }
    text += fmt::format(", with the inputs held as at time {}:\n{}", time.text(), aligned(inputs));
  }
  const std::size_t across = std::max<std::size_t>(width / 20, 4) - 2;
  for (std::size_t first = 0; first < result.found.size(); first += across) {
    const std::size_t count = std::min(across, result.found.size() - first);
    text += side_by_side(std::span(result.found).subspan(first, count), first, terms);
  }
  std::string notes;
  for (std::size_t i = 0; i < result.found.size(); ++i) {
    const Equilibrium& equilibrium = result.found[i];
    if (equilibrium.dimension > 0) {
      notes += fmt::format(
          "#{} is one point of a continuum of dimension {}, along which the values with a * "
          "change. Its growth is that across the continuum.\n",
          i + 1, equilibrium.dimension);
    }
    if (!equilibrium.judgement.remark.empty()) {
      notes += fmt::format("#{}: {}.\n", i + 1, printable(equilibrium.judgement.remark));
    }
  }
  return notes.empty() ? text : text + '\n' + notes;
}

std::string readings_json(const std::vector<Reading>& readings, const Terms& terms) {
  std::string text;
  for (const Reading& reading : readings) {
    text += (text.empty() ? "" : ", ") + json_string(reading.atom) + ": ";
    append_json(text, reading.value, terms);
  }
  return '{' + text + '}';
}

std::string equilibria_json(const Equilibria& result, Time time, const Terms& terms) {
  std::string text =
      fmt::format("{{\"time\": {}, \"starts\": {}, \"inputs\": {},\n\"equilibria\": [", time.real(),
                  result.starts, readings_json(result.inputs, terms));
  for (const Equilibrium& equilibrium : result.found) {
    const auto& [stability, growth, remark] = equilibrium.judgement;
    std::string varying;
    for (const Reading& reading : equilibrium.readings) {
      if (reading.varies) varying += (varying.empty() ? "" : ", ") + json_string(reading.atom);
    }
    text += fmt::format(
        "{}\n{{\"stability\": \"{}\", \"growth\": {}, \"remark\": {}, \"dimension\": {}, "
        "\"varying\": [{}], \"values\": {}}}",
        &equilibrium == result.found.data() ? "" : ",", name_of(stability),
        growth ? fmt::format("{}", *growth) : "null", remark.empty() ? "null" : json_string(remark),
        equilibrium.dimension, varying, readings_json(equilibrium.readings, terms));
  }
  return text + "]}\n";
}

class EquilibriaCommand : public Command {
 public:
  Manual manual() override {
    std::vector<Option> options{
        model_argument(path_),
        {"--at", "T", "Hold the inputs as they are at this time (default: the start)",
         [this](const auto& text) { time_ = time_in("--at", text); }},
        {"--starts", "N", "Search from N starts (default: as many as suit the model)",
         [this](const auto& text) { starts_ = whole_number("--starts", text, 1, 1'000'000); }}};
    shared_.add_all(options);
    return {"equilibria",
            "Find where a model can rest, and whether it stays there",
            std::move(options),
            {"ensue equilibria models/induced_feelings/hebbian.ens",
             "ensue equilibria model.ens --at 150 --set beta=0.5 --format json"}};
  }

  Status execute(Session& session) override {
    require_model_ending(path_);
    const Model model = experiment::load_with_values(session.sources, path_, shared_.overrides);
    session.report(model.warnings);
    const Time time = time_.value_or(model.start);
    const Equilibria result = [&] {
      ProgressBar bar(session.err);
      return experiment::find_equilibria(
          Plan(model), {time, shared_.run.seed, starts_, [&](double share) { bar.show(share); }});
    }();
    session.out.write(shared_.format == Format::json
                          ? equilibria_json(result, time, model.terms)
                          : equilibria_text(result, time, model.terms, session.out.width));
    return Status::done;
  }

 private:
  std::string path_;
  SharedOptions shared_;
  std::optional<Time> time_;
  std::size_t starts_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_equilibria() { return std::make_unique<EquilibriaCommand>(); }

}  // namespace ensue::cli
