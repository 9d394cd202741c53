#include "plan/lockstep.hpp"

#include <fmt/core.h>

#include "plan/uses.hpp"

namespace ensue {
namespace {

bool has_plain_values(const Model& model, const State& state) {
  if (state.type == Type::truth) return state.closed.empty();
  return state.type != Type::any &&
         (state.type != Type::term || model.sorts[state.values].is_finite());
}

}  // namespace

std::optional<Obstacle> lockstep_obstacle(const Plan& plan) {
  const Model& model = plan.model;
  for (const Rule& rule : model.rules) {
    const auto& [e, f, g, h] = rule.timing;
    if (e != f) return Obstacle{rule.span, "its delay is random", &rule};
    bool draws_once = false;
    for (const ExprId expression : expressions_of(rule)) {
      walk(model, expression, [&](ExprId id) { draws_once |= model[id].op == Op::stretch_draw; });
    }
    if (draws_once) return Obstacle{rule.span, "it draws once for each stretch", &rule};
    for (const Time time : {e, g, h}) {
      if ((time / model.step).denominator() == 1) continue;
      return Obstacle{rule.span, fmt::format("{} is not a whole number of steps", time.text()),
                      &rule};
    }
  }
  for (const Graph::Edge edge : plan.graph.edges()) {
    if (edge.to >= model.states.size() || plan.constant[edge.to]) continue;
    const State& state = model.states[edge.to];
    const bool is_finite = model.sorts.count(state.arguments) != SIZE_MAX;
    if (is_finite && has_plain_values(model, state)) continue;
    const Clause& setter = plan.graph.clause(edge.from);
    return Obstacle{setter.span,
                    fmt::format("it sets `{}`, which has {}", model.name_of(edge.to),
                                is_finite ? "values of a mixed or infinite sort"
                                          : "an argument of an infinite sort"),
                    &setter};
  }
  return std::nullopt;
}

}  // namespace ensue
