#include "explain/near_miss.hpp"

#include <cmath>

namespace ensue::explain {
namespace {

constexpr std::size_t most_blockers = 4;
/// The best binding is looked for among so many.
constexpr std::size_t most_candidates = 1'000'000;

// While `visit` returns true.
void for_each_binding(World& world, const std::vector<Literal>& literals, const VariableSet& wanted,
                      absl::FunctionRef<bool()> visit) {
  const Model& model = world.model();
  VariableSet used;
  for (const Literal& literal : literals) used.add(free_variables(model, literal.formula));
  Join join = plan_join(model, literals, used.without(wanted), wanted);
  if (unbindable(model, join) != none) return;
  const auto is_met = [&](const Literal& literal) {
    return world.evaluate(literal.formula) == Value::truth(literal.positive);
  };
  world.search(join, [&](bool doubtful) {
    return (doubtful && !std::ranges::all_of(literals, is_met)) || visit();
  });
}

}  // namespace

bool is_constant(const Plan& plan, ExprId formula) {
  bool constant = !follows_clock(plan.model, formula);
  walk(plan.model, formula, [&](ExprId id) {
    const Expr& node = plan.model[id];
    constant = constant && (!reads_state(node.op) || plan.constant[node.ref]);
  });
  return constant;
}

// Which binding an index gives first depends on the engine, so they are compared.
bool bind_best(World& world, const std::vector<Literal>& literals, const VariableSet& wanted,
               ExprId comparison) {
  const Model& model = world.model();
  const auto nearness = [&] {
    if (comparison == none) return 0.0;
    const Value left = world.evaluate(model[comparison].operands[0]);
    const Value right = world.evaluate(model[comparison].operands[1]);
    const bool has_gap = left.is_number() && right.is_number();
    return has_gap ? -std::abs(left.as_real() - right.as_real()) : -HUGE_VAL;
  };
  std::optional<Weighed> best;
  std::size_t left = most_candidates;
  for_each_binding(world, literals, wanted, [&] {
    Weighed next{nearness(), world.values_of(wanted)};
    if (!best || next.outweighs(*best, model.terms)) best = std::move(next);
    return --left > 0;
  });
  if (!best) return false;
  const Value* next = best->bindings.data();
  for (const VariableId variable : wanted) world[variable] = *next++;
  return true;
}

// As many literals as can be are met together. Facts go first, as nothing could have changed those,
// and comparisons last, as they bind nothing.
NearMiss bind_nearest(World& world, const Literal& formula, const VariableSet& unbound) {
  const Model& model = world.model();
  std::vector<Literal> literals = literals_of(model, formula);
  const auto open_in = [&](const Literal& literal) {
    return free_variables(model, literal.formula).within(unbound);
  };
  std::ranges::stable_sort(literals, {}, [&](const Literal& literal) {
    const bool binds = literal.positive && reads_state(model[literal.formula].op);
    return std::pair(!binds, !is_constant(world.plan(), literal.formula));
  });
  std::vector<Literal> met;
  std::vector<Literal> blockers;
  VariableSet bound;
  for (const Literal& literal : literals) {
    if (blockers.size() == most_blockers) break;
    VariableSet needed = open_in(literal);
    bool is_met = false;
    if (needed.empty()) {
      is_met = world.evaluate(literal.formula) == Value::truth(literal.positive);
    } else {
      needed.add(bound);
      met.push_back(literal);
      for_each_binding(world, met, needed, [&] {
        is_met = true;
        return false;
      });
      if (is_met) bound = needed;
      if (!is_met) met.pop_back();
    }
    if (!is_met) blockers.push_back(literal);
  }

  // Of the bindings that get this far, the one that fails a comparison most narrowly.
  const auto is_finite = [&](VariableId variable) { return model.sort_of(variable).is_finite(); };
  const auto narrowest = std::ranges::find_if(blockers, [&](const Literal& literal) {
    const Op op = model[literal.formula].op;
    return op >= Op::less && op <= Op::identical &&
           std::ranges::all_of(open_in(literal).without(bound), is_finite);
  });
  if (narrowest != blockers.end()) bound.add(open_in(*narrowest));
  if (!bind_best(world, met, bound, narrowest == blockers.end() ? none : narrowest->formula))
    bound = {};
  for (const VariableId variable : unbound.without(bound)) world[variable] = {};
  return {std::move(met), std::move(blockers), std::move(bound)};
}

}  // namespace ensue::explain
