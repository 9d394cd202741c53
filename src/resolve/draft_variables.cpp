// Which scope a variable belongs to, what it ranges over, and which variables key a draw.
#include <fmt/core.h>

#include <algorithm>

#include "resolve/draft.hpp"
#include "syntax/unicode.hpp"

namespace ensue::resolve {

bool Draft::is_variable(const Node& node) const {
  if (!node.is(Tag::variable) || context.is_element(node)) return false;
  const Declaration* declared = context.find(node.text);
  if (declared != nullptr) return declared->tag == Tag::sort;
  return !may_span_time() || context.find_claim(node.text) == nullptr;
}

Binding* Draft::find(std::string_view name, Scope& scope) {
  for (Scope* within = &scope; within != nullptr; within = within->outer) {
    if (const auto found = within->names.find(name); found != within->names.end()) {
      return &found->second;
    }
    if (!within->sees_outer) break;
  }
  return nullptr;
}

VariableId Draft::new_variable(const Node& name) {
  std::vector<Variable>& all = context.model.variables;
  all.push_back({.name = name.text, .span = name.span});
  variables_.push_back(static_cast<VariableId>(all.size() - 1));
  return variables_.back();
}

VariableId Draft::declare_variable(const Node& name, Scope& scope) {
  if (!name.is(Tag::variable)) {
    throw Error(name.span, "expected a variable",
                name.is(Tag::name) ? fmt::format("a variable starts with a capital: `{}`",
                                                 syntax::capitalised(name.text))
                                   : "");
  }
  if (name.text != "_" && scope.names.contains(name.text)) {
    throw Error(name.span, fmt::format("`{}` is named twice here", name.text));
  }
  const VariableId id = new_variable(name);
  scope.names[name.text] = {.variable = id};
  scope.variables.push_back(id);
  return id;
}

void Draft::declare_variables(const Node& node, Scope& scope) {
  std::vector<std::string_view> quantified;
  const std::function<void(const Node&)> visit = [&](const Node& part) {
    if (is_variable(part) && part.text != "_" && find(part.text, scope) == nullptr &&
        std::ranges::count(quantified, part.text) == 0) {
      // It may be a parameter whose declaration could not be read.
      if (context.program.excuses(part.text)) has_failed_ = true;
      const VariableId id = declare_variable(part, scope);
      // `feeling(Body)` means what it seems to.
      if (Declaration* sort = context.find(part.text)) {
        narrow(id, context.need(*sort, part.span).id, part.span);
      }
    } else if (part.is(Tag::exists) || part.is(Tag::forall)) {
      const std::size_t outer = quantified.size();
      for (const Node& binder : part[0].children) quantified.emplace_back(binder[0].text);
      for (const Node& child : part.children) visit(child);
      quantified.resize(outer);
    } else if (part.is(Tag::membership) || part.is(Tag::binder)) {
      visit(part[0]);
      if (part[1].is(Tag::range)) visit(part[1]);
    } else if (!part.is(Tag::comprehension)) {
      for (const Node& child : part.children) visit(child);
    }
  };
  visit(node);
}

void Draft::learn_from(DraftId condition, const Scope& scope) {
  const Expr& node = nodes_[condition];
  const auto own_variable = [&](std::size_t side) {
    const Expr& operand = nodes_[node.operands[side]];
    const bool is_own =
        operand.op == Op::variable && std::ranges::binary_search(scope.variables, operand.ref);
    return is_own ? operand.ref : none;
  };
  if (node.op == Op::conjunction) {
    for (const DraftId conjunct : node.operands) learn_from(conjunct, scope);
  } else if (node.op == Op::equal) {
    for (const std::size_t side : {0, 1}) {
      if (const VariableId id = own_variable(side); id != none) {
        facts(id).equations.emplace_back(condition, 1 - side);
      }
    }
  } else if ((node.op == Op::in_sort || node.op == Op::in_range) && own_variable(0) != none) {
    facts(own_variable(0)).is_matched = true;
    attempt(node.span, [&] {
      narrow(own_variable(0), node.op == Op::in_sort ? node.ref : Sorts::integers, node.span, true);
    });
    if (tests_of_time_.erase(condition) > 0) range_over_time(own_variable(0), condition);
  }
}

void Draft::narrow(VariableId id, SortId sort, Span span, bool sets_order) {
  Model& model = context.model;
  VariableFacts& known = facts(id);
  const SortId earlier = model.variables[id].sort;
  if (context.sorts.are_apart(earlier, sort)) {
    const std::string& name = model.variables[id].name;
    throw Error(Diagnostic{
        span,
        fmt::format("`{}` must be in `{}` here, but also in `{}`, and nothing is in both", name,
                    model.sorts[sort].name, model.sorts[earlier].name),
        "check the order of the arguments, or use two variables",
        {{known.placed_at, fmt::format("here it is in `{}`", model.sorts[earlier].name)}}});
  }
  if (known.is_fixed) return;
  const SortId both =
      sets_order ? context.sorts.intersect(sort, earlier) : context.sorts.intersect(earlier, sort);
  if (both != earlier) known.placed_at = span;
  model.variables[id].sort = both;
  known.is_placed = true;
}

void Draft::constrain(DraftId id, SortId sort, Use use) {
  Model& model = context.model;
  const Expr& node = nodes_[id];
  if (node.op == Op::variable) {
    facts(node.ref).is_matched |= use == Use::read;
    narrow(node.ref, sort, node.span);
  } else if (node.op == Op::constant) {
    const Value value = canonical(node.constant);
    if (value.is_definite() && !model.sorts.contains(sort, value, model.terms)) {
      throw Error(outside_sort(model, value, sort, node.span));
    }
  } else if (node.op == Op::compound) {
    const auto sorts = context.sorts.arguments(sort, node.ref, node.operands.size());
    if (!sorts && context.sorts.is_empty(sort)) return;
    if (!sorts) {
      const std::string& functor = model.terms.spelling(node.ref);
      throw Error(node.span,
                  fmt::format("the sort `{}` has no term `{}` with {}", model.sorts[sort].name,
                              functor, arguments_text(node.operands.size())),
                  context.guess(functor, {}, functors_in(model, sort)));
    }
    for (std::size_t i = 0; i < sorts->size(); ++i) constrain(node.operands[i], (*sorts)[i], use);
  } else if (node.op == Op::parameter || node.op == Op::value_of) {
    const SortId given = sort_of(id);
    if (given != none && context.sorts.are_apart(given, sort)) {
      throw Error(node.span, fmt::format("this is in `{}`, but must be in `{}`",
                                         model.sorts[given].name, model.sorts[sort].name));
    }
  }
}

DraftId Draft::draw(Op op, Scope& scope, Span span) {
  if (is_claim_) {
    throw Error(span, "a property or a measure cannot draw at random",
                "draw in a `define`, and read that");
  }
  const auto site = static_cast<std::int64_t>(combine(key_, draws_.size()));
  const DraftId id = add({.op = op, .constant = Value::integer(site), .span = span});
  draws_.emplace_back(id, &scope);
  return id;
}

// Whether a node's value comes from a draw, as X does in `X = uniform(0, 1)`.
bool Draft::is_drawn(DraftId id, std::vector<std::optional<bool>>& known) {
  if (known[id]) return *known[id];
  const Expr& node = nodes_[id];
  const Context::Descent descent(context, node.span);
  known[id] = false;
  bool drawn = is_draw(node.op);
  for (const DraftId operand : node.operands) drawn = drawn || is_drawn(operand, known);
  if (node.op == Op::variable && !facts(node.ref).is_matched) {
    for (const auto& [equation, side] : facts(node.ref).equations) {
      drawn = drawn || is_drawn(nodes_[equation].operands[side], known);
    }
  }
  known[id] = drawn;
  return drawn;
}

// A draw is keyed by the variables in scope, except those that are themselves drawn.
void Draft::key_draws() {
  if (draws_.empty()) return;
  std::unordered_map<VariableId, DraftId> keys;
  for (const VariableId id : variables_) keys[id] = variable(id, context.model.variables[id].span);
  std::vector<std::optional<bool>> known(nodes_.size());
  for (const VariableId id : variables_) {
    if (is_drawn(keys[id], known)) keys.erase(id);
  }
  for (const auto& [id, innermost] : draws_) {
    for (const Scope* scope = innermost; scope != nullptr; scope = scope->outer) {
      spend(nodes_[id].span, scope->variables.size());
      for (const VariableId in_scope : scope->variables) {
        if (keys.contains(in_scope)) nodes_[id].operands.push_back(keys[in_scope]);
      }
    }
  }
}

}  // namespace ensue::resolve
