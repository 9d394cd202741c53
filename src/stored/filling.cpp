// The part of StateChooser that fills a trace from what was read.
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/spelling.hpp"
#include "stored/states.hpp"

namespace ensue {

Trace StateChooser::trace_of(Recording recording) const {
  Trace trace(model_, wanted_);
  add_atoms(history_of(recording, model_.terms), {}, trace);
  trace.steps = std::move(recording.steps);
  trace.parameters = std::move(recording.parameters);
  for (auto& [reading, column] : recording.series) {
    if (!reading.forms.empty()) {
      trace.covers[*state_of(reading.forms.front())] = true;
      continue;
    }
    const Values parts = model_.terms.arguments(column.atom());
    const std::vector<Value> arguments(parts.begin(), parts.end());
    const StateId state = *state_named(model_.terms.functor(column.atom()), arguments.size());
    trace.column(state, arguments) = std::move(column);
  }
  return trace;
}

Trace StateChooser::trace_of(const legacy::History& history, Span file) const {
  Trace trace(model_, wanted_);
  add_atoms(history, file, trace);
  // The file does not say what its step was.
  Clock finer = trace.clock;
  finer.admit(model_.step);
  trace.refine(finer.ticks_per_unit / trace.clock.ticks_per_unit);
  trace.clock.step = trace.clock.ticks(model_.step);

  Diagnostics errors;
  for (StateId id = 0; id < model_.states.size(); ++id) {
    if (!wanted_[id]) continue;
    const State& state = model_.states[id];
    const std::size_t arity = state.arguments.size() + (state.type == Type::truth ? 0 : 1);
    const auto is_own = [&](const legacy::Term& p) { return p.is(model_.name_of(id), arity); };
    if (std::ranges::any_of(history.closed(), is_own)) trace.covers[id] = true;
    if (!trace.covers[id] && must_be_stored(id)) {
      absl::flat_hash_set<std::string> names;
      for (const auto& atom : history.atoms()) {
        names.insert(model_.terms.spelling(model_.terms.functor(atom.term)));
      }
      const std::string near = names.contains(model_.name_of(id))
                                   ? "it has that name with another number of arguments"
                                   : suggest(model_.name_of(id), {names.begin(), names.end()});
      // With everything closed, an atom that was never true is simply not listed.
      trace.covers[id] = std::ranges::any_of(history.closed(), &legacy::Term::is_wildcard);
      if (trace.covers[id] && near.empty()) continue;
      errors.push_back(missing(
          id, file, fmt::format("this trace has no atom of `{}`", model_.name_of(id)), near));
    }
  }
  throw_if_errors(errors);

  for (StateId id = 0; id < model_.states.size(); ++id) {
    const State& state = model_.states[id];
    const bool is_open = state.type == Type::truth && !state.fallback.is_definite();
    const std::size_t count = model_.sorts.count(state.arguments);
    if (!trace.covers[id] || !is_open || history.closed().empty() || count > limits::atoms)
      continue;
    for (std::size_t i = 0; i < count; ++i) {
      const std::vector<Value> arguments = model_.sorts.tuple(state.arguments, i);
      if (trace.find(id, arguments) == nullptr &&
          history.is_closed(model_.terms.make(state.name, arguments))) {
        trace.column(id, arguments).set(trace.clock.start, Value::truth(false));
      }
    }
  }
  return trace;
}

void StateChooser::add_atoms(const legacy::History& history, Span file, Trace& trace) const {
  struct Stretch {
    Column* column;
    Tick from;
    Tick to;
    Value value;
  };
  trace.clock = history.clock;
  std::vector<Stretch> stretches;
  for (const legacy::History::Atom& atom : history.atoms()) {
    const std::optional<Fact> fact = fact_of(atom.term);
    if (!fact) continue;
    const State& state = model_.states[fact->state];
    const bool is_valued = state.type != Type::truth;
    Column& column = trace.column(fact->state, fact->arguments);
    history.for_each_stretch(atom, [&](const legacy::History::Range& range) {
      if (is_valued ? !range.truth.is_true() : !range.truth.is_definite()) return;
      if (is_valued && !model_.sorts.contains(state.values, fact->value, model_.terms)) {
        throw Error(file,
                    fmt::format("the value of `{}` is not in the sort `{}`",
                                model_.terms.text(atom.term), model_.sorts[state.values].name));
      }
      if (range.truth == column.value(0)) return;
      stretches.push_back({&column, range.from, range.to, is_valued ? fact->value : range.truth});
    });
  }
  std::ranges::sort(stretches, {},
                    [](const Stretch& s) { return std::pair(s.column->atom().as_term(), s.from); });
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    const auto& [column, from, to, value] = stretches[i];
    column->set(from, value);
    Stretch* next = i + 1 < stretches.size() ? &stretches[i + 1] : nullptr;
    if (next == nullptr || next->column != column || next->from > to) {
      if (to < trace.clock.end) column->set(to, column->value(0));
    } else if (next->value == value) {
      next->to = std::max(next->to, to);
    } else if (next->from < to) {
      const Terms& terms = model_.terms;
      throw Error(file,
                  fmt::format("at time {}, `{}` has two values in this trace: {} and {}",
                              trace.clock.text(next->from), terms.text(column->atom()),
                              terms.text(value), terms.text(next->value)),
                  "declare it as true or false, with the value as its last argument");
    }
  }
}

}  // namespace ensue
