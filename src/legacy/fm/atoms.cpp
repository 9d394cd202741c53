#include "legacy/fm/atoms.hpp"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "legacy/prolog/text.hpp"
#include "trace/curves.hpp"

namespace ensue::legacy {
namespace {

// A shape that is one hole, or a number, is no term.
TermId key_of(Value shape, Terms& terms) {
  return terms.make(terms.symbol("shape"), Values(&shape, 1)).as_term();
}

std::size_t holes_in(Value shape, const Terms& terms) {
  if (!shape.is(Kind::term)) return shape.is_definite() ? 0 : 1;
  std::size_t count = 0;
  for (const Value part : terms.arguments(shape)) count += holes_in(part, terms);
  return count;
}

void add_symbols(Value term, const Terms& terms, absl::flat_hash_set<Symbol>& symbols) {
  if (!term.is(Kind::term)) return;
  symbols.insert(terms.functor(term));
  for (const Value part : terms.arguments(term)) add_symbols(part, terms, symbols);
}

std::pair<Time, Time> span_of(const History& history) {
  const Clock& clock = history.clock;
  return {Time(clock.start, clock.ticks_per_unit), Time(clock.end, clock.ticks_per_unit)};
}

// The runs that a mention reads.
auto runs_of(std::uint32_t run, std::size_t count) {
  return run == none ? std::views::iota(0U, static_cast<std::uint32_t>(count))
                     : std::views::iota(run, run + 1);
}

}  // namespace

AtomStates::AtomStates(Model& model, const LoadedTraces& traces)
    : model_(model),
      traces_(traces),
      bar_(model.terms.symbol("|")),
      span_(span_of(traces.histories.front())) {
  const Terms& terms = model.terms;
  std::set<std::string> seen;
  for (const History& history : traces.histories) {
    const auto [start, end] = span_of(history);
    span_ = {std::min(span_.first, start), std::max(span_.second, end)};
    auto& index = by_functor_.emplace_back();
    for (const History::Atom& atom : history.atoms()) {
      index[terms.functor(atom.term)].push_back(&atom);
    }
    for (const Term& pattern : history.closed()) {
      if (seen.insert(text_of(pattern)).second) closed_.push_back(pattern);
    }
  }
}

bool AtomStates::has_part(Value atom) const {
  const Terms& terms = model_.terms;
  if (!terms.has_form(atom, bar_, 2)) return false;
  const Value part = terms.arguments(atom)[0];
  if (!part.is(Kind::term) || terms.arguments(part).size() != 1) return false;
  const std::string& name = terms.spelling(terms.functor(part));
  return name == "input" || name == "output" || name == "internal";
}

bool AtomStates::is_invisible(Shape shape) const {
  if (!shape.has_part) return has_part(shape.term);
  return model_.terms.arguments(shape.term)[0].is_definite() && !has_part(shape.term);
}

bool AtomStates::match(Value shape, Value atom, std::vector<Value>& holes) const {
  if (!shape.is_definite()) holes.push_back(atom);
  if (!shape.is_definite() || shape == atom) return true;
  const Terms& terms = model_.terms;
  if (!shape.is(Kind::term)) return false;
  const Values parts = terms.arguments(shape);
  if (!terms.has_form(atom, terms.functor(shape), parts.size())) return false;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!match(parts[i], terms.arguments(atom)[i], holes)) return false;
  }
  return true;
}

const AtomStates::Matches& AtomStates::matches(Shape shape, std::uint32_t run) {
  const auto [entry, is_new] =
      matches_.try_emplace({key_of(shape.term, model_.terms), shape.has_part, run});
  Matches& found = entry->second;
  if (!is_new) return found;
  std::vector<Value> holes;
  const auto consider = [&](const History::Atom& atom) {
    holes.clear();
    if (has_part(atom.term) != shape.has_part || !match(shape.term, atom.term, holes)) return;
    found.push_back(&atom);
    for (const Value hole : holes) has_whole_reals_ = has_whole_reals_ || canonical(hole) != hole;
  };
  if (!shape.term.is(Kind::term)) {
    std::ranges::for_each(traces_.histories[run].atoms(), consider);
  } else {
    for (const auto* atom : by_functor_[run][model_.terms.functor(shape.term)]) consider(*atom);
  }
  return found;
}

bool AtomStates::is_listed(const Mention& mention) {
  return std::ranges::any_of(runs_of(mention.run, by_functor_.size()), [&](std::uint32_t run) {
    return !matches(mention.shape, run).empty();
  });
}

bool AtomStates::is_ever_false(const Mention& mention) {
  bool found = false;
  const auto look = [&](const History::Range& range) { found = found || range.truth.is_false(); };
  for (const std::uint32_t run : runs_of(mention.run, by_functor_.size())) {
    for (const History::Atom* atom : matches(mention.shape, run)) {
      traces_.histories[run].for_each_range(*atom, look);
      if (found) return true;
    }
  }
  return false;
}

const std::vector<std::string>& AtomStates::names() {
  if (!names_.empty()) return names_;
  absl::flat_hash_set<Symbol> symbols;
  for (const History& history : traces_.histories) {
    for (const History::Atom& atom : history.atoms()) add_symbols(atom.term, model_.terms, symbols);
  }
  names_ = traces_.unread_names;
  for (const Symbol symbol : symbols) names_.push_back(model_.terms.spelling(symbol));
  return names_;
}

// The name is what a counterexample shows: `level` for `level(_)`, and otherwise the whole shape.
StateId AtomStates::add_state(Source source, std::size_t holes) {
  Terms& terms = model_.terms;
  const Value shape = source.shape.term;
  const bool is_valued = source.value_hole != SIZE_MAX;
  const bool is_flat = shape.is(Kind::term) &&
                       std::ranges::none_of(terms.arguments(shape), &Value::is_definite) &&
                       (!is_valued || source.value_hole + 1 == holes);
  const std::size_t arity = holes - (is_valued ? 1 : 0);
  std::string name = source.closing ? fmt::format("cwa({})", text_of(*source.closing))
                     : is_flat      ? terms.spelling(terms.functor(shape))
                                    : terms.text(with_hole_filled(terms, shape, terms.name("_")));
  while (!state_names_.insert(fmt::format("{}/{}", name, arity)).second) name += '\'';
  model_.states.push_back({.name = terms.symbol(name),
                           .arguments = std::vector(arity, Sorts::anything),
                           .type = is_valued ? Type::any : Type::truth});
  sources_.push_back(std::move(source));
  return static_cast<StateId>(sources_.size() - 1);
}

StateId AtomStates::state(Shape shape) {
  auto& known = states_[{key_of(shape.term, model_.terms), shape.has_part, SIZE_MAX}];
  if (!known) known = add_state({shape}, holes_in(shape.term, model_.terms));
  return *known;
}

std::optional<StateId> AtomStates::valued_state(Shape shape, std::size_t hole) {
  const auto [entry, is_new] =
      states_.try_emplace({key_of(shape.term, model_.terms), shape.has_part, hole});
  if (!is_new) return entry->second;
  const auto overlap = [](const Stretch& a, const Stretch& b) {
    return a.key == b.key && a.to > b.from;
  };
  for (const std::uint32_t run : runs_of(none, by_functor_.size())) {
    const std::vector<Stretch> all = stretches({shape, hole}, run);
    if (std::ranges::adjacent_find(all, overlap) != all.end()) return std::nullopt;
  }
  return entry->second = add_state({shape, hole}, holes_in(shape.term, model_.terms));
}

StateId AtomStates::closing_state(const Term& pattern) {
  const auto known = std::ranges::find(sources_, pattern, &Source::closing);
  if (known != sources_.end()) return static_cast<StateId>(known - sources_.begin());
  return add_state({.closing = pattern}, 0);
}

// Where each number holds, by the other holes and then by time.
std::vector<AtomStates::Stretch> AtomStates::stretches(const Source& source, std::uint32_t run) {
  const Matches& atoms = matches(source.shape, run);
  std::vector<Stretch> all;
  all.reserve(atoms.size());
  std::vector<Value> holes;
  for (const History::Atom* atom : atoms) {
    holes.clear();
    match(source.shape.term, atom->term, holes);
    const Value value = holes[source.value_hole];
    if (!value.is_number()) continue;
    holes.erase(holes.begin() + static_cast<std::ptrdiff_t>(source.value_hole));
    const TermId key = model_.terms.make(bar_, holes).as_term();
    traces_.histories[run].for_each_range(*atom, [&](const History::Range& range) {
      if (range.truth.is_true()) all.push_back({key, range.from, range.to, value});
    });
  }
  const auto order = [](const Stretch& s) { return std::pair(s.key, s.from); };
  if (!std::ranges::is_sorted(all, {}, order)) std::ranges::sort(all, {}, order);
  return all;
}

bool AtomStates::is_short(std::uint32_t run) const {
  return std::ranges::any_of(runs_of(run, by_functor_.size()), [&](std::uint32_t each) {
    return span_of(traces_.histories[each]) != span_;
  });
}

Cuts AtomStates::cuts(const std::vector<Mention>& mentions) {
  Clock common;
  for (const History& history : traces_.histories) {
    common.admit(Time(1, history.clock.ticks_per_unit));
  }
  Cuts result{common.ticks_per_unit, {}};
  std::vector<Tick>& ticks = result.ticks;
  for (const std::uint32_t run : runs_of(none, by_functor_.size())) {
    const History& history = traces_.histories[run];
    const Clock& clock = history.clock;
    ticks.push_back(common.ticks(span_of(history).first));
    ticks.push_back(common.ticks(span_of(history).second));
    const Tick factor = common.ticks_per_unit / clock.ticks_per_unit;
    const auto add = [&](Tick tick) {
      const bool is_new = tick > clock.start && tick < clock.end && tick * factor != ticks.back();
      if (is_new) ticks.push_back(tick * factor);
    };
    std::set<const Matches*> done;
    for (const Mention& mention : mentions) {
      if (mention.run != none && mention.run != run) continue;
      const Matches& atoms = matches(mention.shape, run);
      if (!done.insert(&atoms).second) continue;
      for (const History::Atom* atom : atoms) {
        history.for_each_range(*atom, [&](const History::Range& range) {
          add(range.to);
          add(range.from);
        });
      }
    }
  }
  // The ticks come in long runs, which suit merging far better than partitioning.
  std::ranges::stable_sort(ticks);
  ticks.erase(std::ranges::unique(ticks).begin(), ticks.end());
  return result;
}

void AtomStates::fill_truths(StateId state, std::uint32_t run, Trace& trace) {
  const History& history = traces_.histories[run];
  const Shape shape = sources_[state].shape;
  std::vector<Value> holes;
  std::vector<History::Range> ranges;
  for (const History::Atom* atom : matches(shape, run)) {
    holes.clear();
    ranges.clear();
    match(shape.term, atom->term, holes);
    history.for_each_stretch(*atom, [&](const History::Range& range) { ranges.push_back(range); });
    Column& column = trace.column(state, holes);
    for (const auto& range : ranges | std::views::reverse) column.set(range.from, range.truth);
  }
}

void AtomStates::fill_values(StateId state, std::uint32_t run, Trace& trace) {
  const std::vector<Stretch> all = stretches(sources_[state], run);
  Column* column = nullptr;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i == 0 || all[i - 1].key != all[i].key) {
      const Values key = model_.terms.arguments(Value::term(all[i].key));
      column = &trace.column(state, std::vector(key.begin(), key.end()));
    }
    column->set(all[i].from, all[i].value);
    const bool goes_on =
        i + 1 < all.size() && all[i + 1].key == all[i].key && all[i + 1].from == all[i].to;
    if (!goes_on && all[i].to < trace.clock.end) column->set(all[i].to, Value());
  }
}

Trace AtomStates::trace(std::uint32_t run) {
  const History& history = traces_.histories[run];
  const std::vector<bool> wanted = states_read(model_, run);
  Trace trace(model_, wanted);
  trace.clock = history.clock;
  trace.covers.assign(sources_.size(), true);
  for (StateId state = 0; state < sources_.size(); ++state) {
    if (!wanted[state]) continue;
    if (const std::optional<Term>& pattern = sources_[state].closing) {
      const bool closes = std::ranges::count(history.closed(), *pattern) > 0;
      trace.column(state, {}).set(trace.clock.start, Value::truth(closes));
    } else if (sources_[state].value_hole == SIZE_MAX) {
      fill_truths(state, run, trace);
    } else {
      fill_values(state, run, trace);
    }
  }
  return trace;
}

}  // namespace ensue::legacy
