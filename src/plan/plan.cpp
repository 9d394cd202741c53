#include "plan/plan.hpp"

#include <fmt/core.h>

#include "plan/joins.hpp"

namespace ensue {
namespace {

using VertexKind = Graph::Vertex::Kind;

std::vector<bool> find_constant(const Model& model, const Graph& graph) {
  const auto changes_by_itself = [&](Graph::Vertex vertex) {
    switch (vertex.kind) {
      case VertexKind::state: return model.states[vertex.index].role == State::Role::memory;
      case VertexKind::rule: return true;
      case VertexKind::definition:
        return follows_clock(model, model.definitions[vertex.index].effects[0].value);
      default: return model.settings[vertex.index].when != Setting::When::throughout;
    }
  };
  std::vector<Graph::VertexId> sources;
  for (Graph::VertexId id = 0; id < graph.vertices().size(); ++id) {
    if (changes_by_itself(graph.vertices()[id])) sources.push_back(id);
  }
  std::vector<bool> constant = graph.downstream_of(sources);
  constant.flip();
  return constant;
}

void check_setting(const Plan& plan, const Setting& setting, Diagnostics& problems) {
  const Model& model = plan.model;
  for (const ExprId expression : expressions_of(setting)) {
    walk(model, expression, [&](ExprId id) {
      const Expr& node = model[id];
      std::string changing;
      if (reads_state(node.op) && !plan.constant[node.ref]) {
        changing = node.op == Op::previous ? "prev" : model.name_of(node.ref);
      }
      if (node.op == Op::time && setting.when == Setting::When::throughout) changing = "time";
      if (changing.empty()) return;
      problems.push_back(
          {node.span,
           fmt::format("`{}` changes during the run, so a fact, an input or an initial value "
                       "cannot depend on it",
                       changing),
           "use a rule or a definition, or give both the same parameter"});
    });
  }
}

void check_bindings(const Model& model, Join join, Diagnostics& problems) {
  const VariableId stuck = unbindable(model, join);
  if (stuck == none) return;
  const Variable& variable = model.variables[stuck];
  problems.push_back({variable.span,
                      fmt::format("nothing gives `{}` a value, and its sort `{}` is infinite",
                                  variable.name, model.sorts[variable.sort].name),
                      "bind it in an atom of the condition, outside `not` and arithmetic"});
}

void check_bindings(const Plan& plan, Graph::VertexId vertex, Diagnostics& problems) {
  const Model& model = plan.model;
  const Clause& clause = plan.graph.clause(vertex);
  const auto [kind, index] = plan.graph.vertices()[vertex];
  const bool is_loaded = kind == VertexKind::setting && model.settings[index].loaded;
  const std::size_t before = problems.size();
  if (!clause.variables.empty() && !is_loaded) {
    check_bindings(model, plan_join(model, clause), problems);
  }
  for (const ExprId expression : expressions_of(clause)) {
    walk(model, expression, [&](ExprId id) {
      if (binds_locals(model[id].op) && problems.size() == before) {
        check_bindings(model, plan_join(model, id), problems);
      }
    });
  }
}

}  // namespace

Plan::Plan(const Model& planned)
    : model(planned),
      graph(model),
      constant(find_constant(model, graph)),
      carried(find_carried_variables(model)) {
  for (StateId state = 0; state < model.states.size(); ++state) {
    fixed.push_back(constant[state] && graph.is_set(state));
  }
  Diagnostics problems;
  for (const Setting& setting : model.settings) check_setting(*this, setting, problems);
  try {
    // A setting that reads what it sets has been reported already, in plainer words.
    if (problems.empty()) order = graph.same_time_order();
  } catch (const Error& cycles) {
    problems = cycles.diagnostics();
  }
  for (Graph::VertexId id = model.states.size(); id < graph.vertices().size(); ++id) {
    check_bindings(*this, id, problems);
  }
  throw_if_errors(problems);
}

}  // namespace ensue
