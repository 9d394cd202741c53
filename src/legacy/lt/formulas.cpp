#include "legacy/lt/formulas.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.hpp"
#include "legacy/lt/connectives.hpp"
#include "legacy/prolog/text.hpp"
#include "model/operators.hpp"

namespace ensue::legacy {

using Place = Expressions::Place;

void Formulas::check_size() const {
  if (words_.model.exprs.size() - first_node_ <= limits::expression_size) return;
  throw Error(clause_.span,
              fmt::format("written out for all values of its variables, this has more than the "
                          "limit of {} parts",
                          limits::expression_size));
}

void Formulas::expand_forall(const Term& forall, absl::FunctionRef<void()> visit) {
  words_.sorts.for_each(declarations_in(forall[0]), scope_, "it belongs to a `forall`", visit);
}

void Formulas::add_conditions(const Term& formula, std::vector<ExprId>& literals, bool positive) {
  check_size();
  if (!is_connective(formula)) {
    const ExprId test = comparison_of(formula) ? words_.expressions.comparison(formula, scope_)
                                               : holds(formula, positive);
    literals.push_back(positive ? test
                                : words_.expressions.apply(Op::negation, {test}, formula.span));
  } else if (formula.is("not")) {
    add_conditions(formula[0], literals, !positive);
  } else if (std::ranges::count(quantified_, &formula) > 0) {
    literals.push_back(quantify(formula));
  } else if (formula.is("forall")) {
    expand_forall(formula, [&] { add_conditions(formula[1], literals); });
  } else if (formula.is("and")) {
    for (const Term& member : formula.arguments) add_conditions(member, literals);
  } else {
    throw Error(formula.span, "`pxor` can only stand in the consequent of a rule");
  }
}

// It has one variable, with a constraint.
ExprId Formulas::quantify(const Term& forall) {
  Model& model = words_.model;
  Expressions& expressions = words_.expressions;
  const Declaration local = declarations_in(forall[0]).front();
  const SortId sort = words_.sorts.finite_sort(local, scope_, "it belongs to a `forall`");
  const auto variable = static_cast<VariableId>(model.variables.size());
  model.variables.push_back({local.name->name, sort, local.name->span});
  const Op op = *comparison_of(*local.constraint);
  // The bound comes first, as the new variable may hide one that it mentions.
  const ExprId bound = expressions.argument(local.bound(), scope_, Place::comparison);
  const ExprId own = model.add({.op = Op::variable, .ref = variable, .span = local.name->span});
  const ExprId test =
      expressions.apply(op < Op::equal ? op : Op::identical, {own, bound}, forall[0].span);
  const ExprId is_exempt =
      op == Op::not_equal ? test : expressions.apply(Op::negation, {test}, forall[0].span);
  scope_.push_back({local, sort, {}, variable});
  std::vector<ExprId> literals;
  add_conditions(forall[1], literals);
  scope_.pop_back();
  const ExprId body = literals.size() == 1
                          ? literals.front()
                          : expressions.apply(Op::conjunction, std::move(literals), forall.span);
  const ExprId implication = expressions.apply(Op::disjunction, {is_exempt, body}, forall.span);
  return model.add({Op::forall, Type::truth, 0, {}, {implication}, {variable}, forall.span});
}

ExprId Formulas::holds(const Term& term, bool positive) {
  std::vector<std::size_t> unbound;
  for (std::size_t i = 0; i < scope_.size() && !positive; ++i) {
    if (!scope_[i].is_bound && !words_.model.sorts[scope_[i].sort].is_finite())
      unbound.push_back(i);
  }
  Atom atom = words_.atoms.lower(term, scope_, Place::pattern);
  for (const std::size_t i : unbound) {
    if (!scope_[i].is_bound || !words_.atoms.may_be_closed(atom)) continue;
    throw Error(term.span,
                fmt::format("the variable `{}` has an infinite sort, but is first met under `not` "
                            "of a closed-world atom",
                            scope_[i].name()),
                "that would hold for infinitely many values; bind it further left, or give it a "
                "finite sort");
  }
  return words_.model.add(
      {Op::holds, Type::truth, atom.state, {}, std::move(atom.arguments), {}, term.span});
}

void Formulas::add_effects(const Term& formula, ExprId guard, bool positive) {
  check_size();
  if (comparison_of(formula)) {
    throw Error(formula.span, "a comparison can only stand in the antecedent of a rule");
  }
  if (!is_connective(formula)) {
    Atom atom = words_.atoms.lower(formula, scope_, Place::consequent);
    if (!positive && words_.atoms.is_closed(atom)) {
      words_.model.warnings.push_back(
          {formula.span,
           fmt::format("setting `{}` false does nothing", text_of(formula)),
           "it is closed-world, so it is false wherever nothing makes it true",
           {},
           Severity::warning});
      return;
    }
    const ExprId value = words_.model.add_constant(Value::truth(positive), formula.span);
    clause_.effects.push_back({atom.state, std::move(atom.arguments), value, guard, formula.span});
  } else if (formula.is("not")) {
    add_effects(formula[0], guard, !positive);
  } else if (formula.is("forall")) {
    expand_forall(formula, [&] { add_effects(formula[1], guard); });
  } else if (formula.is("and")) {
    for (const Term& member : formula.arguments) add_effects(member, guard);
  } else {
    add_choice(formula, guard);
  }
}

// The outcomes share out [0, 1) in order, and one draw falls into one of the shares.
void Formulas::add_choice(const Term& pxor, ExprId guard) {
  Model& model = words_.model;
  const auto apply = [&](Op op, std::vector<ExprId> operands) {
    return words_.expressions.apply(op, std::move(operands), pxor.span);
  };
  const auto probability = [&](ExprId number) {
    const ExprId checked = apply(Op::probability, {number});
    if (model[checked].op != Op::constant && model[number].op == Op::constant) {
      throw Error(describe(model, ensue::apply(model[checked], checked, model[number].constant)));
    }
    return checked;
  };
  const std::vector<Outcome> outcomes = outcomes_of(pxor);
  std::vector<ExprId> ends;
  for (const Outcome& outcome : outcomes) {
    if (outcome.probability == nullptr) break;
    const ExprId share =
        probability(words_.expressions.number(*outcome.probability, scope_, Place::consequent));
    ends.push_back(ends.empty() ? share : probability(apply(Op::add, {ends.back(), share})));
  }
  // Through the first share, a sum above 1 is an error wherever the draw falls.
  if (ends.size() > 1) ends.front() = apply(Op::minimum, {ends.front(), ends.back()});

  const auto site = static_cast<std::int64_t>(combine(hash_text(clause_.name), draws_++));
  Expr node{.op = Op::stretch_draw,
            .type = Type::real,
            .constant = Value::integer(site),
            .span = pxor.span};
  for (const VariableId variable : clause_.variables) {
    node.operands.push_back(model.add({.op = Op::variable, .ref = variable, .span = pxor.span}));
  }
  const ExprId draw = model.add(std::move(node));
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    std::vector<ExprId> tests;
    if (guard != none) tests.push_back(guard);
    if (i > 0) tests.push_back(apply(Op::greater_equal, {draw, ends[i - 1]}));
    if (i < ends.size()) tests.push_back(apply(Op::less, {draw, ends[i]}));
    add_effects(*outcomes[i].formula, apply(Op::conjunction, std::move(tests)));
  }
}

}  // namespace ensue::legacy
