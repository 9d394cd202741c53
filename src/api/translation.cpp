#include "api/translation.hpp"

#include <fmt/format.h>

#include "base/render.hpp"
#include "explain/why.hpp"
#include "report/verdicts.hpp"

namespace ensue::api {
namespace {

std::string as_typed(const Value& value) {
  return std::visit(
      []<class Held>(const Held& held) -> std::string {
        if constexpr (std::is_same_v<Held, std::monostate>) {
          return {};
        } else if constexpr (std::is_same_v<Held, double>) {
          return Terms().text(ensue::Value::real(held));  // In an .lt file, 1.0 is not 1.
        } else {
          return fmt::to_string(held);
        }
      },
      value);
}

}  // namespace

Overrides overrides_for(const Settings& settings) {
  Overrides overrides;
  for (const auto& [name, value] : settings.parameters) {
    overrides.parameters.push_back({name, as_typed(value)});
  }
  if (settings.end) overrides.end = fmt::to_string(*settings.end);
  return overrides;
}

ensue::RunOptions options_for(const RunOptions& options) {
  return {options.seed, static_cast<ensue::Engine>(options.engine), options.threads,
          options.progress};
}

Value value_for(ensue::Value value, const Terms& terms, Type type) {
  if (value.is(Kind::truth)) return value.is_true();
  if (value.is(Kind::integer) && type != Type::real) return value.as_integer();
  if (value.is_number()) return value.as_real();
  if (value.is(Kind::term)) return terms.text(value);
  return {};
}

Report report_for(const Results& results, const ensue::Model& model, const Sources& sources) {
  Report report{.text = results_text(sources, model, results, false),
                .errors = render(sources, errors_in(results))};
  for (const Measurement& measured : results.measurements) {
    report.measures[measured.measure->name] =
        value_for(measured.value, model.terms, model[measured.measure->value].type);
  }
  for (const ensue::Finding& found : results.findings) {
    Finding finding{found.property->name, static_cast<Verdict>(found.verdict),
                    found.is_as_expected(), found.is_vacuous};
    if (found.time) finding.time = found.time->real();
    for (const auto& [variable, value] : found.bindings) {
      finding.bindings[variable] = value_for(value, model.terms);
    }
    for (const auto& reason : found.reasons)
      finding.reasons.push_back(explain::reason_text(sources, reason));
    report.findings.push_back(std::move(finding));
  }
  return report;
}

void SeriesSink::begin(std::span<const Heading> headings, bool /*has_named_runs*/) {
  headings_ = headings;
  for (const Heading& heading : headings) trace_.series.push_back({heading.name});
}

void SeriesSink::begin_run(const RecordedRun& run) {
  run_ = run;
  trace_.start = run.clock.real(run.clock.start);
  trace_.end = run.clock.real(run.clock.end);
}

void SeriesSink::add(const Row& row) {
  const double time = run_.clock.real(row.from);
  const auto note = [&](ColumnId column) {
    trace_.series[column].changes.push_back(
        {time, value_for(row.values[column], run_.model->terms, headings_[column].type)});
  };
  if (std::exchange(is_first_row_, false)) {
    for (ColumnId column = 0; column < row.values.size(); ++column) note(column);
  } else {
    for (const ColumnId column : row.changed) note(column);
  }
}

}  // namespace ensue::api
