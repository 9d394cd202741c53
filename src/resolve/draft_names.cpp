// What a name means where it stands: a variable, a parameter, an atom or a term.
#include <fmt/format.h>

#include <algorithm>

#include "resolve/draft.hpp"
#include "syntax/unicode.hpp"

namespace ensue::resolve {
namespace {

// As it is declared: `at(Agent): Place`.
std::string signature(const Model& model, StateId id) {
  const State& state = model.states[id];
  std::vector<std::string_view> sorts;
  sorts.reserve(state.arguments.size());
  for (const SortId sort : state.arguments) sorts.emplace_back(model.sorts[sort].name);
  std::string text = model.name_of(id);
  if (!sorts.empty()) text += fmt::format("({})", fmt::join(sorts, ", "));
  return state.type == Type::truth ? text : text + ": " + model.sorts[state.values].name;
}

[[noreturn]] void ambiguous(const Node& node) {
  throw Error(node.span,
              fmt::format("`{}` could be the parameter or the element of a sort", node.text),
              fmt::format("rename one of them, or write \"{}\" for the element", node.text));
}

[[noreturn]] void takes_no_arguments(const Node& call, std::string_view what) {
  throw Error(call.span, fmt::format("`{}` is {}, and takes no arguments", call.text, what),
              "to multiply, write `*`");
}

}  // namespace

DraftId Draft::named(const Node& node, Scope& scope, Want want) {
  if (node.is(Tag::variable) && node.text == "_") return wildcard(node, want);
  if (Binding* binding = node.backquoted ? nullptr : find(node.text, scope)) {
    if (!node.is(Tag::call)) return bound(*binding, node, want);
    if (context.find(node.text) == nullptr && !is_built_in(node) && !context.is_element(node)) {
      takes_no_arguments(node, "a variable");
    }
  }
  if (node.size() == 1 && node[0].is(Tag::comprehension)) return aggregate(node, scope);
  if (is_variable(node)) reject(node, want);
  if (is_term(node, want)) return term(node, scope, want);

  Declaration* declared = context.find(node.text);
  if (declared != nullptr && declared->is_state()) return atom(node, scope);
  if (context.declares(node.text, Tag::function)) return expand(node, *declared, scope, want);
  if (context.declares(node.text, Tag::parameter)) {
    if (node.size() == 0) return parameter(context.need(*declared, node.span), node.span);
    if (!is_built_in(node)) takes_no_arguments(node, "a parameter");
  }
  if (!is_built_in(node)) {
    if (Declaration* claim = context.find_claim(node.text)) return named_claim(*claim, node);
    reject(node, want);
  }
  return node.is(Tag::call) ? built_in_call(node, scope, want) : built_in_value(node);
}

DraftId Draft::parameter(const Declaration& declared, Span span) {
  if (!declared.is_borrowed) return add(Op::parameter, {}, span, declared.id);
  return add({.op = Op::run_parameter,
              .ref = context.model.terms.symbol(declared.name),
              .constant = context.borrowed_values[declared.id],
              .span = span});
}

DraftId Draft::bound(Binding& binding, const Node& use, Want want) {
  if (binding.variable != none) {
    VariableFacts& known = facts(binding.variable);
    if (known.first_use == nullptr) known.first_use = &use;
    known.is_used_again |= known.first_use != &use;
    return variable(binding.variable, use.span);
  }
  if (binding.argument == nullptr) return binding.value;
  const Node& argument = *binding.argument;
  want.wildcards = nullptr;
  const bool may_be_term = depends_on_place(argument, *binding.caller);
  const bool is_passed_on = may_be_term && find(argument.text, *binding.caller) != nullptr;
  DraftId& shared =
      may_be_term && !is_passed_on && is_term(argument, want) ? binding.term : binding.value;
  if (shared == none || is_passed_on) shared = expression(argument, *binding.caller, want);
  return shared;
}

DraftId Draft::wildcard(const Node& node, Want want) {
  if (want.wildcards == nullptr) {
    throw Error(node.span, "`_` can stand only for an argument or the value of an atom",
                "use a variable here");
  }
  want.wildcards->push_back(new_variable(node));
  return variable(want.wildcards->back(), node.span);
}

// Whether it might be a term in one place, and a value or a slip in another.
bool Draft::depends_on_place(const Node& node, Scope& scope) const {
  const Node* meant = &node;
  for (Scope* within = &scope; meant->is_named() && !meant->is(Tag::call);) {
    const Binding* binding = meant->backquoted ? nullptr : find(meant->text, *within);
    if (binding == nullptr) break;
    if (binding->argument == nullptr) return false;
    meant = binding->argument;
    within = binding->caller;
  }
  if (!meant->is_named() || is_variable(*meant)) return false;
  const Declaration* declared = context.find(meant->text);
  if (declared == nullptr && is_claim_) declared = context.find_claim(meant->text);
  return context.is_element(*meant) ||
         (declared == nullptr ? !is_built_in(*meant) : declared->is_state());
}

bool Draft::is_term(const Node& node, Want want) {
  Model& model = context.model;
  const bool is_element = context.is_element(node);
  Declaration* declared =
      context.declares(node.text, Tag::sort) ? nullptr : context.find(node.text);
  const bool is_open = want.sort != none && context.sorts.is_open(want.sort);
  const bool is_claimed = may_span_time() && context.find_claim(node.text) != nullptr;
  if (declared == nullptr && !is_built_in(node) && !is_claimed) return is_element || is_open;
  // A property must be able to spell whatever term a rule can.
  if (declared == nullptr && is_open && (is_claimed || is_claim_word(node))) return true;
  const bool is_parameter = context.declares(node.text, Tag::parameter) && node.size() == 0;
  if (want.sort == none) {
    if (is_parameter && is_element && want.takes_either) ambiguous(node);
    return false;
  }
  if (!is_element) return is_open && declared != nullptr && declared->is_state();
  if (!context.sorts.arguments(want.sort, model.terms.symbol(node.text), node.size())) return false;
  if (is_parameter && !declared->is_borrowed &&
      declared->progress != Declaration::Progress::started) {
    const Value value = model.parameters[context.need(*declared, node.span).id].value;
    context.parameters[declared->id].shapes_model |= model.sorts[want.sort].type != Type::term;
    if (value != model.terms.name(node.text) &&
        model.sorts.contains(want.sort, canonical(value), model.terms)) {
      ambiguous(node);
    }
  }
  return true;
}

DraftId Draft::term(const Node& node, Scope& scope, Want want) {
  std::optional<std::vector<SortId>> sorts;
  if (want.sort != none) {
    sorts = context.sorts.arguments(want.sort, context.model.terms.symbol(node.text), node.size());
  }
  std::vector<DraftId> arguments;
  for (const Node& argument : node.children) {
    const SortId sort = sorts ? (*sorts)[arguments.size()] : none;
    arguments.push_back(expression(argument, scope, {sort, true, want.wildcards}));
  }
  return compound(node, std::move(arguments));
}

DraftId Draft::compound(const Node& name, std::vector<DraftId> arguments) {
  const Symbol functor = context.model.terms.symbol(name.text);
  std::vector<Value> values;
  for (const DraftId id : arguments) {
    const Value value = nodes_[id].constant;
    if (nodes_[id].op != Op::constant || !value.is_definite() || value.is(Kind::truth)) {
      return add(Op::compound, std::move(arguments), name.span, functor);
    }
    values.push_back(canonical(value));
  }
  // Functions can double a term at each call, and whoever prints it pays for all of it.
  const DraftId id = add(Op::compound, std::move(arguments), name.span, functor);
  nodes_[id] = {.constant = context.model.terms.make(functor, values), .span = name.span};
  return id;
}

StateId Draft::state_of(const Node& atom) {
  const StateId id = context.need(*context.find(atom.text), atom.span).id;
  const State& state = context.model.states[id];
  const std::size_t count = state.arguments.size();
  const bool is_valued = state.type != Type::truth;
  if (atom.size() == count || (is_valued && atom.size() == count + 1)) return id;
  throw Error(Diagnostic{
      atom.span,
      fmt::format("`{}` takes {}{}, but here it has {}", atom.text, arguments_text(count),
                  is_valued ? " and a value" : "", atom.size()),
      !is_valued && atom.size() == count + 1 && state.role == State::Role::declared
          ? fmt::format("to give it values, declare their sort: `state {}: real`",
                        signature(context.model, id))
          : "",
      {{state.span, fmt::format("it is declared as `{}`", signature(context.model, id))}}});
}

DraftId Draft::atom(const Node& node, Scope& scope) {
  const StateId id = state_of(node);
  // A copy, because reading the arguments may add states.
  const State state = context.model.states[id];
  if (state.role == State::Role::defined) definitions_read.push_back(id);
  const Op op = state.type == Type::truth              ? Op::holds
                : node.size() > state.arguments.size() ? Op::has_value
                                                       : Op::value_of;
  std::vector<VariableId> wildcards;
  std::vector<DraftId> operands;
  for (const Node& argument : node.children) {
    const bool is_value = operands.size() == state.arguments.size();
    operands.push_back(place(argument, scope,
                             is_value ? state.values : state.arguments[operands.size()], Use::read,
                             &wildcards));
  }
  const DraftId read = add(op, std::move(operands), node.span, id);
  if (wildcards.empty()) return read;
  if (op == Op::value_of && !context.untyped[id]) {
    throw Error(node.span,
                fmt::format("`_` leaves it open which value of `{}` is meant", node.text),
                "write the atom with its value last, or use an aggregate such as `sum`");
  }
  return add({.op = Op::exists, .operands = {read}, .locals = wildcards, .span = node.span});
}

DraftId Draft::place(const Node& node, Scope& scope, SortId sort, Use use,
                     std::vector<VariableId>* wildcards) {
  // The `anything` of a definition only means that no more is known; it welcomes no new names.
  const bool is_vague = sort == Sorts::anything && !context.has_open_terms;
  const DraftId id = expression(node, scope, {is_vague ? none : sort, true, wildcards});
  // A function may guard against a number that it cannot look up.
  const bool is_passed_number =
      use == Use::read && node.is_named() && nodes_[id].constant.is_number();
  if (!is_passed_number) attempt(node.span, [&] { constrain(id, sort, use); });
  return id;
}

// The sort that a node is known to lie in so far, or `none`.
SortId Draft::sort_of(DraftId id) {
  const Expr& node = nodes_[id];
  if (passes_value_on(node.op)) return sort_of(node.operands[0]);
  SortId sort = none;
  switch (node.op) {
    case Op::variable:
      if (facts(node.ref).is_placed) sort = context.model.variables[node.ref].sort;
      break;
    case Op::constant:
      if (!node.constant.is_definite()) sort = Sorts::anything;
      break;
    case Op::parameter: sort = context.parameters[node.ref].sort; break;
    case Op::start:
      if (emitted.contains(id)) sort = node.ref;
      break;
    case Op::value_of: sort = context.model.states[node.ref].values; break;
    case Op::step_before:
    case Op::previous: return sort_of(node.operands[0]);
    case Op::conditional: return sort_of(node.operands[1]);
    default: break;
  }
  return sort == Sorts::anything && !context.has_open_terms ? none : sort;
}

void Draft::reject(const Node& node, Want want) const {
  const std::string& name = node.text;
  if (context.declares(name, Tag::sort)) {
    throw Error(node.name_span(), fmt::format("`{}` is a sort, and cannot stand here", name),
                fmt::format("to range over it, write `X in {}`", name));
  }
  if (const auto* arities = context.element_arities(name)) {
    throw Error(node.span, fmt::format("the term `{}` takes {}, but here it has {}", name,
                                       arguments_text(*arities->begin()), node.size()));
  }
  const bool wants_element = want.sort != none && context.model.sorts[want.sort].type == Type::term;
  if (is_claim_word(node) && !wants_element && !context.program.excuses(name)) {
    require_claim(node.name_span(), fmt::format("`{}`", name));
  }
  std::vector<std::string> others = built_in_names();
  if (std::ranges::count(others, name) > 0) {
    throw Error(node.span, node.is(Tag::call) ? fmt::format("`{}` takes no arguments", name)
                                              : fmt::format("`{}` needs arguments", name));
  }
  if (want.sort != none) {
    std::ranges::move(functors_in(context.model, want.sort), std::back_inserter(others));
  }
  if (is_claim_) {
    for (const Declaration& claim : context.claims) others.push_back(claim.name);
    others.insert(others.end(), {"always", "eventually", "historically", "once"});
  }
  if (!node.is(Tag::call)) {
    for (const VariableId id : variables_) others.push_back(context.model.variables[id].name);
    for (const Scope& scope : scopes_) {
      if (scope.sees_outer) continue;
      for (const auto& argument : scope.names) others.emplace_back(argument.first);
    }
  }
  std::string advice = context.guess(
      name, {Tag::state, Tag::definition, Tag::parameter, Tag::function}, std::move(others));
  if (advice.empty()) advice = context.guess_element(name);
  if (node.is(Tag::variable)) {
    context.unknown(node, fmt::format("nothing binds `{}` here", name),
                    !advice.empty() ? advice
                    : is_claim_     ? fmt::format("bind it, as in `forall {} in Sort:`", name)
                                    : "declare it as a parameter, make it an argument, or bind it "
                                      "with `exists` or in an aggregate");
  }
  if (advice.empty() && want.wildcards != nullptr && !node.is(Tag::call)) {
    advice = fmt::format("if it is a variable, start it with a capital: `{}`",
                         syntax::capitalised(name));
  } else if (advice.empty() && node.is(Tag::call) && (name == "and" || name == "or")) {
    advice = "write `a & b` and `a | b`";
  } else if (name == "inf" || name == "infinity") {
    advice = "numbers are finite: write a large one, such as `1e9`";
  } else if (advice.empty() && (name == "random" || name == "rand")) {
    advice = "draws are `uniform(a, b)`, `normal(m, s)` and `chance(p)`";
  } else if (advice.empty() && !want.takes_either) {
    advice = "declare it with `state`, `param`, `define` or `function`";
  }
  context.unknown(node,
                  wants_element ? fmt::format("`{}` is not in the sort `{}`", name,
                                              context.model.sorts[want.sort].name)
                                : fmt::format("`{}` is not declared", name),
                  advice);
}

}  // namespace ensue::resolve
