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

Answer answer_from(const Sources& sources, const Model& model, const Finding& finding) {
  const Property& property = *finding.property;
  Answer answer{.kind = Answer::Kind::property,
                .text = verdict_text(model, finding),
                .place = property.span,
                .notes = {quotation(sources, model[property.formula].span)},
                .name = property.name,
                .value = Datum(model.terms, model.terms.name(name_of(finding.verdict))),
                .time = finding.time};
  for (const auto& [variable, value] : finding.bindings) {
    answer.bindings.emplace_back(variable, Datum(model.terms, value));
  }
  for (const Finding::Reason& reason : finding.reasons) {
    answer.notes.push_back(reason_text(sources, reason));
  }
  return answer;
}

Answer answer_from(const Sources& sources, const Model& model, const Measurement& measurement) {
  const Measure& measure = *measurement.measure;
  const Expr& formula = model[measure.value];
  return {.kind = Answer::Kind::formula,
          .text = fmt::format("measure {} {}", measure.name,
                              holding_text(model.terms, formula.type, measurement.value)),
          .place = measure.span,
          .notes = {quotation(sources, formula.span)},
          .name = measure.name,
          .value = Datum(model.terms, measurement.value)};
}

// The values from one time of the run that the reasons speak of, in the model's own run.
void add_extremes(const Model& model, ExprId id, const Finding& finding,
                  std::vector<ExprId>& found) {
  const Expr& node = model[id];
  const auto speaks_of_it = [&](const Finding::Reason& reason) {
    return std::ranges::count(reason.readings, node.span, &Finding::Reading::part) > 0;
  };
  if (!is_measure(node.op) || node.op == Op::average || node.op == Op::duration) {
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
  const ExprId differs = measure.op == Op::first_time
                             ? add(Op::negation, Type::truth, {measure.operands[0]})
                             : add(Op::not_equal, Type::truth, {measure.operands[0], id});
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
  std::erase_if(alone.measures, [&](const Measure& one) { return one.name != question.text; });
  if (!alone.measures.empty()) {
    // What a measure reads is the counterexample to its differing from itself.
    const ExprId value = alone.measures.front().value;
    alone.properties = {{.formula = alone.add({.op = Op::not_equal,
                                               .type = Type::truth,
                                               .operands = {value, value},
                                               .span = alone[value].span})}};
  }
  const Results results = check_model(sources, path, alone, overrides, options);
  const Finding& finding = results.findings.front();
  throw_if_errors(alone.measures.empty() ? finding.errors : results.measurements.front().errors);
  Answer answer = alone.measures.empty()
                      ? answer_from(sources, alone, finding)
                      : answer_from(sources, alone, results.measurements.front());

  std::vector<Finding::Clue> clues = finding.clues;
  std::vector<ExprId> extremes;
  add_extremes(alone, finding.property->formula, finding, extremes);
  alone.measures.clear();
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
