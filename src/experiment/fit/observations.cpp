#include "experiment/fit/observations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "experiment/sampler.hpp"
#include "table/table.hpp"

namespace ensue::experiment {
namespace {

struct Observed {
  std::size_t column;
  bool is_truth;
};

// A header may differ from the model in letter case.
std::optional<std::string> atom_headed(const Model& model, const std::string& name,
                                       bool has_curves) {
  for (const std::string& spelling : {name, lower_case(name)}) {
    if (names_atom(model, spelling, has_curves)) return spelling;
  }
  for (StateId state = 0; state < model.states.size(); ++state) {
    const std::string& own = model.name_of(state);
    if (!lower_case(name).starts_with(lower_case(own))) continue;
    std::string spelling = own + name.substr(own.size());
    if (names_atom(model, spelling, has_curves)) return spelling;
  }
  return std::nullopt;
}

std::vector<Observed> match_columns(const Table& table, std::size_t time_column, const Model& model,
                                    bool has_curves, Observations& observations) {
  std::vector<Observed> observed;
  Diagnostics unmatched;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    if (column == time_column) continue;
    const std::string& name = table.names()[column];
    const std::optional<std::string> spelling = atom_headed(model, name, has_curves);
    if (!spelling) {
      unmatched.push_back(unknown_atom(model, name, table.header_span(column)));
      continue;
    }
    const Value atom = atom_named(model, *spelling, has_curves);
    const StateId state = state_of(model, atom);
    if (std::ranges::count(observations.atoms, model.terms.text(atom)) > 0) {
      throw Error(table.header_span(column), fmt::format("`{}` has two columns", name),
                  "put repeated measurements in further rows");
    }
    if (state != none && model.states[state].type == Type::term) {
      throw Error(
          table.header_span(column),
          fmt::format("`{}` has names as its values, and only numbers can be fitted", name));
    }
    observations.atoms.push_back(model.terms.text(atom));
    observed.push_back({column, state != none && model.states[state].type == Type::truth});
  }
  if (observed.empty() && !unmatched.empty()) throw Error(unmatched);
  for (Diagnostic& warning : unmatched) {
    warning.message += ", so this column is left out";
    warning.severity = Severity::warning;
  }
  observations.warnings = std::move(unmatched);
  return observed;
}

// How often something is true may be observed as a share.
Value observed_value(const Table& table, Observed observed) {
  const bool is_word = observed.is_truth && !looks_numeric(table.cell(observed.column));
  if (!is_word) return table.number(observed.column);
  const Value truth = table.truth(observed.column);
  return truth.is_definite() ? Value::integer(truth.is_true() ? 1 : 0) : truth;
}

}  // namespace

Observations read_observations(Sources& sources, const std::string& path, const Model& model,
                               bool has_curves) {
  Table table(sources, path, {}, {2, {"time", "t"}});
  std::optional<std::size_t> time_column = table.find("time");
  if (!time_column) time_column = table.find("t");
  if (!time_column) throw Error(table.header_span(), "this table has no column `time`");
  Observations observations;
  const std::vector<Observed> observed =
      match_columns(table, *time_column, model, has_curves, observations);

  std::vector<Time> times;  // Of each cell.
  while (table.next()) {
    const std::optional<Time> time = table.time(*time_column);
    for (std::size_t atom = 0; atom < observed.size(); ++atom) {
      const Value value = observed_value(table, observed[atom]);
      if (!value.is_definite()) continue;
      if (!time) throw table.error(*time_column, "the time is missing");
      if (*time < model.start) {
        throw table.error(*time_column,
                          fmt::format("this is before the run starts, at {}", model.start.text()));
      }
      times.push_back(*time);
      observations.cells.push_back({atom, value.as_real()});
    }
  }
  if (times.empty()) throw Error(table.header_span(), "this table has no observations");
  std::vector<Time>& distinct = observations.times = times;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  for (std::size_t i = 0; i < times.size(); ++i) {
    const std::size_t row = std::ranges::lower_bound(distinct, times[i]) - distinct.begin();
    observations.cells[i].sample += row * observed.size();
  }
  // So that the order of the rows does not reach the last bits of a sum.
  std::ranges::sort(observations.cells, {}, [](const Observations::Cell& cell) {
    return std::pair(cell.sample, cell.value);
  });
  return observations;
}

}  // namespace ensue::experiment
