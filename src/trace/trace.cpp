#include "trace/trace.hpp"

#include <algorithm>

#include "trace/rewriting.hpp"

namespace ensue {

Trace::Trace(const Model& model, std::vector<bool> wanted)
    : covers(model.states.size()),
      model_(&model),
      wanted_(std::move(wanted)),
      of_state_(model.states.size()) {}

Column& Trace::column(StateId state, Values arguments) {
  const Value fallback = model_->fallback(state, arguments);
  const Value atom = model_->terms.make(model_->states[state].name, arguments);
  if (atom.as_term() >= of_term_.size()) of_term_.resize(std::size_t{atom.as_term()} + 1);
  Column*& column = of_term_[atom.as_term()];
  if (column == nullptr) {
    column = &columns_.emplace_back(atom, fallback);
    of_state_[state].push_back(column);
    covers[state] = true;
  }
  return *column;
}

const Column* Trace::find(StateId state, Values arguments) const {
  const TermId atom = model_->terms.make(model_->states[state].name, arguments).as_term();
  return atom < of_term_.size() ? of_term_[atom] : nullptr;
}

void Trace::refine(Tick factor) {
  const Clock scale{.ticks_per_unit = factor};
  for (Tick* tick : {&clock.ticks_per_unit, &clock.start, &clock.end, &clock.step}) {
    *tick = scale.ticks(*tick);
  }
  for (Tick& step : steps) step *= factor;
  for (Column& column : columns_) column.refine(factor);
}

TraceKeeper::TraceKeeper(const Model& source, Trace& trace)
    : source_(source), trace_(trace), targets_(source.states.size(), none) {
  const Model& model = trace.model();
  for (StateId target = 0; target < model.states.size(); ++target) {
    if (!trace.wants(target)) continue;
    const auto is_same = [&](const State& state) {
      if (&source == &model) return &state == &model.states[target];
      return source.terms.spelling(state.name) == model.name_of(target) &&
             state.arguments.size() == model.states[target].arguments.size();
    };
    const auto state = std::ranges::find_if(source.states, is_same);
    if (state == source.states.end()) continue;
    targets_[state - source.states.begin()] = target;
    trace.covers[target] = true;
  }
  for (const Parameter& parameter : source.parameters) {
    trace.parameters.emplace_back(model.terms.symbol(parameter.name), translate(parameter.value));
  }
}

void TraceKeeper::begin(const Clock& clock) {
  trace_.clock = clock;
  // Where two models differ in a default, even the atoms that the run never sets need a column.
  for (StateId state = 0; state < targets_.size(); ++state) {
    if (!follows(state)) continue;
    const State& declared = source_.states[state];
    const std::size_t count = source_.sorts.count(declared.arguments);
    const Value fallback = trace_.model().states[targets_[state]].fallback;
    if (count == SIZE_MAX || translate(declared.fallback) == fallback) continue;
    for (std::size_t i = 0; i < count; ++i) {
      column(state, source_.sorts.tuple(declared.arguments, i));
    }
  }
}

Value TraceKeeper::translate(Value value) {
  Terms& terms = trace_.model().terms;
  if (!value.is(Kind::term) || &terms == &source_.terms) return value;
  if (value.as_term() >= translations_.size()) translations_.resize(value.as_term() + 1UL);
  Value& known = translations_[value.as_term()];
  if (!known.is_definite()) known = carried_over(value, source_.terms, terms);
  return known;
}

ColumnId TraceKeeper::column(StateId state, Values arguments) {
  absl::InlinedVector<Value, 6> parts;
  for (const Value argument : arguments) parts.push_back(translate(argument));
  const Value fallback = translate(source_.fallback(state, arguments));
  Column& column = trace_.column(targets_[state], parts);
  const TermId atom = column.atom().as_term();
  if (atom >= kept_of_term_.size()) kept_of_term_.resize(atom + 1UL, none);
  if (kept_of_term_[atom] == none) {
    kept_of_term_[atom] = static_cast<ColumnId>(kept_.size());
    kept_.push_back({&column, fallback});
    column.set(trace_.clock.start, fallback);
  }
  return kept_of_term_[atom];
}

// Many values may come between two holds, if another observer wants more times than this one.
void TraceKeeper::put_off(ColumnId column, Value value) {
  kept_[column].next = value;
  if (!std::exchange(kept_[column].is_pending, true)) pending_.push_back(column);
}

void TraceKeeper::set(ColumnId column, Value value) {
  put_off(column, value.is(Kind::term) ? translate(value) : value);
}

void TraceKeeper::clear() {
  for (ColumnId column = 0; column < kept_.size(); ++column)
    put_off(column, kept_[column].fallback);
}

void TraceKeeper::hold(Tick from, Tick /*to*/) {
  for (const ColumnId column : pending_) {
    Kept& kept = kept_[column];
    kept.column->set(from, kept.next);
    kept.is_pending = false;
  }
  changes_ += pending_.size();
  pending_.clear();
}

}  // namespace ensue
