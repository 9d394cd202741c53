// Joins the checker's account of a counterexample to the reasons of the atoms that it read.
#include <fmt/core.h>

#include "base/output.hpp"
#include "base/text.hpp"
#include "explain/why.hpp"
#include "explain/wording.hpp"
#include "inquiry/inquiry.hpp"
#include "resolve/load.hpp"

namespace ensue::explain {
namespace {

constexpr std::size_t most_clues = 4;
/// Of each atom, where there are several.
constexpr std::size_t depth_among_clues = 4;

std::string verdict_text(const Model& model, const Finding& finding) {
  std::string text = fmt::format(
      "property {} {}", finding.property->name,
      finding.verdict == Verdict::undecided ? "is undecided" : name_of(finding.verdict));
  if (finding.is_vacuous) text += ", but only as its condition never occurs";
  if (finding.time) text += " at time " + finding.time->text();
  for (const Finding::Binding& binding : finding.bindings) {
    text += &binding == finding.bindings.data() ? ", with " : ", ";
    text += fmt::format("{} = {}", binding.variable, value_text(model.terms, binding.value));
  }
  return finding.verdict == Verdict::holds && !finding.is_vacuous
             ? text + ": there is no counterexample"
             : text;
}

}  // namespace

std::string reason_text(const Sources& sources, const Finding::Reason& reason) {
  std::string text = fmt::format("`{}` {}", quotation(sources, reason.part), reason.account);
  for (const Finding::Reading& reading : reason.readings) {
    text += &reading == reason.readings.data() ? ": " : ", ";
    text += reading.atom.empty() ? quotation(sources, reading.part) : reading.atom;
    text += " " + reading.account;
  }
  return printable(text);
}

Answer why_property(Sources& sources, const std::string& path, const Model& model,
                    const Overrides& overrides, const RunOptions& options,
                    const Question& question) {
  // The others may take many runs.
  Model alone = model;
  std::erase_if(alone.properties, [&](const Property& one) { return one.name != question.text; });
  alone.measures.clear();
  const Finding finding = check_model(sources, path, alone, overrides, options).findings.front();
  throw_if_errors(finding.errors);
  const Property& property = *finding.property;
  Answer answer{.kind = Answer::Kind::property,
                .text = verdict_text(alone, finding),
                .place = property.span,
                .notes = {quotation(sources, alone[property.formula].span)},
                .name = property.name,
                .value = Datum(alone.terms, alone.terms.name(name_of(finding.verdict))),
                .time = finding.time};
  for (const auto& [variable, value] : finding.bindings) {
    answer.bindings.emplace_back(variable, Datum(alone.terms, value));
  }
  for (const Finding::Reason& reason : finding.reasons) {
    answer.notes.push_back(reason_text(sources, reason));
  }

  const auto clues = std::span(finding.clues).first(std::min(finding.clues.size(), most_clues));
  for (const auto& [atom, time, run] : clues) {
    Question next{alone.terms.text(atom), time, question.depth};
    if (!next.depth && clues.size() > 1) next.depth = depth_among_clues;
    if (run == none) {
      answer.because.push_back(why_atom(sources, Plan(model), options, next));
      continue;
    }
    // A stored trace has no rules to ask.
    const NamedRun& named = alone.runs[run];
    if (!named.path.empty() && ending_of(named.path) != ".ens") continue;
    RunOptions own = options;
    own.seed = named.seed.value_or(options.seed);
    const Model other =
        load_run(sources, named.path.empty() ? path : named.path, overrides_of(named, overrides));
    Answer& cause = answer.because.emplace_back(why_atom(sources, Plan(other), own, next));
    cause.text = fmt::format("in the run {}, {}", alone.terms.text(named.name), cause.text);
  }
  return answer;
}

}  // namespace ensue::explain
