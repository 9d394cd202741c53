#include "plan/joins.hpp"

#include <algorithm>
#include <tuple>

namespace ensue {
namespace {

using Action = Step::Action;

class Planner {
 public:
  Planner(const Model& model, Join& join) : model_(model), join_(join) {}

  void run() {
    add_tests();
    // Quantifiers come last, and stay there.
    join_.opening_tests = std::ranges::count_if(join_.steps, [&](const Step& step) {
      return !binds_locals(model_[step.literal.formula].op);
    });
    while (!unbound().empty()) {
      if (!(add_first(&Planner::lookup) || add_each(1))) {
        if (offer_scans()) return;
        if (!(add_first(&Planner::range) || add_first(&Planner::alternatives) ||
              add_first(&Planner::loose_scan) || add_each(SIZE_MAX) ||
              add_first(&Planner::open_scan))) {
          join_.stuck = *unbound().begin();
          return;
        }
      }
      add_tests();
    }
  }

 private:
  using Maker = std::optional<Step> (Planner::*)(const Literal&) const;

  VariableSet unbound() const { return join_.wanted.without(join_.bound); }
  VariableSet unbound_in(ExprId id) const {
    return free_variables(model_, id).without(join_.bound);
  }
  bool is_bound(ExprId id) const { return unbound_in(id).empty(); }

  Matcher compile(std::span<const ExprId> patterns) const {
    return compile_patterns(model_, patterns, join_.bound, Reach::whole_run);
  }

  void add_tests() {
    const auto ready = std::ranges::stable_partition(
        join_.pending, [&](const Literal& literal) { return !is_bound(literal.formula); });
    std::ranges::stable_partition(
        ready, [&](const Literal& literal) { return !binds_locals(model_[literal.formula].op); });
    for (const Literal& literal : ready) join_.steps.push_back({Action::test, literal});
    join_.pending.erase(ready.begin(), ready.end());
  }

  bool add_first(Maker make) {
    for (auto literal = join_.pending.begin(); literal != join_.pending.end(); ++literal) {
      std::optional<Step> step = (this->*make)(*literal);
      if (!step) continue;
      // The other steps only narrow the search, and leave their literal to be tested.
      if (step->action == Action::fetch) join_.pending.erase(literal);
      join_.bound.add(step->matcher.binds);
      join_.steps.push_back(std::move(*step));
      return true;
    }
    return false;
  }

  // Enumerates the smallest sort, leaving to the last what an atom or an equation could give.
  bool add_each(std::size_t largest) {
    VariableSet given;
    for (const Literal& literal : join_.pending) {
      const Expr& node = model_[literal.formula];
      if (node.op != Op::has_value || !literal.positive) continue;
      given.add(pattern_variables(model_, std::span(node.operands).last(1)));
    }
    VariableId best = none;
    const auto cost = [&](VariableId variable) {
      return std::pair(given.contains(variable), model_.sort_of(variable).size);
    };
    for (const VariableId variable : unbound()) {
      const Sort& sort = model_.sort_of(variable);
      if (!sort.is_finite() || sort.size > largest) continue;
      if (best == none || cost(variable) < cost(best)) best = variable;
    }
    if (best == none) return false;
    join_.steps.push_back({.action = Action::each, .matcher = {.binds = VariableSet({&best, 1})}});
    join_.bound.add(best);
    return true;
  }

  bool offer_scans() {
    for (const Literal& literal : join_.pending) {
      if (auto step = scan(literal)) join_.choices.push_back({std::move(*step)});
    }
    std::ranges::stable_sort(join_.choices, {}, [&](const Join::Choice& choice) {
      const Matcher& matcher = choice.scan.matcher;
      const bool is_joined = std::ranges::any_of(
          matcher.key, [&](ExprId part) { return !free_variables(model_, part).empty(); });
      return std::pair(!is_joined, matcher.binds.size());
    });
    return !join_.choices.empty();
  }

  // Steps that give at most one binding.
  std::optional<Step> lookup(const Literal& literal) const {
    const Expr& node = model_[literal.formula];
    if (!literal.positive) return std::nullopt;
    const std::span operands(node.operands);
    if (node.op == Op::has_value &&
        std::ranges::all_of(arguments_of(node), [&](ExprId id) { return is_bound(id); })) {
      Matcher matcher = compile(operands.last(1));
      if (matcher.skipped.empty()) return Step{Action::fetch, literal, std::move(matcher)};
    }
    if (node.op != Op::equal) return std::nullopt;
    for (const std::size_t side : {0, 1}) {
      if (!is_bound(operands[1 - side])) continue;
      Matcher matcher = compile(operands.subspan(side, 1));
      if (matcher.binds.empty()) continue;
      return Step{Action::assign, literal, std::move(matcher), operands[1 - side]};
    }
    return std::nullopt;
  }

  std::optional<Step> any_scan(const Literal& literal) const {
    const Expr& node = model_[literal.formula];
    Matcher matcher = compile(node.operands);
    if (matcher.binds.empty()) return std::nullopt;
    if (node.op == Op::holds) matcher.projection.places.push_back({Projection::Place::Use::key});
    return Step{Action::scan, literal, std::move(matcher)};
  }

  std::optional<Step> scan(const Literal& literal) const {
    if (!is_listed(model_, literal)) return std::nullopt;
    std::optional<Step> step = any_scan(literal);
    return step && step->matcher.skipped.empty() ? std::move(step) : std::nullopt;
  }

  // With a place skipped, several atoms may give the same binding.
  static std::optional<Step> merged(std::optional<Step> step) {
    if (!step) return std::nullopt;
    Step merge{.action = Action::merge, .matcher = {.binds = step->matcher.binds}};
    merge.branches.emplace_back().steps.push_back(std::move(*step));
    return merge;
  }

  std::optional<Step> loose_scan(const Literal& literal) const {
    return is_listed(model_, literal) ? merged(any_scan(literal)) : std::nullopt;
  }

  // An infinite sort has atoms that are unknown; only those that were set can be considered.
  std::optional<Step> open_scan(const Literal& literal) const {
    const Expr& node = model_[literal.formula];
    if (node.op != Op::holds || model_.states[node.ref].fallback.is_definite()) return std::nullopt;
    return merged(any_scan(literal));
  }

  std::optional<Step> range(const Literal& literal) const {
    const Expr& node = model_[literal.formula];
    if (node.op != Op::in_range || !literal.positive) return std::nullopt;
    if (model_[node.operands[0]].op != Op::variable) return std::nullopt;
    if (!is_bound(node.operands[1]) || !is_bound(node.operands[2])) return std::nullopt;
    return Step{Action::range, literal, compile(std::span(node.operands).first(1))};
  }

  // The branches of a disjunction, or the body of an `exists`, may bind what the others cannot.
  std::optional<Step> alternatives(const Literal& literal) const {
    const Expr& node = model_[literal.formula];
    if (!literal.positive || (node.op != Op::disjunction && node.op != Op::exists)) {
      return std::nullopt;
    }
    Step step{.action = Action::merge, .matcher = {.binds = unbound_in(literal.formula)}};
    VariableSet wanted = step.matcher.binds;
    wanted.add(node.locals);
    for (const ExprId branch : node.operands) {
      step.branches.push_back(plan_join(model_, literals_of(model_, {branch, true, literal.doubt}),
                                        join_.bound, wanted));
      if (unbindable(model_, step.branches.back()) != none) return std::nullopt;
    }
    return step;
  }

  const Model& model_;
  Join& join_;
};

void add_literals(const Model& model, Literal literal, std::vector<Literal>& all) {
  const Expr& node = model[literal.formula];
  if (node.op == Op::negation) {
    add_literals(model, {node.operands[0], !literal.positive, literal.doubt}, all);
  } else if (node.op == (literal.positive ? Op::conjunction : Op::disjunction)) {
    // An unknown member settles a conjunction, but not a disjunction that has a fault in it.
    const Kind doubt = literal.positive ? literal.doubt : Kind::unknown;
    for (const ExprId operand : node.operands) {
      add_literals(model, {operand, literal.positive, doubt}, all);
    }
  } else if (node.op != Op::constant || node.constant != Value::truth(literal.positive)) {
    all.push_back(literal);
  }
}

}  // namespace

std::vector<Literal> literals_of(const Model& model, Literal formula) {
  std::vector<Literal> all;
  add_literals(model, formula, all);
  return all;
}

bool only_declares(const Model& model, const Literal& literal) {
  const Expr& node = model[literal.formula];
  return literal.positive && node.op == Op::in_sort && model[node.operands[0]].op == Op::variable &&
         model.variables[model[node.operands[0]].ref].sort == node.ref;
}

bool is_listed(const Model& model, const Literal& literal) {
  const Expr& node = model[literal.formula];
  if (node.op != Op::holds && node.op != Op::has_value) return false;
  const State& state = model.states[node.ref];
  if (node.op == Op::has_value) {
    const Expr& value = model[node.operands.back()];
    return literal.positive && (!state.fallback.is_definite() ||
                                (value.op == Op::constant && value.constant != state.fallback));
  }
  if (state.fallback.is_definite()) return state.fallback != Value::truth(literal.positive);
  return literal.doubt > Kind::unknown && (literal.positive || state.closed.empty());
}

Join plan_join(const Model& model, std::vector<Literal> literals, VariableSet bound,
               VariableSet wanted) {
  Join join{.pending = std::move(literals), .bound = std::move(bound), .wanted = std::move(wanted)};
  Planner(model, join).run();
  return join;
}

Join plan_join(const Model& model, const Clause& clause, VariableSet bound) {
  return plan_join(model, literals_of(model, {clause.condition, true, Kind::fault}),
                   std::move(bound), VariableSet(clause.variables));
}

Join plan_join(const Model& model, ExprId binder) {
  const Expr& node = model[binder];
  const Kind doubt = node.op <= Op::forall ? Kind::unknown : Kind::absent;
  return plan_join(model, literals_of(model, {node.operands[0], node.op != Op::forall, doubt}),
                   free_variables(model, binder), VariableSet(node.locals));
}

Join& rest_of(const Model& model, Join& join, Join::Choice& choice) {
  if (!choice.rest) {
    std::vector<Literal> pending = join.pending;
    std::erase_if(pending, [&](const Literal& literal) {
      return literal.formula == choice.scan.literal.formula &&
             literal.positive == choice.scan.literal.positive;
    });
    VariableSet bound = join.bound;
    bound.add(choice.scan.matcher.binds);
    choice.rest =
        std::make_unique<Join>(plan_join(model, std::move(pending), std::move(bound), join.wanted));
  }
  return *choice.rest;
}

VariableId unbindable(const Model& model, Join& join) {
  if (join.choices.empty()) return join.stuck;
  return unbindable(model, rest_of(model, join, join.choices.front()));
}

}  // namespace ensue
