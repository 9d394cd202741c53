// Operators, comparisons and quantifiers, and the bookkeeping of a draft.
#include "resolve/draft.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.hpp"
#include "resolve/constants.hpp"
#include "resolve/sort_expressions.hpp"
#include "resolve/typing.hpp"

namespace ensue::resolve {
namespace {

Op comparator(Tag tag) {
  switch (tag) {
    case Tag::less: return Op::less;
    case Tag::less_equal: return Op::less_equal;
    case Tag::greater: return Op::greater;
    case Tag::greater_equal: return Op::greater_equal;
    case Tag::equal: return Op::equal;
    default: return Op::not_equal;
  }
}

[[noreturn]] void misplaced(const Node& node) {
  if (node.is(Tag::labelled)) {
    throw Error(node.span, "`:` cannot stand here",
                "it gives a sort in the head of a definition, or a probability in `choose`");
  }
  if (node.is(Tag::comprehension)) {
    throw Error(node.span, "`for` cannot stand here",
                "it belongs in `sum`, `product`, `min`, `max`, `mean` or `count`");
  }
  throw Error(node.span, "a sort cannot stand here", "to test for membership, write `X in ...`");
}

Error too_large(Span span) {
  return {span,
          fmt::format("once expanded, this has more than the limit of {} parts",
                      limits::expression_size),
          "use definitions in place of functions, and variables in place of `forall`"};
}

}  // namespace

DraftId Draft::expression(const Node& node, Scope& scope, Want want) {
  if (is_abandoned_) throw AlreadyReported();
  try {
    const Context::Descent descent(context, node.span);
    spend(node.span);
    return dispatch(node, scope, want);
  } catch (const TooDeep& error) {
    abandon(error);
  } catch (const Error& error) {
    context.report(error, node.span);
  } catch (const AlreadyReported&) {
    if (is_abandoned_) throw;
  }
  has_failed_ = true;
  return blank(node.span);
}

DraftId Draft::dispatch(const Node& node, Scope& scope, Want want) {
  switch (node.tag) {
    case Tag::number: return constant(number_value(node), node.span);
    case Tag::string: return constant(context.model.terms.name(node.text), node.span);
    case Tag::name:
    case Tag::variable:
    case Tag::call: return named(node, scope, want);
    case Tag::negate: return negate(node, scope);
    case Tag::add: return operation(Op::add, node, scope);
    case Tag::subtract: return operation(Op::subtract, node, scope);
    case Tag::multiply: return operation(Op::multiply, node, scope);
    case Tag::divide: return operation(Op::divide, node, scope);
    case Tag::modulo: return operation(Op::modulo, node, scope);
    case Tag::power: return operation(Op::power, node, scope);
    case Tag::comparison: return comparison(node, scope);
    case Tag::membership: return membership(node[0], node[1], scope, node.span);
    case Tag::negation: return operation(Op::negation, node, scope);
    case Tag::conjunction: return operation(Op::conjunction, node, scope);
    case Tag::disjunction:
    case Tag::implication: return operation(Op::disjunction, node, scope);
    case Tag::conditional: return conditional(node, scope, want);
    case Tag::exists:
    case Tag::forall: return quantifier(node, scope);
    case Tag::at: return located(node, scope);
    case Tag::always:
    case Tag::eventually:
    case Tag::historically:
    case Tag::once:
    case Tag::until:
    case Tag::since: return temporal(node, scope);
    default: misplaced(node);
  }
}

DraftId Draft::operation(Op op, const Node& node, Scope& scope) {
  std::vector<DraftId> operands;
  operands.reserve(node.size());
  for (const Node& child : node.children) operands.push_back(expression(child, scope));
  if (node.is(Tag::implication)) operands[0] = add(Op::negation, {operands[0]}, node[0].span);
  return add(op, std::move(operands), node.span);
}

DraftId Draft::negate(const Node& node, Scope& scope) {
  if (!node[0].is(Tag::number)) return operation(Op::negate, node, scope);
  return constant(number_value(node[0], true), node.span);
}

DraftId Draft::comparison(const Node& node, Scope& scope) {
  const Op first = comparator(node[1].tag);
  if (node.size() == 3 && first >= Op::equal) {
    return equality(first, node[0], node[2], scope, node.span);
  }
  std::vector<DraftId> links;
  DraftId left = expression(node[0], scope);
  for (std::size_t i = 2; i < node.size(); i += 2) {
    const DraftId right = expression(node[i], scope);
    links.push_back(add(comparator(node[i - 1].tag), {left, right},
                        {node.span.file, node[i - 2].span.begin, node[i].span.end}));
    left = right;
  }
  return links.size() == 1 ? links.front() : add(Op::conjunction, std::move(links), node.span);
}

// One side tells how to read the other: in `N = srs(w)`, the sort of N decides.
DraftId Draft::equality(Op op, const Node& left, const Node& right, Scope& scope, Span span) {
  const auto doubt = [&](const Node& side) {
    if (!depends_on_place(side, scope)) return 0;
    return context.find(side.text) != nullptr && !context.is_element(side) ? 1 : 2;
  };
  const std::size_t led = doubt(left) > doubt(right) ? 0 : 1;
  const Node& follower = led == 0 ? left : right;
  const DraftId leader = expression(led == 0 ? right : left, scope);
  if (nodes_[leader].op == Op::variable && doubt(follower) > 0) {
    const DraftId id = add(op, {blank(span), blank(span)}, span);
    nodes_[id].operands[1 - led] = leader;
    postponed_.emplace_back([=, this, &follower, &scope] {
      const DraftId other = counterpart(follower, scope, leader);
      nodes_[id].operands[led] = other;
    });
    return id;
  }
  const DraftId other = counterpart(follower, scope, leader);
  return add(op, {led == 0 ? other : leader, led == 0 ? leader : other}, span);
}

DraftId Draft::counterpart(const Node& node, Scope& scope, DraftId other) {
  const SortId sort = sort_of(other);
  const DraftId id = expression(node, scope, {.sort = sort});
  if (sort == none) return id;
  while (passes_value_on(nodes_[other].op)) other = nodes_[other].operands[0];
  const Expr& known = nodes_[other];
  const bool is_declared =
      known.op == Op::parameter || sort == context.runs ||
      (known.op == Op::value_of && context.model.states[known.ref].role == State::Role::declared);
  const Expr& made = nodes_[id];
  if (made.op == Op::compound
          ? is_declared || context.sorts.arguments(sort, made.ref, made.operands.size())
          : is_declared && made.constant.is(Kind::term)) {
    constrain(id, sort, Use::read);
  }
  return id;
}

DraftId Draft::membership(const Node& element, const Node& sort, Scope& scope, Span span) {
  if (const auto test = claim_membership(element, sort, scope, span)) return *test;
  std::optional<SortId> known;
  if (sort.is(Tag::range)) {
    const DraftId first = expression(sort[0], scope);
    const DraftId last = expression(sort[1], scope);
    known = constant_range(first, last);
    if (!known) return add(Op::in_range, {expression(element, scope), first, last}, span);
  } else {
    known = resolve_sort(context, sort);
  }
  const DraftId id = expression(element, scope, {.sort = *known});
  return add(Op::in_sort, {id}, span, *known);
}

// Nothing if only the run knows the bounds, or if they are too far apart for a sort.
std::optional<SortId> Draft::constant_range(DraftId first, DraftId last) {
  if (!is_constant(first) || !is_constant(last)) return std::nullopt;
  const Context::Scratch scratch(context.model);
  Typing typing(*this);
  const auto bound = [&](DraftId id) {
    return whole_bound(context.model, evaluate_constant(context, typing.number(id)),
                       nodes_[id].span);
  };
  const std::int64_t low = bound(first);
  const std::int64_t high = bound(last);
  if (static_cast<double>(high) - static_cast<double>(low) >= limits::sort_elements) {
    return std::nullopt;
  }
  return context.sorts.range(low, high);
}

bool Draft::is_constant(DraftId id) const {
  const Expr& node = nodes_[id];
  if (node.op == Op::constant) return node.constant.is_definite();
  return node.op != Op::variable && !depends_on_run(node.op) &&
         std::ranges::all_of(node.operands, [&](DraftId part) { return is_constant(part); });
}

DraftId Draft::conditional(const Node& node, Scope& scope, Want want) {
  want.wildcards = nullptr;
  if (!node.children.back().is_given()) {
    throw Error(node.span, "this `if` has no `else`",
                "only a consequent may leave it out; in a formula, write `A => B`");
  }
  std::vector<DraftId> parts;
  for (std::size_t i = 0; i < node.size(); ++i) {
    const bool is_condition = i % 2 == 0 && i + 1 < node.size();
    parts.push_back(expression(node[i], scope, is_condition ? Want{} : want));
  }
  DraftId rest = parts.back();
  for (std::size_t i = parts.size() - 1; i > 0; i -= 2) {
    rest = add(Op::conditional, {parts[i - 2], parts[i - 1], rest}, node.span);
  }
  return rest;
}

DraftId Draft::quantifier(const Node& node, Scope& scope) {
  const bool is_universal = node.is(Tag::forall);
  const std::vector<Node>& binders = node[0].children;
  Scope& inner = open_scope(scope);
  for (const Node& binder : binders) declare_variable(binder[0], inner);
  std::vector<DraftId> parts;
  for (const Node& binder : binders) {
    const Node* sort = binder_sort(binders, binder);
    if (sort == nullptr) {
      facts(inner.names[binder[0].text].variable).first_use = &binder[0];
      continue;
    }
    const DraftId test = membership(binder[0], *sort, inner, binder.span);
    learn_from(test, inner);
    if (nodes_[test].op == Op::in_range) {
      parts.push_back(is_universal ? add(Op::negation, {test}, binder.span) : test);
    }
  }
  parts.push_back(expression(node[1], inner));
  if (!is_universal) {
    learn_from(parts.back(), inner);
  } else if (node[1].is(Tag::implication) && nodes_[parts.back()].op == Op::disjunction) {
    learn_from(nodes_[nodes_[parts.back()].operands[0]].operands[0], inner);
  }
  const Op join = is_universal ? Op::disjunction : Op::conjunction;
  const DraftId body = parts.size() == 1 ? parts.front() : add(join, parts, node.span);
  return add({.op = is_universal ? Op::forall : Op::exists,
              .operands = {body},
              .locals = inner.variables,
              .span = node.span});
}

DraftId Draft::add(Expr node) {
  Extent extent{1, 1};
  for (const DraftId operand : node.operands) {
    extent.size += extents_[operand].size;
    extent.depth = std::max(extent.depth, extents_[operand].depth + 1);
  }
  if (extent.size > limits::expression_size) abandon(too_large(node.span));
  if (extent.depth > limits::expression_depth) abandon(TooDeep(node.span));
  extents_.push_back(extent);
  nodes_.push_back(std::move(node));
  return static_cast<DraftId>(nodes_.size() - 1);
}

DraftId Draft::add(Op op, std::vector<DraftId> operands, Span span, std::uint32_t ref) {
  return add({.op = op, .ref = ref, .operands = std::move(operands), .span = span});
}

DraftId Draft::constant(Value value, Span span) { return add({.constant = value, .span = span}); }

void Draft::spend(Span span, std::size_t steps) {
  spent_ += steps;
  if (spent_ > limits::expression_size) abandon(too_large(span));
}

// Past a limit, reading on would only meet it again.
void Draft::abandon(const Error& error) {
  if (!is_abandoned_) context.report(error, {});
  is_abandoned_ = has_failed_ = true;
  throw AlreadyReported();
}

bool Draft::attempt(Span span, const std::function<void()>& action) {
  const bool is_sound = context.attempt(span, action);
  if (is_abandoned_) throw AlreadyReported();
  has_failed_ |= !is_sound;
  return is_sound;
}

Draft& Draft::finish() {
  for (; !postponed_.empty(); postponed_.pop_front()) attempt({}, postponed_.front());
  if (has_failed_) throw AlreadyReported();
  if (!tests_of_time_.empty()) {
    throw Error(nodes_[*tests_of_time_.begin()].span,
                "`in time` stands where a quantifier or an aggregate binds a variable",
                "write it like `exists T in time: ...`");
  }
  key_draws();
  return *this;
}

const Node* binder_sort(const std::vector<Node>& binders, const Node& binder) {
  const auto sorted = std::find_if(binders.begin() + (&binder - binders.data()), binders.end(),
                                   [](const Node& next) { return next[1].is_given(); });
  return sorted == binders.end() ? nullptr : &(*sorted)[1];
}

}  // namespace ensue::resolve
