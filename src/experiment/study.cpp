#include "experiment/study.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/output.hpp"
#include "base/render.hpp"
#include "experiment/sampler.hpp"
#include "inquiry/inquiry.hpp"
#include "legacy/convert/convert.hpp"
#include "resolve/load.hpp"

namespace ensue::experiment {
namespace {

std::string first_error(const Sources& sources, const Diagnostics& diagnostics) {
  const Diagnostic& error = *std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity);
  const std::string place = place_text(sources, error.span);
  return place.empty() ? error.message : place + ": " + error.message;
}

legacy::Leadsto load_one_run(Sources& sources, const std::string& path,
                             const Overrides& overrides) {
  legacy::Leadsto file = legacy::load_lt(sources, path, overrides);
  if (file.runs.size() > 1) {
    throw Error(file.specification.model->span,
                fmt::format("this makes {} runs, where one is wanted", file.runs.size()),
                "choose one by giving its variables values with `--set`");
  }
  return file;
}

}  // namespace

Value Words::add(std::string word) {
  words_.push_back(std::move(word));
  return Value::term(words_.size() - 1);
}

std::string Words::text(Value value) const {
  if (value.is(Kind::term)) return words_[value.as_term()];
  const std::string text = number_text(value);
  const bool looks_whole = value.is(Kind::real) && text.find_first_of(".e") == std::string::npos;
  return looks_whole ? text + ".0" : text;
}

Overrides Study::overrides_with(Values values) const {
  Overrides all = overrides;
  for (std::size_t i = 0; i < values.size(); ++i) {
    all.parameters.push_back({varied[i], words.text(values[i])});
  }
  return all;
}

void Outcomes::reset(const Study& study, std::size_t runs) {
  values.assign(runs * study.width(), Value());
  verdicts.assign(runs * study.properties.size(), Verdict::error);
  failures.clear();
  words.clear();
}

bool is_leadsto(const std::string& path) { return ending_of(path) == ".lt"; }

Model load_model(Sources& sources, const std::string& path, const Overrides& overrides) {
  if (!is_leadsto(path)) return load_ens(sources, path, overrides);
  return std::move(load_one_run(sources, path, overrides).runs.front().model);
}

Model load_with_values(Sources& sources, const std::string& path, const Overrides& overrides) {
  if (!is_leadsto(path)) return load_ens(sources, path, overrides);
  const legacy::Leadsto file = load_one_run(sources, path, overrides);
  const std::string name = path + " (converted)";
  sources.add(name, legacy::convert_to_ens(sources, file));
  Model model = load_ens(sources, name);
  model.warnings = file.warnings;
  return model;
}

void run_alone(const Study& study, const Batch& batch, std::size_t run, unsigned threads,
               Outcomes& outcomes) {
  Sources sources = study.sources;
  const Overrides overrides = study.overrides_with(
      Values(batch.values).subspan(run * study.varied.size(), study.varied.size()));
  const auto note = [&](const Diagnostics& errors) {
    if (errors.empty() || (!outcomes.failures.empty() && outcomes.failures.back().run == run)) {
      return;
    }
    outcomes.failures.push_back({run, first_error(sources, errors)});
  };
  try {
    const Model model = load_model(sources, study.path, overrides);
    const RunOptions options{batch.seeds[run], study.engine, threads};
    Sampler sampler(model, study.atoms, study.times, is_leadsto(study.path));
    Results results;
    if (study.measures.empty() && study.properties.empty()) {
      simulate(Plan(model), options, sampler);
    } else {
      results = check_model(sources, study.path, model, overrides, options, &sampler);
    }

    Value* next = outcomes.values.data() + (run * study.width());
    const auto keep = [&](Value value) {
      *next++ = value.is(Kind::term) ? outcomes.words.add(model.terms.text(value)) : value;
    };
    for (const Measurement& measurement : results.measurements) {
      keep(measurement.value);
      note(measurement.errors);
    }
    std::ranges::for_each(sampler.samples(), keep);
    for (std::size_t i = 0; i < results.findings.size(); ++i) {
      outcomes.verdicts[(run * study.properties.size()) + i] = results.findings[i].verdict;
      note(results.findings[i].errors);
    }
  } catch (const Error& error) {
    note(error.diagnostics());
  }
}

}  // namespace ensue::experiment
