#include "resolve/consequents.hpp"

#include <fmt/core.h>

#include "resolve/sort_expressions.hpp"

namespace ensue::resolve {
namespace {

class Flattener {
 public:
  Flattener(Draft& draft, Op choice) : draft_(draft), context_(draft.context), choice_(choice) {}

  std::vector<Effect> effects;

  void read(const Node& node, Scope& scope, DraftId guard) {
    draft_.spend(node.span);
    draft_.attempt(node.span, [&] {
      if (node.is(Tag::conjunction)) {
        for (const Node& part : node.children) read(part, scope, guard);
      } else if (node.is(Tag::conditional)) {
        conditional(node, scope, guard);
      } else if (node.is(Tag::forall)) {
        for_all(node, 0, scope, guard);
      } else if (node.is(Tag::call) && node.text == "choose" &&
                 context_.find(node.text) == nullptr) {
        choose(node, scope, guard);
      } else {
        literal(node, scope, guard);
      }
    });
  }

 private:
  DraftId both(DraftId guard, DraftId further, Span span) {
    return guard == none ? further : draft_.add(Op::conjunction, {guard, further}, span);
  }

  void conditional(const Node& node, Scope& scope, DraftId guard) {
    for (std::size_t i = 0; i + 1 < node.size(); i += 2) {
      const Span span = node[i].span;
      const DraftId condition = draft_.expression(node[i], scope);
      read(node[i + 1], scope, both(guard, condition, span));
      guard = both(guard, draft_.add(Op::negation, {condition}, span), span);
    }
    if (node.children.back().is_given()) read(node.children.back(), scope, guard);
  }

  void for_all(const Node& node, std::size_t done, Scope& scope, DraftId guard) {
    const std::vector<Node>& binders = node[0].children;
    if (done == binders.size()) return read(node[1], scope, guard);
    const Context::Descent descent(context_, node.span);
    const Node& name = binders[done][0];
    const Node* written = binder_sort(binders, binders[done]);
    const SortId sort = written == nullptr ? Sorts::anything : resolve_sort(context_, *written);
    if (!context_.model.sorts[sort].is_finite()) {
      throw Error(name.span, "in a consequent, `forall` needs a finite sort",
                  fmt::format("write `forall {} in Sort:`, or leave `forall` out", name.text));
    }
    const std::size_t errors = context_.errors.size();
    for (std::size_t i = 0; i < context_.model.sorts[sort].size && context_.errors.size() == errors;
         ++i) {
      draft_.spend(node.span);
      Scope& inner = draft_.open_scope(scope);
      inner.names[name.text] = {.value = draft_.constant(context_.model.sorts[sort][i], name.span)};
      for_all(node, done + 1, inner, guard);
    }
  }

  // Each branch takes its share of [0, 1), where one draw falls.
  void choose(const Node& node, Scope& scope, DraftId guard) {
    const Span span = node.span;
    std::vector<DraftId> totals;
    for (const Node& branch : node.children) {
      if (!branch.is(Tag::labelled)) {
        throw Error(branch.span, "each branch of `choose` needs a probability",
                    "write it like `choose(0.2: a, 0.3: b, else: c)`");
      }
      if (branch[0].is(Tag::name) && branch[0].text == "else") {
        if (&branch != &node.children.back()) throw Error(branch.span, "`else` must come last");
        break;
      }
      DraftId total =
          draft_.add(Op::probability, {draft_.expression(branch[0], scope)}, branch[0].span);
      if (!totals.empty()) {
        total =
            draft_.add(Op::probability, {draft_.add(Op::add, {totals.back(), total}, span)}, span);
      }
      totals.push_back(total);
    }
    const DraftId draw = draft_.draw(choice_, scope, span);
    for (std::size_t i = 0; i < node.size(); ++i) {
      DraftId taken = guard;
      if (i > 0)
        taken = both(taken, draft_.add(Op::greater_equal, {draw, totals[i - 1]}, span), span);
      if (i < totals.size()) {
        DraftId below = draft_.add(Op::less, {draw, totals[i]}, span);
        if (i == 0 && totals.size() > 1) {
          // This changes no outcome, but has every probability checked wherever the draw falls.
          below = draft_.add(Op::conditional,
                             {draft_.add(Op::less, {draw, totals.back()}, span), below,
                              draft_.constant(Value::truth(false), span)},
                             span);
        }
        taken = both(taken, below, span);
      }
      read(node[i][1], scope, taken);
    }
  }

  void literal(const Node& node, Scope& scope, DraftId guard) {
    const bool is_negated = node.is(Tag::negation);
    const Node& atom = is_negated ? node[0] : node;
    check_settable(context_, atom);
    Effect effect{.state = draft_.state_of(atom), .guard = guard, .span = node.span};
    const State state = context_.model.states[effect.state];
    const std::size_t count = state.arguments.size();
    if (state.type != Type::truth && is_negated) {
      throw Error(node.span, fmt::format("`{}` has values, so it cannot be made false", atom.text),
                  "give it another value");
    }
    if (state.type != Type::truth && atom.size() == count) {
      throw Error(atom.span, fmt::format("the value of `{}` is missing", atom.text),
                  "write it as the last argument");
    }
    // A `_` here is a variable of the statement, and ranges over its sort.
    std::vector<VariableId>* wildcards = &draft_.root().variables;
    for (std::size_t i = 0; i < count; ++i) {
      effect.arguments.push_back(
          draft_.place(atom[i], scope, state.arguments[i], Use::set, wildcards));
    }
    effect.value = state.type == Type::truth
                       ? draft_.constant(Value::truth(!is_negated), node.span)
                       : draft_.place(atom[count], scope, state.values, Use::set, nullptr);
    effects.push_back(std::move(effect));
  }

  Draft& draft_;
  Context& context_;
  Op choice_;
};

}  // namespace

void check_settable(Context& context, const Node& atom) {
  if (!atom.is_named()) {
    throw Error(atom.span, "a consequent must be an atom, or several joined by `&`",
                atom.is(Tag::comparison)    ? "to set a value, write it last: `level(I, 0.5)`"
                : atom.is(Tag::disjunction) ? "to pick one at random, use `choose`"
                                            : "");
  }
  const Declaration* declared = context.find(atom.text);
  if (declared == nullptr) {
    const std::string advice = context.guess(atom.text, {Tag::state}, {"choose"});
    context.unknown(atom, fmt::format("there is no state `{}`", atom.text),
                    advice.empty() ? "declare it with `state`" : advice);
  }
  if (declared->tag != Tag::state) {
    throw Error(Diagnostic{atom.name_span(),
                           fmt::format("`{}` is not a state, so nothing can set it", atom.text),
                           "",
                           {{declared->statement()[0].span, "it is declared here"}}});
  }
}

std::vector<Effect> draft_effects(Draft& draft, const Node& consequent, Op choice) {
  Flattener flattener(draft, choice);
  flattener.read(consequent, draft.root(), none);
  return std::move(flattener.effects);
}

}  // namespace ensue::resolve
