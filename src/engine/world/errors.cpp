#include "engine/world/errors.hpp"

#include <fmt/format.h>

namespace ensue {
namespace {

std::string name_of(const Model& model, const Speaker& speaker) {
  const auto is_among = [&](const auto& clauses) {
    return !clauses.empty() && speaker.clause >= &clauses.front() &&
           speaker.clause <= &clauses.back();
  };
  std::string name = speaker.clause->name;
  if (is_among(model.definitions)) {
    name = fmt::format("the definition of `{}`", name);
  } else if (is_among(model.rules) && name.find(' ') == std::string::npos) {
    name = fmt::format("rule `{}`", name);
  }
  std::vector<std::string> bindings;
  for (std::size_t i = 0; i < speaker.variables.size(); ++i) {
    if (!speaker.values[i].is_definite()) continue;
    bindings.push_back(fmt::format("{} = {}", model.variables[speaker.variables[i]].name,
                                   model.terms.text(speaker.values[i])));
  }
  return bindings.empty() ? name : fmt::format("{} with {}", name, fmt::join(bindings, ", "));
}

// Empty unless a table makes the assertion.
std::string row_of(const Model& model, const Assertion& made, Values arguments, Time when) {
  for (const Setting& setting : model.settings) {
    if (&setting != made.speaker.clause) continue;
    if (const auto line = setting.rows.line_that_sets(model.sorts, arguments, made.value, when)) {
      return fmt::format("row {} of {}", *line, setting.rows.path);
    }
  }
  return {};
}

// The name of the sort that an argument or a value of an effect has left.
std::string sort_at(const Model& model, const Clause& clause, Value failure) {
  for (const Effect& effect : clause.effects) {
    const State& state = model.states[effect.state];
    for (std::size_t i = 0; i <= effect.arguments.size(); ++i) {
      const bool is_value = i == effect.arguments.size();
      const SortId sort = is_value ? state.values : state.arguments[i];
      if ((is_value ? effect.value : effect.arguments[i]) == failure.where() &&
          !model.sorts.contains(sort, failure.culprit(), model.terms)) {
        return model.sorts[sort].name;
      }
    }
  }
  return {};
}

}  // namespace

Diagnostic failure_in(World& world, const Clause& clause, Value failure, const std::string& when) {
  const Model& model = world.model();
  const Tuple values = world.values_of(clause.variables);
  Diagnostic error = describe(model, failure);
  if (failure.cause() == Fault::outside_sort) {
    error.message += fmt::format(", `{}`", sort_at(model, clause, failure));
  }
  error.message = fmt::format("at time {}, in {}: {}", when,
                              name_of(model, {&clause, clause.variables, values}), error.message);
  if (error.span.file == no_file) error.span = clause.span;
  return error;
}

Diagnostic conflict_on(const World& world, AtomId atom, const std::vector<Assertion>& assertions,
                       Time when) {
  const Model& model = world.model();
  struct Statement {
    std::string value;
    std::string speaker;
    Span span;

    auto operator<=>(const Statement&) const = default;
  };
  const Values arguments = world.relation(atom.state).rows()[atom.row];
  std::vector<Statement> statements;
  statements.reserve(assertions.size());
  for (const auto& [speaker, value] : assertions) {
    const std::string row = row_of(model, {speaker, value}, arguments, when);
    statements.push_back({model.terms.text(value), row.empty() ? name_of(model, speaker) : row,
                          speaker.clause->span});
  }
  std::ranges::sort(statements);
  const Statement& one = statements.front();
  const Statement& other = *std::ranges::find_if(
      statements, [&](const Statement& statement) { return statement.value != one.value; });
  const std::string name = model.terms.text(model.states[atom.state].name, arguments);
  return {other.span,
          fmt::format("at time {}, conflict: `{}` is both {} and {}: {} makes it {}, and {} makes "
                      "it {}",
                      when.text(), name, other.value, one.value, other.speaker, other.value,
                      one.speaker, one.value),
          {},
          {{one.span, fmt::format("this makes it {}", one.value)}}};
}

}  // namespace ensue
