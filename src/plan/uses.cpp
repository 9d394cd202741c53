#include "plan/uses.hpp"

#include <iterator>

namespace ensue {
namespace {

void add_free(const Model& model, ExprId id, VariableSet& found) {
  const Expr& node = model[id];
  if (node.op == Op::variable) found.add(node.ref);
  if (node.locals.empty()) {
    for (const ExprId operand : node.operands) add_free(model, operand, found);
    return;
  }
  VariableSet inner;
  for (const ExprId operand : node.operands) add_free(model, operand, inner);
  found.add(inner.without(VariableSet(node.locals)));
}

template <class Test>
bool any_node(const Model& model, ExprId id, const Test& test) {
  return test(model[id].op) || std::ranges::any_of(model[id].operands, [&](ExprId operand) {
           return any_node(model, operand, test);
         });
}

void mark_carried(const Model& model, const VariableSet& own, ExprId condition,
                  const std::vector<bool>& is_argument, std::vector<bool>& carried) {
  std::vector<Carrier> carriers = carriers_in(model, condition);
  std::erase_if(carriers, [&](const Carrier& carrier) {
    return !own.contains(carrier.variable) || is_argument[carrier.variable];
  });
  VariableSet open;
  for (const Carrier& carrier : carriers) open.add(carrier.variable);
  for (std::size_t before = 0; before != open.size();) {
    before = open.size();
    for (const Carrier& carrier : carriers) {
      if (!carrier.inputs.within(open).empty()) continue;
      carried[carrier.variable] = true;
      open = open.without(VariableSet({&carrier.variable, 1}));
    }
  }
}

}  // namespace

VariableSet VariableSet::without(const VariableSet& other) const {
  VariableSet rest;
  std::ranges::set_difference(members_, other.members_, std::back_inserter(rest.members_));
  return rest;
}

std::vector<ExprId> expressions_of(const Clause& clause) {
  std::vector<ExprId> all{clause.condition};
  for (const Effect& effect : clause.effects) {
    if (effect.guard != none) all.push_back(effect.guard);
    all.insert(all.end(), effect.arguments.begin(), effect.arguments.end());
    all.push_back(effect.value);
  }
  return all;
}

std::vector<ExprId> expressions_of(const Setting& setting) {
  std::vector<ExprId> all = expressions_of(static_cast<const Clause&>(setting));
  for (const ExprId time : {setting.from, setting.to, setting.period}) {
    if (time != none) all.push_back(time);
  }
  return all;
}

std::vector<SortId> sorts_of(const Model& model, const VariableSet& variables) {
  std::vector<SortId> sorts;
  for (const VariableId variable : variables) sorts.push_back(model.variables[variable].sort);
  return sorts;
}

VariableSet free_variables(const Model& model, ExprId id) {
  VariableSet found;
  add_free(model, id, found);
  return found;
}

VariableSet pattern_variables(const Model& model, std::span<const ExprId> patterns) {
  VariableSet found;
  for (const ExprId pattern : patterns) {
    const Expr& node = model[pattern];
    if (node.op == Op::variable) found.add(node.ref);
    if (node.op == Op::compound) found.add(pattern_variables(model, node.operands));
  }
  return found;
}

bool is_pure(const Model& model, ExprId id) { return !any_node(model, id, depends_on_run); }

bool follows_clock(const Model& model, ExprId id) {
  return any_node(model, id,
                  [](Op op) { return op == Op::time || op == Op::draw || op == Op::normal_draw; });
}

std::vector<ExprId> conjuncts_of(const Model& model, ExprId formula) {
  if (model[formula].op != Op::conjunction) return {formula};
  std::vector<ExprId> all;
  for (const ExprId operand : model[formula].operands) {
    std::ranges::copy(conjuncts_of(model, operand), std::back_inserter(all));
  }
  return all;
}

std::vector<Carrier> carriers_in(const Model& model, ExprId condition) {
  std::vector<Carrier> carriers;
  const auto offer = [&](ExprId target, std::span<const ExprId> sources) {
    if (model[target].op != Op::variable) return;
    Carrier carrier{model[target].ref, {}};
    for (const ExprId source : sources) add_free(model, source, carrier.inputs);
    carriers.push_back(std::move(carrier));
  };
  for (const ExprId conjunct : conjuncts_of(model, condition)) {
    const Expr& node = model[conjunct];
    const std::span operands(node.operands);
    if (node.op == Op::has_value) offer(operands.back(), arguments_of(node));
    if (node.op == Op::equal) {
      offer(operands[0], operands.last(1));
      offer(operands[1], operands.first(1));
    }
  }
  return carriers;
}

std::vector<bool> find_carried_variables(const Model& model) {
  // A change to an atom finds the instances that it concerns by the atom's arguments.
  std::vector<bool> is_argument(model.variables.size());
  for (const Expr& node : model.exprs) {
    if (!reads_state(node.op)) continue;
    for (const VariableId variable : pattern_variables(model, arguments_of(node))) {
      is_argument[variable] = true;
    }
  }
  std::vector<bool> carried(model.variables.size());
  const auto mark = [&](const std::vector<VariableId>& own, ExprId condition) {
    mark_carried(model, VariableSet(own), condition, is_argument, carried);
  };
  for (const Rule& rule : model.rules) mark(rule.variables, rule.condition);
  for (const Setting& setting : model.settings) mark(setting.variables, setting.condition);
  for (const Expr& node : model.exprs) {
    if (!binds_locals(node.op)) continue;
    const Expr& body = model[node.operands[0]];
    if (node.op != Op::forall) {
      mark(node.locals, node.operands[0]);
    } else if (body.op == Op::disjunction && model[body.operands[0]].op == Op::negation) {
      mark(node.locals, model[body.operands[0]].operands[0]);  // the premise of `=>`
    }
  }
  return carried;
}

}  // namespace ensue
