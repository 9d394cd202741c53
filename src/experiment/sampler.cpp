#include "experiment/sampler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/spelling.hpp"
#include "table/term_text.hpp"
#include "trace/curves.hpp"
#include "trace/ticks.hpp"

namespace ensue::experiment {
namespace {

bool is_within_sorts(const Model& model, StateId state, Value atom) {
  return state != none &&
         std::ranges::equal(model.states[state].arguments, model.terms.arguments(atom),
                            [&](SortId sort, Value value) {
                              return model.sorts.contains(sort, value, model.terms);
                            });
}

}  // namespace

Value atom_named(const Model& model, const std::string& name, bool has_curves) {
  return term_from_text(name, model.terms, has_curves ? Numbers::as_written : Numbers::canonical);
}

StateId state_of(const Model& model, Value atom) {
  for (StateId id = 0; id < model.states.size(); ++id) {
    const State& state = model.states[id];
    if (state.role != State::Role::memory && !state.is_borrowed &&
        model.terms.has_form(atom, state.name, state.arguments.size())) {
      return id;
    }
  }
  return none;
}

bool names_atom(const Model& model, const std::string& name, bool has_curves) {
  const Value atom = atom_named(model, name, has_curves);
  if (!atom.is(Kind::term)) return false;
  return has_curves ? std::ranges::count(model.states, model.terms.functor(atom), &State::name) > 0
                    : is_within_sorts(model, state_of(model, atom), atom);
}

Diagnostic unknown_atom(const Model& model, const std::string& name, Span span) {
  constexpr std::size_t most_listed = 1000;
  std::vector<std::string> known;
  for (const State& state : model.states) {
    if (state.role == State::Role::memory) continue;
    const std::size_t atoms = model.sorts.count(state.arguments);
    if (atoms > most_listed) known.push_back(model.terms.spelling(state.name));
    for (std::size_t i = 0; atoms <= most_listed && i < atoms; ++i) {
      known.push_back(model.terms.text(state.name, model.sorts.tuple(state.arguments, i)));
    }
  }
  const std::string close = suggest(name, known);
  return {span, fmt::format("the model has no atom `{}`", name),
          close.empty() ? "name one atom as a trace's column does, like `level(3)`" : close};
}

Sampler::Sampler(const Model& model, const std::vector<std::string>& atoms,
                 std::span<const Time> times, bool has_curves)
    : model_(model), times_(times), has_curves_(has_curves) {
  for (const std::string& name : atoms) {
    const Value atom = atom_named(model, name, has_curves);
    const StateId state = state_of(model, atom);
    watched_of_.emplace(atom.as_term(), watched_.size());
    // Where a sort's size is varied, some runs do not have the atom at all.
    watched_.push_back({atom, is_within_sorts(model, state, atom)
                                  ? model.fallback(state, model.terms.arguments(atom))
                                  : Value()});
  }
}

void Sampler::begin(const Clock& clock) {
  for (const Time time : times_) ticks_.push_back(tick_at(clock, time));
  if (times_.empty()) ticks_.push_back(clock.start_of(clock.steps() - 1));
  samples_.resize(ticks_.size() * watched_.size());
  while (!ticks_.empty() && (ticks_.back() == clock.end || watched_.empty())) ticks_.pop_back();
}

bool Sampler::follows(StateId state) const {
  return model_.states[state].role != State::Role::memory &&
         std::ranges::any_of(watched_, [&](const Watched& watched) {
           return model_.terms.functor(watched.atom) == model_.states[state].name;
         });
}

ColumnId Sampler::column(StateId state, Values arguments) {
  Terms& terms = model_.terms;
  const Value atom = terms.make(model_.states[state].name, arguments);
  auto found = watched_of_.find(atom.as_term());
  Value number;
  if (found == watched_of_.end() && has_curves_) {
    const CutAtom cut = cut_number(terms, model_.states[state].name, arguments, {});
    number = cut.number;
    if (number.is_number()) found = watched_of_.find(without_hole(terms, cut.stem).as_term());
  }
  if (found == watched_of_.end()) return none;
  const auto [entry, is_new] = source_of_.try_emplace(atom.as_term(), sources_.size());
  if (is_new) sources_.push_back({found->second, number});
  return entry->second;
}

Tick Sampler::next_wanted(Tick now) const {
  const auto next = std::ranges::lower_bound(ticks_, now);
  return next == ticks_.end() ? never : *next;
}

void Sampler::set(ColumnId column, Value value) {
  const Value number = sources_[column].number;
  Watched& watched = watched_[sources_[column].watched];
  if (!number.is_number()) {
    watched.value = value;
    return;
  }
  std::erase(watched.numbers, number);
  if (value.is_true()) watched.numbers.push_back(number);
  watched.value = watched.numbers.size() == 1 ? watched.numbers.front() : Value();
}

void Sampler::clear() {
  for (Watched& watched : watched_) watched = {watched.atom, watched.fallback};
}

void Sampler::hold(Tick from, Tick to) {
  for (std::size_t row = std::ranges::lower_bound(ticks_, from) - ticks_.begin();
       row < ticks_.size() && ticks_[row] < to; ++row) {
    for (std::size_t i = 0; i < watched_.size(); ++i) {
      samples_[(row * watched_.size()) + i] = watched_[i].value;
    }
  }
}

}  // namespace ensue::experiment
