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
constexpr std::size_t depth_among_clues = 3;

std::string verdict_text(const Model& model, const Finding& finding) {
  std::string text = fmt::format(
      "property {} {}", finding.property->name,
      finding.verdict == Verdict::undecided ? "is undecided" : name_of(finding.verdict));
  if (finding.is_vacuous) text += ", but only as its condition never occurs";
  if (finding.time) text += ' ' + counterexample_text(model, finding);
  return finding.verdict == Verdict::holds && !finding.is_vacuous
             ? text + ": there is no counterexample"
             : text;
}

// The highest and lowest values that the reasons speak of, in the model's own run.
void add_extremes(const Model& model, ExprId id, const Finding& finding,
                  std::vector<ExprId>& found) {
  const Expr& node = model[id];
  const auto speaks_of_it = [&](const Finding::Reason& reason) {
    return std::ranges::count(reason.readings, node.span, &Finding::Reading::part) > 0;
  };
  if (node.op != Op::highest && node.op != Op::lowest && node.op != Op::final) {
    if (node.op == Op::in_run) return;
    for (const ExprId operand : node.operands) add_extremes(model, operand, finding, found);
  } else if (free_variables(model, id).empty() &&
             std::ranges::any_of(finding.reasons, speaks_of_it)) {
    found.push_back(id);
  }
}

// A measure comes from the time at which "its operand never has that value" first fails.
ExprId never_reaches(Model& model, ExprId id) {
  const Expr measure = model[id];
  const auto add = [&](Op op, Type type, std::vector<ExprId> operands) {
    return model.add(
        {.op = op, .type = type, .operands = std::move(operands), .span = measure.span});
  };
  const ExprId differs = add(Op::not_equal, Type::truth, {measure.operands[0], id});
  return measure.op == Op::final
             ? add(Op::at, Type::truth, {differs, add(Op::last, Type::real, {})})
             : add(Op::always, Type::truth, {differs, model.add_constant(Value::integer(0))});
}

}  // namespace

std::string counterexample_text(const Model& model, const Finding& finding) {
  std::string text = "at time " + finding.time->text();
  for (const Finding::Binding& binding : finding.bindings) {
    text += &binding == finding.bindings.data() ? ", with " : ", ";
    text += fmt::format("{} = {}", binding.variable, model.terms.text(binding.value));
  }
  return text;
}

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

  std::vector<Finding::Clue> clues = finding.clues;
  std::vector<ExprId> extremes;
  add_extremes(alone, property.formula, finding, extremes);
  alone.properties.clear();
  for (const ExprId extreme : extremes) {
    alone.properties.push_back({.formula = never_reaches(alone, extreme)});
  }
  for (const Finding& peak : check_model(sources, path, alone, overrides, options).findings) {
    std::ranges::copy(peak.clues, std::back_inserter(clues));
  }
  if (clues.size() > most_clues) clues.resize(most_clues);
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
