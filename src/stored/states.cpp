// The part of StateChooser that chooses columns. filling.cpp makes a trace of what was read.
#include "stored/states.hpp"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/spelling.hpp"

namespace ensue {
namespace {

using AtomSet = absl::flat_hash_set<Value, ValueHash>;

// Past this, `ensue run` too leaves out the columns of a relation that never leave their default.
constexpr std::size_t most_listed_atoms = 10'000;

void add_names(Value term, const Terms& terms, std::vector<std::string>& names) {
  if (!term.is(Kind::term)) return;
  names.push_back(terms.spelling(terms.functor(term)));
  for (const Value part : terms.arguments(term)) add_names(part, terms, names);
}

// Whether some value for its wildcard puts the term in the sort.
bool may_lie_in(const Model& model, SortId id, const legacy::Term& term) {
  const Sort& sort = model.sorts[id];
  if (term.is_wildcard() || sort.shape == Sort::Shape::anything) return true;
  if (legacy::find_within(term, std::mem_fn(&legacy::Term::is_wildcard)) == nullptr) {
    return model.sorts.contains(id, legacy::value_of(term, model.terms), model.terms);
  }
  const auto may_be = [&](SortId part, const legacy::Term& x) {
    return may_lie_in(model, part, x);
  };
  if (sort.shape == Sort::Shape::form) {
    return term.is(model.terms.spelling(sort.form.functor)) &&
           std::ranges::equal(sort.form.arguments, term.arguments, may_be);
  }
  const Symbol functor = model.terms.symbol(term.name);
  return std::ranges::any_of(sort.parts, [&](SortId part) { return may_be(part, term); }) ||
         std::ranges::any_of(sort.elements, [&](Value element) {
           return model.terms.has_form(element, functor, term.arguments.size());
         });
}

// The places where properties and measures read a state.
std::vector<const Expr*> reads_in(const Model& model) {
  std::vector<ExprId> open;
  open.reserve(model.properties.size() + model.measures.size());
  for (const Property& property : model.properties) open.push_back(property.formula);
  for (const Measure& measure : model.measures) open.push_back(measure.value);
  std::vector<bool> seen(model.exprs.size());
  std::vector<const Expr*> reads;
  while (!open.empty()) {
    const ExprId id = open.back();
    open.pop_back();
    if (id == none || seen[id]) continue;
    seen[id] = true;
    if (reads_state(model[id].op)) reads.push_back(&model[id]);
    open.insert(open.end(), model[id].operands.begin(), model[id].operands.end());
  }
  return reads;
}

// An atom that the read may ask for, and that is not among those present.
std::optional<Value> missing_atom(const Model& model, const Expr& read, const AtomSet& present) {
  const State& state = model.states[read.ref];
  std::vector<Value> arguments;
  std::vector<SortId> free_sorts;
  for (const ExprId id : arguments_of(read)) {
    const Expr& argument = model[id];
    if (argument.op != Op::constant && argument.op != Op::variable) return std::nullopt;
    if (argument.op == Op::variable) free_sorts.push_back(model.variables[argument.ref].sort);
    arguments.push_back(argument.constant);
  }
  const std::size_t all = model.sorts.count(state.arguments);
  const std::size_t count = model.sorts.count(free_sorts);
  if (all == SIZE_MAX || count > all || (all > most_listed_atoms && arguments.size() > 1)) {
    return std::nullopt;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const std::vector<Value> tuple = model.sorts.tuple(free_sorts, i);
    std::vector<Value> parts = arguments;
    auto next = tuple.begin();
    for (Value& part : parts) part = part.is_definite() ? part : *next++;
    const auto is_inside = [&](SortId sort, Value part) {
      return model.sorts.contains(sort, part, model.terms);
    };
    const Value atom = model.terms.make(state.name, parts);
    if (!present.contains(atom) && std::ranges::equal(state.arguments, parts, is_inside)) {
      return atom;
    }
  }
  return std::nullopt;
}

}  // namespace

StateChooser::StateChooser(const Model& model, const std::vector<bool>& wanted)
    : model_(model), wanted_(wanted) {
  for (StateId id = 0; id < model.states.size(); ++id) {
    const State& state = model.states[id];
    if (wanted[id]) states_.try_emplace({state.name, state.arguments.size()}, id);
  }
}

std::vector<std::string> StateChooser::names() const {
  std::vector<std::string> names;
  absl::flat_hash_set<SortId> sorts;
  for (StateId id = 0; id < model_.states.size(); ++id) {
    names.push_back(model_.name_of(id));
    for (const SortId sort : model_.states[id].arguments) {
      if (!wanted_[id] || !sorts.insert(sort).second) continue;
      for (const Value element : model_.sorts[sort].elements) {
        add_names(element, model_.terms, names);
      }
    }
  }
  return names;
}

std::optional<StateId> StateChooser::state_named(Symbol name, std::size_t arity) const {
  const auto found = states_.find({name, arity});
  return found == states_.end() ? std::nullopt : std::optional(found->second);
}

bool StateChooser::fits(StateId state, Values arguments) const {
  return std::ranges::equal(model_.states[state].arguments, arguments, [&](SortId sort, Value x) {
    return model_.sorts.contains(sort, x, model_.terms);
  });
}

// The state of which a whole atom speaks, with the value last.
std::optional<StateId> StateChooser::state_of(Value atom) const {
  const Symbol name = model_.terms.functor(atom);
  const std::size_t arity = model_.terms.arguments(atom).size();
  const auto is_truth = [&](StateId id) { return model_.states[id].type == Type::truth; };
  if (const auto state = state_named(name, arity); state && is_truth(*state)) return state;
  if (const auto state = state_named(name, arity - 1); state && !is_truth(*state)) return state;
  return std::nullopt;
}

std::optional<StateChooser::Fact> StateChooser::fact_of(Value atom) const {
  const std::optional<StateId> state = state_of(atom);
  if (!state) return std::nullopt;
  const Values parts = model_.terms.arguments(atom);
  Fact fact{*state, {parts.begin(), parts.end()}, {}};
  for (Value& part : fact.arguments) part = canonical_term(part, model_.terms);
  if (model_.states[*state].type != Type::truth) {
    fact.value = fact.arguments.back();
    fact.arguments.pop_back();
  }
  return fits(*state, fact.arguments) ? std::optional(std::move(fact)) : std::nullopt;
}

// The checker has the model itself for definitions and facts.
bool StateChooser::must_be_stored(StateId state) const {
  const auto is_fact = [&](const Setting& setting) {
    return setting.when == Setting::When::throughout &&
           std::ranges::count(setting.effects, state, &Effect::state) > 0;
  };
  return wanted_[state] && model_.states[state].role == State::Role::declared &&
         std::ranges::none_of(model_.settings, is_fact);
}

Diagnostic StateChooser::missing(StateId state, Span place, std::string message,
                                 std::string suggestion) const {
  return {place,
          std::move(message),
          std::move(suggestion),
          {{model_.states[state].span, "it is declared here"}}};
}

std::optional<Reading> StateChooser::reading_for(const ColumnHeading& heading) const {
  Terms& terms = model_.terms;
  const Values arguments = terms.arguments(heading.atom);
  const auto id = state_named(terms.functor(heading.atom), arguments.size());
  if (id && fits(*id, arguments)) {
    const State& state = model_.states[*id];
    if (state.type == Type::truth) {
      return Reading{.cells = Reading::Cells::truths, .persists = state.persistent};
    }
    return Reading{Reading::Cells::elements, state.values, state.fallback, state.persistent};
  }
  for (const Value form : heading.forms) {
    const std::optional<StateId> state = state_of(form);
    if (!state) continue;
    std::vector<SortId> sorts = model_.states[*state].arguments;
    if (model_.states[*state].type != Type::truth) sorts.push_back(model_.states[*state].values);
    const legacy::Term whole = open_form(form, terms);
    const auto may_be = [&](SortId sort, const legacy::Term& part) {
      return may_lie_in(model_, sort, part);
    };
    if (!std::ranges::equal(sorts, whole.arguments, may_be)) continue;
    return Reading{
        .cells = has_value_place(form, terms) ? Reading::Cells::alike : Reading::Cells::truths,
        .forms = {form}};
  }
  return std::nullopt;
}

std::vector<std::optional<Reading>> StateChooser::choose(std::span<const ColumnHeading> headings,
                                                         Span header) {
  std::vector<std::optional<Reading>> readings;
  AtomSet present;
  std::vector<bool> is_named(model_.states.size());
  std::vector<bool> is_settled(model_.states.size());
  for (const ColumnHeading& heading : headings) {
    const std::optional<Reading>& reading = readings.emplace_back(reading_for(heading));
    if (!reading) continue;
    if (reading->forms.empty()) {
      present.insert(heading.atom);
      is_named[*state_named(model_.terms.functor(heading.atom),
                            model_.terms.arguments(heading.atom).size())] = true;
    } else {
      is_settled[*state_of(reading->forms.front())] = true;
    }
  }

  Diagnostics errors;
  const auto refuse = [&](StateId state, const std::string& column) {
    std::vector<std::string> spare;
    for (const ColumnHeading& heading : headings) {
      if (!present.contains(heading.atom)) spare.push_back(model_.terms.text(heading.atom));
    }
    errors.push_back(missing(state, header, fmt::format("this trace has no column `{}`", column),
                             suggest(column, spare)));
    is_settled[state] = true;
  };
  for (const Expr* read : reads_in(model_)) {
    if (is_settled[read->ref] || (!is_named[read->ref] && !must_be_stored(read->ref))) continue;
    if (const auto atom = missing_atom(model_, *read, present)) {
      refuse(read->ref, model_.terms.text(*atom));
    }
  }
  for (StateId state = 0; state < model_.states.size(); ++state) {
    if (is_named[state] || is_settled[state] || !must_be_stored(state)) continue;
    const bool has_arguments = !model_.states[state].arguments.empty();
    refuse(state, model_.name_of(state) + (has_arguments ? "(...)" : ""));
  }
  throw_if_errors(errors);
  return readings;
}

}  // namespace ensue
