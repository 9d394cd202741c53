#include "explain/grounds.hpp"

#include <fmt/format.h>

#include "explain/firings.hpp"
#include "explain/near_miss.hpp"
#include "model/aggregates.hpp"

namespace ensue::explain {
namespace {

constexpr std::size_t most_grounds = 12;
constexpr std::size_t most_terms = 3;

}  // namespace

Answer answer_about(Past& past, Lead lead) {
  const Relation& relation = past.visit(lead.goal.state, lead.tick);
  const bool is_one = std::ranges::all_of(lead.goal.arguments, &Value::is_definite);
  const auto held = is_one ? std::optional(relation.read(lead.goal.arguments)) : std::nullopt;
  return answer_about(past, std::move(lead), held);
}

Answer answer_about(Past& past, Lead lead, std::optional<Value> held) {
  const Model& model = past.world().model();
  const auto& [state, arguments, wanted] = lead.goal;
  const Type type = model.states[state].type;
  Answer answer{.kind = Answer::Kind::atom, .name = atom_text(model, state, arguments)};
  if (held) {
    answer.value.emplace(model.terms, *held);
    answer.text = answer.name + ' ' + holding_text(model.terms, type, *held);
    if (type != Type::truth && wanted.is_definite() && wanted != held) {
      answer.text += fmt::format(" (not {})", value_text(model.terms, wanted));
    }
  } else {
    answer.text =
        fmt::format("no {} {}", answer.name,
                    wanted.is_definite() ? holding_text(model.terms, type, wanted) : "has a value");
  }
  if (!past.world().plan().constant[state]) {
    answer.time = past.time(lead.tick);
    answer.text += " at time " + answer.time->text();
  }
  answer.lead = std::move(lead);
  return answer;
}

std::string bindings_text(World& world, std::span<const VariableId> variables) {
  std::vector<std::string> parts;
  for (const VariableId variable : variables) {
    const std::string& name = world.model().variables[variable].name;
    if (name.empty() || name == "_" || !world[variable].is_definite()) continue;
    parts.push_back(name + " = " + value_text(world.model().terms, world[variable]));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

void Grounds::add(Answer answer) {
  if (std::ranges::count(found_, answer.text, &Answer::text) > 0) return;
  has_more_ = found_.size() >= most_grounds;
  if (!has_more_) found_.push_back(std::move(answer));
}

void Grounds::give_to(Answer& answer) {
  if (has_more_) found_.push_back({Answer::Kind::more, "and more"});
  answer.because.splice(answer.because.end(), found_);
}

Answer Grounds::formula(ExprId id, const std::string& wording, Value value) const {
  return {.kind = Answer::Kind::formula,
          .text = wording + ' ' + holding_text(model_.terms, model_[id].type, value),
          .value = Datum(model_.terms, canonical(value))};
}

void Grounds::add_atom(ExprId id, Value wanted) {
  const Expr& node = model_[id];
  Goal goal{node.ref, {}, wanted};
  const Value status = world_.gather(arguments_of(node), goal.arguments);
  if (status.is_true() && world_.relation(node.ref).misfit(goal.arguments) != none) {
    add({Answer::Kind::formula,
         atom_text(model_, node.ref, goal.arguments) + " is outside the sorts of its state"});
  } else if (status.is_true()) {
    add(answer_about(past_, {std::move(goal), tick_, id}));
  }
  for (const ExprId operand : node.operands) add_value(operand, false);
}

void Grounds::add_truth(ExprId id, bool wanted) {
  if (has_more_) return;
  const Expr& node = model_[id];
  switch (node.op) {
    case Op::constant: return;
    case Op::negation: return add_truth(node.operands[0], !wanted);
    case Op::holds: return add_atom(id, Value::truth(wanted));
    case Op::has_value: {
      const Value value = world_.argument(node.operands.back());
      return add_atom(id, wanted && value.is_definite() ? value : Value());
    }
    case Op::conjunction:
    case Op::disjunction: return add_members(node, world_.evaluate(id), wanted);
    case Op::exists:
    case Op::forall: return add_quantifier(id, world_.evaluate(id), wanted);
    case Op::previous: return add_previous(id);
    case Op::conditional: {
      add_truth(node.operands[0]);
      const Value condition = world_.evaluate(node.operands[0]);
      if (condition.is_definite()) add_truth(node.operands[condition.is_true() ? 1 : 2], wanted);
      return;
    }
    default: add_comparison(id, world_.evaluate(id));
  }
}

// One true member settles a disjunction. A conjunction is kept back by all that are false.
void Grounds::add_members(const Expr& node, Value value, bool wanted) {
  const Value settling = Value::truth(node.op == Op::disjunction);
  for (const ExprId member : node.operands) {
    const Value own = world_.evaluate(member);
    if (value.is_definite() ? own != value : own.is_definite()) continue;
    add_truth(member, wanted);
    if (value == settling && value.is_true() == wanted) return;
  }
}

void Grounds::add_comparison(ExprId id, Value value) {
  const Expr& node = model_[id];
  // That a variable lies in its sort goes without saying.
  if (node.op == Op::in_sort && value.is_true()) return add_value(node.operands[0], false);
  const std::string names = text(id, Filling::names);
  const std::string values = text(id, Filling::values);
  Answer answer = formula(id, names, value);
  const bool is_plain = node.op == Op::equal && value.is_true() && is_pure(model_, id) &&
                        free_variables(model_, id).empty();
  if (values != names && !node.operands.empty() && !is_plain) answer.text += " (" + values + ')';
  Grounds read = inner();
  for (const ExprId operand : node.operands) read.add_value(operand, false);
  read.give_to(answer);
  add(std::move(answer));
}

// The first instance of a quantifier that is neither true nor false.
bool Grounds::bind_doubtful(ExprId quantifier) {
  const Expr& node = model_[quantifier];
  std::optional<Tuple> first;
  Join join = plan_join(model_, quantifier);
  world_.search(join, [&](bool doubtful) {
    if (!doubtful || world_.evaluate(node.operands[0]).is_definite()) return true;
    const Tuple bindings = world_.values_of(node.locals);
    if (!first || is_before(model_.terms, bindings, *first)) first = bindings;
    return true;
  });
  for (std::size_t i = 0; first && i < node.locals.size(); ++i)
    world_[node.locals[i]] = (*first)[i];
  return first.has_value();
}

void Grounds::add_quantifier(ExprId id, Value value, bool wanted) {
  const Expr& node = model_[id];
  const ExprId body = node.operands[0];
  const bool is_exists = node.op == Op::exists;
  const VariableSet locals(node.locals);
  Answer answer = formula(id, quotation(sources_, node.span), value);
  Grounds within = inner();
  if (!value.is_definite() && bind_doubtful(id)) {
    within.add_truth(body, wanted);
  } else if (value != Value::truth(is_exists)) {
    within.add_missing(body, is_exists, locals);
  } else if (bind_best(world_, literals_of(model_, {body, is_exists}), locals)) {
    within.add_truth(body, wanted);
    const std::string witness = bindings_text(world_, node.locals);
    if (!witness.empty()) answer.text += ", for " + witness;
  }
  // `edge(I, _)` is an atom to its author.
  if (reads_state(model_[body].op) && !within.found_.empty()) {
    for (Answer& atom : within.found_) add(std::move(atom));
    return;
  }
  if (is_exists || !value.is_true()) within.give_to(answer);
  add(std::move(answer));
}

void Grounds::add_value(ExprId id, bool is_outermost) {
  id = bare(model_, id);
  const Expr& node = model_[id];
  if (has_more_ || !seen_.insert(id).second) return;
  if (node.type == Type::truth) return add_truth(id);
  if (node.op == Op::value_of) return add_atom(id, {});
  if (node.op == Op::previous) return add_previous(id);
  if (binds_locals(node.op)) return add_aggregate(id);
  if (node.op != Op::conditional) {
    for (const ExprId operand : node.operands) add_value(operand, false);
    return;
  }
  // Deep in a formula, a switch between parameters shows well enough in the branch that it takes.
  const ExprId test = node.operands[0];
  if (is_outermost || !is_pure(model_, test) || !free_variables(model_, test).empty()) {
    add_truth(test);
  }
  const Value condition = world_.evaluate(test);
  if (condition.is_definite()) add_value(node.operands[condition.is_true() ? 1 : 2], is_outermost);
}

void Grounds::add_previous(ExprId id) {
  const Expr& node = model_[id];
  const Clock& clock = past_.clock();
  const std::int64_t step = clock.step_at(tick_);
  if (step == 0) return add_value(node.operands.back(), false);
  // The memory shares its variables with the clause, so they are bound already.
  const Setter& memory = past_.setters(node.ref).front();
  Grounds before(past_, sources_, *memory.clause, clock.start_of(step - 1));
  past_.visit(*memory.clause, before.tick_);
  before.add_value(memory.effect->value, false);
  past_.visit(clause_, tick_);
  for (Answer& answer : before.found_) {
    if (answer.kind == Answer::Kind::formula) answer.text = "a step before, " + answer.text;
    add(std::move(answer));
  }
}

void Grounds::add_aggregate(ExprId id) {
  const Expr& node = model_[id];
  Answer answer = formula(id, quotation(sources_, node.span), world_.evaluate(id));
  const auto is_weightier = [&](const Weighed& a, const Weighed& b) {
    return a.outweighs(b, model_.terms);
  };
  const bool is_extreme = node.op == Op::least || node.op == Op::greatest;
  std::vector<Weighed> terms;
  std::size_t count = 0;
  Join join = plan_join(model_, id);
  world_.search(join, [&](bool doubtful) {
    if (doubtful && !world_.evaluate(node.operands[0]).is_true()) return true;
    ++count;
    const Value value = node.op == Op::count ? Value() : world_.evaluate(node.operands[1]);
    const Weighed term{weight_of(node.op, value), world_.values_of(node.locals)};
    terms.insert(std::ranges::upper_bound(terms, term, is_weightier), term);
    if (terms.size() > (is_extreme ? 1 : most_terms)) terms.pop_back();
    return true;
  });
  Grounds within = inner();
  if (count == 0) {
    answer.text += ", as nothing meets its condition";
    within.add_missing(node.operands[0], true, VariableSet(node.locals));
  }
  for (const Weighed& term : terms) {
    for (std::size_t i = 0; i < node.locals.size(); ++i) world_[node.locals[i]] = term.bindings[i];
    within.add_term(node);
  }
  within.give_to(answer);
  if (const std::size_t rest = count - terms.size(); rest > 0) {
    const char* const order = node.op == Op::count   ? ""
                              : node.op == Op::least ? ", none smaller"
                              : is_extreme           ? ", none larger"
                                                     : ", none weightier";
    answer.because.push_back({Answer::Kind::more, fmt::format("and {} more{}", rest, order)});
  }
  add(std::move(answer));
}

void Grounds::add_term(const Expr& aggregate) {
  Answer answer{Answer::Kind::formula, "for " + bindings_text(world_, aggregate.locals)};
  Grounds within = inner();
  if (aggregate.op == Op::count) {
    within.add_truth(aggregate.operands[0]);
  } else {
    const ExprId term = bare(model_, aggregate.operands[1]);
    if (model_[term].op == Op::value_of) return add_atom(term, {});
    const std::string result = value_text(model_.terms, world_.evaluate(term));
    const std::string values = text(term, Filling::values);
    if (model_[term].op != Op::variable) {
      answer.text += ": " + text(term, Filling::names) + " = " +
                     (values == result ? result : values + " = " + result);
    }
    // In `sum(W for weight(I, W))` it is the condition that reads the atom.
    const auto is_carried = [&](VariableId variable) { return world_.plan().carried[variable]; };
    if (std::ranges::any_of(free_variables(model_, term).within(VariableSet(aggregate.locals)),
                            is_carried)) {
      within.add_truth(aggregate.operands[0]);
    }
    within.add_value(term, false);
  }
  within.give_to(answer);
  add(std::move(answer));
}

void Grounds::add_missing(ExprId id, bool wanted, const VariableSet& unbound) {
  const auto [met, blockers, bound] = bind_nearest(world_, {id, wanted}, unbound);
  const auto open_in = [&](const Literal& literal) {
    return free_variables(model_, literal.formula).within(unbound);
  };
  VariableSet blamed;
  for (const Literal& blocker : blockers) {
    if (!bound.covers(open_in(blocker))) {
      add_unmatched(blocker);
      continue;
    }
    add_truth(blocker.formula, blocker.positive);
    blamed.add(open_in(blocker));
  }
  // `V > 5` is false because of the atom that gave V.
  for (const Literal& literal : met) {
    const bool gives_value =
        model_[literal.formula].op == Op::has_value || model_[literal.formula].op == Op::holds;
    if (gives_value && !open_in(literal).within(blamed).empty() &&
        !is_constant(world_.plan(), literal.formula)) {
      add_truth(literal.formula, literal.positive);
    }
  }
}

void Grounds::add_unmatched(const Literal& literal) {
  const Expr& node = model_[literal.formula];
  const std::string wording = text(literal.formula, Filling::variables);
  if (node.op != Op::holds && node.op != Op::has_value) {
    if (!found_.empty() || node.op == Op::in_sort) return;
    return add(
        {Answer::Kind::formula, fmt::format("nothing makes {} {}", wording, literal.positive)});
  }
  Goal goal{node.ref, {}, Value::truth(literal.positive)};
  world_.gather(node.operands, goal.arguments);
  if (node.op == Op::has_value) {
    goal.value = goal.arguments.back();
    goal.arguments.pop_back();
  }
  // Only if no atom is like it at all can it be asked why that is.
  bool can_ask = std::ranges::all_of(goal.arguments, &Value::is_definite);
  if (!can_ask && is_listed(model_, literal)) {
    can_ask = true;
    world_.relation(node.ref).for_each_listed([&](Values arguments, Value value) {
      can_ask &= !agrees(goal.arguments, arguments) || !agrees({&goal.value, 1}, {&value, 1});
    });
  }
  add(can_ask ? answer_about(past_, {std::move(goal), tick_, literal.formula})
              : Answer{Answer::Kind::formula,
                       fmt::format("nothing fits {}{}", literal.positive ? "" : "not ", wording)});
}

}  // namespace ensue::explain
