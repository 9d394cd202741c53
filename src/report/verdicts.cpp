#include "report/verdicts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/render.hpp"
#include "base/text.hpp"
#include "explain/why.hpp"
#include "report/json.hpp"

namespace ensue {
namespace {

std::string finding_text(const Sources& sources, const Model& model, const Finding& finding,
                         bool colour) {
  constexpr std::size_t verdict_width = 11;
  const Property& property = *finding.property;
  const std::string_view verdict = name_of(finding.verdict);
  const Ink bad = finding.verdict == Verdict::undecided ? Ink::warning : Ink::error;
  std::string text = inked(verdict, finding.is_as_expected() ? Ink::good : bad, colour) +
                     std::string(verdict_width - verdict.size(), ' ') + printable(property.name);
  if (!property.description.empty())
    text += fmt::format(" \"{}\"", printable(property.description));
  if (property.is_refuted) {
    text += finding.is_as_expected() ? " (refuted, as expected)" : " (but it is marked as refuted)";
  }
  if (finding.is_vacuous) text += " (vacuously: its condition never occurs)";
  text += '\n';
  if (!finding.time) return text;
  const std::string indent(verdict_width + 2, ' ');
  text += indent + printable(explain::counterexample_text(model, finding)) + '\n';
  for (const Finding::Reason& reason : finding.reasons) {
    text += indent + explain::reason_text(sources, reason) + '\n';
  }
  return text;
}

void open_item(std::string& list, const std::string& name, const std::string& path) {
  list += fmt::format("{}\n    {{\"name\": {}, \"file\": {}", list.empty() ? "" : ",",
                      json_string(name), json_string(path));
}

void append_errors(std::string& out, const Sources& sources, const Diagnostics& errors) {
  if (errors.empty()) return;
  out += ", \"error\": " + json_string(first_error(sources, errors));
}

}  // namespace

std::string results_text(const Sources& sources, const Model& model, const Results& results,
                         bool colour) {
  std::string text;
  for (const Measurement& measurement : results.measurements) {
    const Measure& measure = *measurement.measure;
    std::string line = measure.name;
    if (measurement.value.is_definite()) {
      line += " = " + model.terms.text(measurement.value);
    } else {
      line += measurement.errors.empty() ? " has no value" : " cannot be computed";
    }
    if (!measure.description.empty()) line += fmt::format(" \"{}\"", measure.description);
    text += "measure    " + printable(line) + '\n';
  }
  for (const Finding& finding : results.findings) {
    text += finding_text(sources, model, finding, colour);
  }
  return text;
}

void JsonResults::add(const Sources& sources, const Model& model, const Results& results,
                      const std::string& path) {
  for (const Measurement& measurement : results.measurements) {
    open_item(measures_, measurement.measure->name, path);
    measures_ += ", \"value\": ";
    append_json(measures_, measurement.value, model.terms);
    append_errors(measures_, sources, measurement.errors);
    measures_ += '}';
  }
  std::string& out = properties_;
  for (const Finding& finding : results.findings) {
    open_item(out, finding.property->name, path);
    out += fmt::format(R"(, "verdict": "{}", "vacuous": {}, "refuted": {})",
                       name_of(finding.verdict), finding.is_vacuous, finding.property->is_refuted);
    if (finding.time) {
      out += fmt::format(R"(, "time": {}, "bindings": {{)", finding.time->text());
      for (const Finding::Binding& binding : finding.bindings) {
        out += (out.ends_with('{') ? "" : ", ") + json_string(binding.variable) + ": ";
        append_json(out, binding.value, model.terms);
      }
      out += "}, \"reasons\": [";
      for (const Finding::Reason& reason : finding.reasons) {
        out +=
            (out.ends_with('[') ? "" : ", ") + json_string(explain::reason_text(sources, reason));
      }
      out += ']';
    }
    append_errors(out, sources, finding.errors);
    out += '}';
  }
}

std::string JsonResults::members() const {
  const auto list = [](const std::string& items) { return items.empty() ? items : items + "\n  "; };
  return fmt::format("  \"measures\": [{}],\n  \"properties\": [{}]", list(measures_),
                     list(properties_));
}

std::string first_error(const Sources& sources, const Diagnostics& diagnostics) {
  const Diagnostic& error = *std::ranges::find(diagnostics, Severity::error, &Diagnostic::severity);
  const std::string place = place_text(sources, error.span);
  return place.empty() ? error.message : place + ": " + error.message;
}

Diagnostics errors_in(const Results& results) {
  Diagnostics all;
  const auto add = [&](const auto& result) {
    all.insert(all.end(), result.errors.begin(), result.errors.end());
  };
  std::ranges::for_each(results.measurements, add);
  std::ranges::for_each(results.findings, add);
  return all;
}

}  // namespace ensue
