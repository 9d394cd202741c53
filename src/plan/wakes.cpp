#include "plan/wakes.hpp"

#include <map>
#include <unordered_map>

namespace ensue {
namespace {

/// With this few instances, looking at all of them is cheaper than finding out which.
constexpr std::size_t few_instances = 2;

using Guards = std::vector<Literal>;

// For each place where a clause reads a state under a quantifier or an aggregate, the atoms without
// which that place cannot matter.
class GuardFinder {
 public:
  GuardFinder(const Model& model, const Clause& clause) : model_(model) {
    for (const ExprId expression : expressions_of(clause)) visit(expression, {});
  }

  const Guards& at(ExprId read) const { return found_.at(read); }

 private:
  void visit(ExprId id, const Guards& guards) {
    const Expr& node = model_[id];
    if (reads_state(node.op)) {
      // A shared node may stand under several guards; only those common to all are certain.
      const auto [entry, is_new] = found_.try_emplace(id, guards);
      std::erase_if(entry->second, [&](const Literal& guard) {
        return guard.formula == id ||
               std::ranges::find(guards, guard.formula, &Literal::formula) == guards.end();
      });
    }
    if (!binds_locals(node.op)) {
      for (const ExprId operand : node.operands) visit(operand, guards);
      return;
    }
    Guards inner = guards;
    for (const Literal& literal : literals_of(model_, {node.operands[0], node.op != Op::forall})) {
      if (!is_listed(model_, literal)) continue;
      const auto& operands = model_[literal.formula].operands;
      if (compile_patterns(model_, operands, {}, Reach::pure).skipped.empty()) {
        inner.push_back(literal);
      }
    }
    for (const ExprId operand : node.operands) visit(operand, inner);
  }

  const Model& model_;
  std::unordered_map<ExprId, Guards> found_;
};

// Follows guards outwards from what is known, for as long as that may lead to more of the key.
void narrow_by_guards(const Model& model, Guards guards, const VariableSet& key, VariableSet& known,
                      Wake& wake) {
  Guards joined;
  VariableSet reached = known;
  while (!reached.covers(key)) {
    const auto next = std::ranges::find_if(guards, [&](const Literal& guard) {
      const VariableSet variables = free_variables(model, guard.formula);
      return !variables.within(reached).empty() && !reached.covers(variables);
    });
    if (next == guards.end()) break;
    reached.add(free_variables(model, next->formula));
    joined.push_back(*next);
  }
  if (reached.within(key) == known.within(key)) return;
  wake.guards = std::make_unique<Join>(plan_join(model, std::move(joined), known, reached));
  known = reached;
}

// An integer variable plus or minus an integer that is known before the run.
bool is_shift(const Model& model, ExprId id) {
  const Expr& node = model[id];
  if (node.op == Op::finite || node.op == Op::canonical) return is_shift(model, node.operands[0]);
  if (node.op == Op::variable) return model.sort_of(node.ref).type == Type::integer;
  if (node.op != Op::add && node.op != Op::subtract) return false;
  const auto is_known = [&](ExprId part) {
    const Op op = model[part].op;
    return (op == Op::constant || op == Op::parameter) && model[part].type == Type::integer;
  };
  const ExprId left = node.operands[0];
  const ExprId right = node.operands[1];
  return is_known(right) ? is_shift(model, left)
                         : node.op == Op::add && is_known(left) && is_shift(model, right);
}

ExprId find_invertible(const Model& model, const Expr& read, const VariableSet& unknown) {
  for (const ExprId argument : arguments_of(read)) {
    for (const ExprId part : compile_patterns(model, {&argument, 1}, {}, Reach::pure).skipped) {
      const VariableSet variables = free_variables(model, part);
      if (variables.size() == 1 && unknown.covers(variables) && is_pure(model, part) &&
          (is_shift(model, part) || model.sort_of(*variables.begin()).is_finite())) {
        return part;
      }
    }
  }
  return none;
}

Wake plan_wake(const Plan& plan, Graph::Reading reading, const Guards& guards) {
  const Model& model = plan.model;
  const Expr& read = model[reading.read];
  const VariableSet key = key_variables(plan, plan.graph.clause(reading.reader));

  std::span<const ExprId> patterns = arguments_of(read);
  if (read.op == Op::has_value) {
    const Expr& value = model[read.operands.back()];
    if (value.op != Op::variable || !plan.carried[value.ref]) patterns = read.operands;
  }
  Wake wake{reading.reader, compile_patterns(model, patterns, {}, Reach::pure)};
  wake.needs_old_value = patterns.size() > arguments_of(read).size();
  if (model.sorts.count(sorts_of(model, key)) <= few_instances) return wake;

  VariableSet known = wake.matcher.binds;
  wake.inverted = find_invertible(model, read, key.without(known));
  if (wake.inverted != none) {
    wake.inverted_variable = *free_variables(model, wake.inverted).begin();
    wake.is_shift = is_shift(model, wake.inverted);
    known.add(wake.inverted_variable);
  }
  narrow_by_guards(model, guards, key, known, wake);
  // A guard may be another atom of the same state.
  wake.needs_old_value = wake.needs_old_value || wake.guards != nullptr;
  wake.seed = known.within(key);
  return wake;
}

}  // namespace

VariableSet key_variables(const Plan& plan, const Clause& clause) {
  VariableSet key;
  for (const VariableId variable : clause.variables) {
    if (!plan.carried[variable]) key.add(variable);
  }
  return key;
}

std::vector<std::vector<Wake>> plan_wakes(const Plan& plan) {
  std::vector<std::vector<Wake>> wakes(plan.model.states.size());
  std::map<Graph::VertexId, GuardFinder> finders;
  for (StateId state = 0; state < wakes.size(); ++state) {
    if (plan.constant[state]) continue;
    for (const Graph::Reading reading : plan.graph.readings(state)) {
      const Clause& clause = plan.graph.clause(reading.reader);
      const GuardFinder& finder =
          finders.try_emplace(reading.reader, plan.model, clause).first->second;
      wakes[state].push_back(plan_wake(plan, reading, finder.at(reading.read)));
    }
  }
  return wakes;
}

}  // namespace ensue
