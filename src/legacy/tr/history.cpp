#include "legacy/tr/history.hpp"

#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "base/limits.hpp"

namespace ensue::legacy {
namespace {

std::uint32_t& slot_of(Value term, std::vector<std::uint32_t>& slots) {
  if (term.as_term() >= slots.size()) slots.resize((std::size_t{term.as_term()} * 2) + 1, none);
  return slots[term.as_term()];
}

// A default makes atoms hold that no engine ever reports.
bool has_default(const State& state) {
  return state.fallback.is_definite() && !state.fallback.is_false();
}

bool is_listed_whole(const Model& model, const State& state) {
  return !has_default(state) || model.sorts.count(state.arguments) <= limits::atoms;
}

}  // namespace

void History::add(Value atom, Tick from, Tick to, Value truth) {
  std::uint32_t& position = slot_of(atom, atom_of_term_);
  if (position == none) {
    position = static_cast<std::uint32_t>(atoms_.size());
    atoms_.push_back({atom, from});
  }
  ranges_.push_back({from, to, atoms_[position].latest, truth.is_definite(), truth.is_true()});
  atoms_[position].latest = static_cast<std::uint32_t>(ranges_.size() - 1);
}

void History::close(const Term& pattern) {
  closed_.push_back(pattern);
  closed_patterns_.push_back(pattern_of(pattern, *terms_));
}

bool History::is_closed(Value atom) const {
  return std::ranges::any_of(closed_patterns_, [&](const Pattern& pattern) {
    return pattern.shape == Pattern::Shape::wildcard ||
           pattern.matches(*terms_, terms_->functor(atom), terms_->arguments(atom));
  });
}

void Chronicler::begin(const Clock& clock) {
  history_.clock = clock;
  for (StateId id = 0; id < model_.states.size(); ++id) {
    const State& state = model_.states[id];
    if (!follows(id) || !has_default(state) || !is_listed_whole(model_, state)) continue;
    const std::size_t count = model_.sorts.count(state.arguments);
    for (std::size_t i = 0; i < count; ++i) column(id, model_.sorts.tuple(state.arguments, i));
  }
}

bool Chronicler::follows(StateId state) const {
  const auto may_match = [&](const Pattern& pattern) {
    const bool has_functor =
        pattern.shape == Pattern::Shape::compound || pattern.shape == Pattern::Shape::functor;
    return !has_functor || pattern.functor == model_.states[state].name;
  };
  return model_.states[state].role != State::Role::memory &&
         (wanted_.empty() || std::ranges::any_of(wanted_, may_match));
}

ColumnId Chronicler::column(StateId state, Values arguments) {
  const Symbol name = model_.states[state].name;
  const auto matches = [&](const Pattern& p) { return p.matches(model_.terms, name, arguments); };
  if (!wanted_.empty() && std::ranges::none_of(wanted_, matches)) return none;
  const Value fallback = model_.fallback(state, arguments);
  const Value atom = model_.terms.make(name, arguments);
  ColumnId& id = slot_of(atom, column_of_term_);
  if (id != none) return id;
  if (free_.empty()) {
    free_.push_back(columns_.size());
    columns_.emplace_back();
  }
  id = free_.back();
  free_.pop_back();
  columns_[id] = {atom, state, fallback, fallback, history_.clock.start, fallback};
  return id;
}

// A column that holds a default still has a range to end.
void Chronicler::forget(ColumnId column) {
  const Column& known = columns_[column];
  if (known.held != known.fallback || has_default(model_.states[known.state])) return;
  slot_of(known.atom, column_of_term_) = none;
  free_.push_back(column);
}

void Chronicler::set(ColumnId column, Value value) {
  columns_[column].next = canonical(value);
  changed_.push_back(column);
}

void Chronicler::clear() {
  for (ColumnId id = 0; id < columns_.size(); ++id) set(id, columns_[id].fallback);
}

void Chronicler::hold(Tick from, Tick /*to*/) {
  for (const ColumnId id : changed_) {
    Column& column = columns_[id];
    if (column.next == column.held) continue;
    end_range(column, from);
    column.held = column.next;
    column.since = from;
  }
  changed_.clear();
}

void Chronicler::finish() {
  for (const Column& column : columns_) end_range(column, history_.clock.end);
}

void Chronicler::end_range(const Column& column, Tick end) {
  if (column.since == end || !column.held.is_definite()) return;
  if (model_.states[column.state].type == Type::truth) {
    const bool goes_without_saying = column.held.is_false() && column.fallback.is_false();
    if (!goes_without_saying) history_.add(column.atom, column.since, end, column.held);
    return;
  }
  Terms& terms = model_.terms;
  const Values arguments = terms.arguments(column.atom);
  absl::InlinedVector<Value, 6> parts(arguments.begin(), arguments.end());
  parts.push_back(column.held);
  history_.add(terms.make(terms.functor(column.atom), parts), column.since, end,
               Value::truth(true));
}

std::vector<Term> closed_states(const Model& model) {
  std::vector<Term> patterns;
  for (const State& state : model.states) {
    const bool is_valued = state.type != Type::truth;
    const bool is_open = !is_valued && !state.fallback.is_definite();
    if (state.role == State::Role::memory || is_open || !is_listed_whole(model, state)) continue;
    const Term any{.name = "_", .shape = Term::Shape::wildcard};
    patterns.push_back({model.terms.spelling(state.name),
                        std::vector<Term>(state.arguments.size() + (is_valued ? 1 : 0), any)});
  }
  return patterns;
}

}  // namespace ensue::legacy
