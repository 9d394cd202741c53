// What only properties and measures can say: temporal operators, `@`, and ranging over time.
#include <fmt/core.h>

#include <algorithm>

#include "resolve/draft.hpp"

namespace ensue::resolve {
namespace {

Op temporal_operator(Tag tag) {
  switch (tag) {
    case Tag::always: return Op::always;
    case Tag::eventually: return Op::eventually;
    case Tag::historically: return Op::historically;
    case Tag::once: return Op::once;
    case Tag::until: return Op::until;
    default: return Op::since;
  }
}

bool is_word(const Node& node, std::string_view word) {
  return node.is(Tag::name) && !node.backquoted && node.text == word;
}

}  // namespace

DraftId Draft::claim(const Node& statement) {
  is_claim_ = true;
  return expression(statement[2], root());
}

void Draft::require_claim(Span span, std::string_view what) const {
  if (may_span_time()) return;
  throw Error(span, fmt::format("{} can stand only in a property or a measure", what),
              "a model looks back with `prev`, or with a rule's timing");
}

DraftId Draft::named_claim(Declaration& declared, const Node& use) {
  require_claim(use.span,
                fmt::format("the {} `{}`", declared.tag == Tag::measure ? "measure" : "property",
                            declared.name));
  if (use.is(Tag::call)) {
    throw Error(use.span, fmt::format("`{}` takes no arguments", use.text),
                "for a formula with arguments, use `function`");
  }
  if (!is_claim_) return blank(use.span);
  const Claimed claimed = context.claimed[context.need(declared, use.span).id];
  // It stands in as something that depends on the run, and keeps the sort for `sort_of`.
  const DraftId id = add(Op::start, {}, use.span, claimed.sort);
  extents_[id] = claimed.extent;
  emitted[id] = claimed.expr;
  return id;
}

DraftId Draft::temporal(const Node& node, Scope& scope) {
  require_claim(node.span, "a temporal operator");
  const bool is_infix = node.size() == 3;
  std::vector<DraftId> operands;
  if (is_infix) operands.push_back(expression(node[0], scope));
  operands.push_back(expression(node.children.back(), scope));
  const Node& bounds = node[is_infix ? 1 : 0];
  if (!bounds.is_given()) {
    operands.push_back(constant(Value::integer(0), node.span));
  } else if (bounds.size() != 2) {
    throw Error(bounds.span, "a window has two bounds, as in `[0, 8]`");
  } else {
    operands.push_back(expression(bounds[0], scope));
    const bool is_endless = is_word(bounds[1], "inf") && context.find("inf") == nullptr;
    if (!is_endless) operands.push_back(expression(bounds[1], scope));
  }
  return add(temporal_operator(node.tag), std::move(operands), node.span);
}

// Whether it is `at` or `in_run` is left to the types.
DraftId Draft::located(const Node& node, Scope& scope) {
  require_claim(node.span, "`@`");
  const DraftId read = expression(node[0], scope);
  const Node& where = node[1];
  const bool is_free_name = where.is_named() && where.size() == 0 && !context.is_element(where) &&
                            find(where.text, scope) == nullptr &&
                            context.find(where.text) == nullptr &&
                            context.find_claim(where.text) == nullptr && !is_built_in(where);
  if (is_free_name && !where.is(Tag::variable)) {
    std::vector<std::string> others{"start", "last"};
    if (context.runs != none) {
      std::ranges::move(functors_in(context.model, context.runs), std::back_inserter(others));
    }
    std::string advice = context.guess(where.text, {Tag::parameter, Tag::measure}, others);
    if (where.text == "end") advice = "the last step is `last`";
    context.unknown(
        where, fmt::format("there is no time or run `{}`", where.text),
        advice.empty() ? "declare a run with `run`, or name a trace in `--trace`" : advice);
  }
  const bool may_be_run =
      where.is_named() && context.runs != none &&
      context.sorts.arguments(context.runs, context.model.terms.symbol(where.text), 0);
  if (may_be_run && context.declares(where.text, Tag::parameter)) {
    throw Error(where.span, fmt::format("`{}` could be the parameter or the run", where.text),
                "rename one of them");
  }
  const DraftId place = expression(where, scope, {.sort = may_be_run ? context.runs : none});
  return add(Op::at, {read, place}, node.span);
}

std::optional<DraftId> Draft::claim_membership(const Node& element, const Node& sort, Scope& scope,
                                               Span span) {
  if (is_word(sort, "runs") && !context.declares("runs", Tag::sort)) {
    require_claim(sort.span, "`runs`");
    const SortId runs = context.runs == none ? Sorts::anything : context.runs;
    if (context.sorts.is_empty(runs)) {
      context.unknown(sort, "there are no named runs",
                      "declare one with `run`, or name a trace in `--trace NAME=FILE`");
    }
    return add(Op::in_sort, {expression(element, scope, {.sort = runs})}, span, runs);
  }
  if (!is_word(sort, "time")) return std::nullopt;
  require_claim(span, "`in time`");
  const DraftId test = add(Op::in_sort, {expression(element, scope)}, span, Sorts::numbers);
  tests_of_time_.insert(test);
  return test;
}

// The variable then ranges over the steps, so nothing is left to test.
void Draft::range_over_time(VariableId id, DraftId test) {
  Variable& variable = context.model.variables[id];
  variable.sort = Sorts::numbers;
  variable.over = Variable::Over::steps;
  facts(id).is_fixed = true;
  nodes_[test] = {.constant = Value::truth(true), .span = nodes_[test].span};
}

// `sum(if F then X else 0 for T in time)` adds up X wherever F holds, which needs no visit to each
// step.
void Draft::move_condition_out(std::vector<DraftId>& operands) {
  const Expr term = nodes_[operands[1]];
  if (term.op != Op::conditional) return;
  const Expr& otherwise = nodes_[term.operands[2]];
  if (otherwise.op != Op::constant || canonical(otherwise.constant) != Value::integer(0)) return;
  operands = {add(Op::conjunction, {operands[0], term.operands[0]}, term.span), term.operands[1]};
}

}  // namespace ensue::resolve
