#include "legacy/lt/atoms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "legacy/lt/connectives.hpp"
#include "legacy/prolog/text.hpp"

namespace ensue::legacy {
namespace {

bool takes_any_arguments(const Pattern& pattern) {
  std::set<std::uint32_t> labels;
  return std::ranges::all_of(pattern.arguments, [&](const Pattern& part) {
    return part.shape == Pattern::Shape::wildcard &&
           (part.label == none || labels.insert(part.label).second);
  });
}

[[noreturn]] void refuse_atom(const Term& term, Span span) {
  throw Error(span, fmt::format("`{}` is not an atom", text_of(term)),
              term.is_number() || is_evaluated(term) ? "a number can only be an argument" : "");
}

}  // namespace

Atoms::Atoms(Model& model, Expressions& expressions, const std::vector<Term>& cwa_entries)
    : model_(model), expressions_(expressions) {
  for (const Term& entry : cwa_entries) closed_.push_back(pattern_of(entry[0], model.terms));
}

StateId Atoms::state(Symbol name, std::size_t arity, Span first_use) {
  const auto [entry, is_new] = states_.try_emplace({name, arity}, model_.states.size());
  if (!is_new) return entry->second;
  State state{.name = name, .arguments = std::vector(arity, Sorts::anything), .span = first_use};
  for (const Pattern& pattern : closed_) {
    const bool is_for_state = pattern.shape == Pattern::Shape::compound &&
                              pattern.functor == name && pattern.arguments.size() == arity;
    if (pattern.shape == Pattern::Shape::wildcard ||
        (is_for_state && takes_any_arguments(pattern))) {
      state.fallback = Value::truth(false);
      state.closed.clear();
      break;
    }
    if (is_for_state) state.closed.push_back(pattern);
  }
  model_.states.push_back(std::move(state));
  return entry->second;
}

Atom Atoms::lower(const Term& term, Scope& scope, Expressions::Place place) {
  if (find_variable(term, scope) != nullptr) {
    const Value whole = model_[expressions_.argument(term, scope, place)].constant;
    const Term spelt = term_of(whole, model_.terms, term.span);
    if (spelt.is_number() || is_connective(spelt)) refuse_atom(spelt, term.span);
    Atom atom{state(model_.terms.functor(whole), spelt.arguments.size(), term.span), {}};
    for (const Value part : model_.terms.arguments(whole)) {
      atom.arguments.push_back(model_.add_constant(part, term.span));
    }
    return atom;
  }
  if (term.is_wildcard()) refuse_wildcards(term);
  if (term.is_number() || is_evaluated(term)) refuse_atom(term, term.span);
  Atom atom{state(model_.terms.symbol(term.name), term.arguments.size(), term.span), {}};
  for (const Term& part : term.arguments) {
    atom.arguments.push_back(expressions_.argument(part, scope, place));
  }
  return atom;
}

bool Atoms::may_match(const Pattern& pattern, const std::vector<ExprId>& arguments) const {
  return std::ranges::equal(pattern.arguments, arguments,
                            [&](const Pattern& part, ExprId id) { return may_match(part, id); });
}

bool Atoms::may_match(const Pattern& pattern, ExprId argument) const {
  const Expr& node = model_[argument];
  if (node.op == Op::constant) {
    return Pattern{Pattern::Shape::compound, 0, {pattern}}.matches(model_.terms, 0,
                                                                   {&node.constant, 1});
  }
  if (node.op != Op::compound || pattern.shape == Pattern::Shape::wildcard) return true;
  return pattern.functor == node.ref && may_match(pattern, node.operands);
}

bool Atoms::may_be_closed(const Atom& atom) const {
  const State& state = model_.states[atom.state];
  return state.fallback.is_false() ||
         std::ranges::any_of(state.closed, [&](const Pattern& pattern) {
           return may_match(pattern, atom.arguments);
         });
}

bool Atoms::is_closed(const Atom& atom) const {
  // What is not known yet is a value that only a wildcard matches, and that equals no other.
  std::vector<Value> values;
  values.reserve(atom.arguments.size());
  for (const ExprId id : atom.arguments) {
    values.push_back(model_[id].op == Op::constant ? model_[id].constant : Value::absent(id));
  }
  return model_.fallback(atom.state, values).is_false();
}

}  // namespace ensue::legacy
