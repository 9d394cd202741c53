#include "explain/firings.hpp"

#include "engine/events/stretches.hpp"
#include "explain/wording.hpp"

namespace ensue::explain {
namespace {

using ClauseKind = Graph::Vertex::Kind;

/// How many changes are gone through for a detail that the answer could do without.
constexpr std::size_t most_idle_moments = 20'000;

// Whether anything is drawn once for each stretch, and so depends on when it began.
bool draws_for_stretch(const Model& model, const Rule& rule) {
  bool draws = rule.timing.e < rule.timing.f;
  for (const Effect& effect : rule.effects) {
    if (effect.guard == none) continue;
    walk(model, effect.guard, [&](ExprId id) { draws |= model[id].op == Op::stretch_draw; });
  }
  return draws;
}

}  // namespace

bool agrees(Values pattern, Values values) {
  return std::ranges::equal(pattern, values, [](Value wanted, Value value) {
    return !wanted.is_definite() || wanted == value;
  });
}

std::pair<Tick, Tick> interval_near(const Input& input, Tick tick) {
  const bool has_repeated = input.period != 0 && tick > input.from;
  const Tick shift = has_repeated ? (tick - input.from) / input.period * input.period : 0;
  return {input.from + shift, input.to + shift};
}

Firings::Search* Firings::search_for(const Setter& setter, const Goal& goal) {
  std::vector<bool> is_given;
  std::vector<ExprId> patterns;
  Tuple values;
  const auto add = [&](ExprId pattern, Value value) {
    is_given.push_back(value.is_definite());
    if (!value.is_definite()) return;
    patterns.push_back(pattern);
    values.push_back(value);
  };
  for (std::size_t i = 0; i < goal.arguments.size(); ++i) {
    add(setter.effect->arguments[i], goal.arguments[i]);
  }
  add(setter.effect->value, setter.kind == ClauseKind::definition ? Value() : goal.value);
  const auto [entry, is_new] = searches_.try_emplace({setter.effect, std::move(is_given)});
  Search& search = entry->second;
  if (is_new) search.matcher = compile_patterns(model_, patterns, {}, Reach::pure);
  for (const VariableId variable : setter.clause->variables) world_[variable] = {};
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!world_.match(search.matcher.matches[i], values[i])) return nullptr;
  }
  return &search;
}

const VariableSet* Firings::aim(const Setter& setter, const Goal& goal) {
  const Search* search = search_for(setter, goal);
  return search == nullptr ? nullptr : &search->matcher.binds;
}

void Firings::bind(const Clause& clause, Values bindings) {
  for (std::size_t i = 0; i < bindings.size(); ++i) world_[clause.variables[i]] = bindings[i];
}

std::vector<Tuple> Firings::instances(const Setter& setter, const Goal& goal, Tick tick) {
  const Clause& clause = *setter.clause;
  Search* search = search_for(setter, goal);
  std::vector<Tuple> found;
  if (search == nullptr) return found;
  past_.visit(clause, tick);
  if (setter.kind == ClauseKind::setting && setter.setting().loaded) {
    const Tuple known = world_.values_of(clause.variables);
    const LoadedRows& rows = setter.setting().rows;
    Tuple cells = known;
    for (std::size_t row = 0; row < rows.size; ++row) {
      for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = rows.at(model_.sorts, row, i);
      if (agrees(known, cells)) found.push_back(cells);
    }
    return found;
  }
  if (!search->join) search->join = plan_join(model_, clause, search->matcher.binds);
  world_.solve(clause, *search->join, [&](Value status) {
    if (status.is_true()) found.push_back(world_.values_of(clause.variables));
  });
  std::ranges::sort(found, [&](Values a, Values b) { return is_before(model_.terms, a, b); });
  return found;
}

bool Firings::is_about(const Effect& effect, const Goal& goal) {
  Tuple arguments;
  return world_.gather(effect.arguments, arguments).is_true() && agrees(goal.arguments, arguments);
}

bool Firings::gives(const Effect& effect, const Goal& goal) {
  Tuple arguments;
  const Value value = canonical(world_.outcome(effect, arguments));
  return value.is_definite() && value == goal.value && agrees(goal.arguments, arguments);
}

void Firings::revisit(const Clause& clause, const Stretch& stretch, Tick tick) {
  past_.visit(clause, tick);
  bind(clause, stretch.bindings);
  world_.enter_stretch(past_.clock(), stretch.start);
}

std::optional<Firing> Firings::find_instant(const Setter& setter, const Goal& goal, Tick tick) {
  for (Tuple& bindings : instances(setter, goal, tick)) {
    bind(*setter.clause, bindings);
    // The cases of a definition do not overlap, and one may well give "unknown".
    if (setter.kind == ClauseKind::definition ? is_about(*setter.effect, goal)
                                              : gives(*setter.effect, goal)) {
      return Firing{setter, {std::move(bindings), tick}, tick};
    }
  }
  return std::nullopt;
}

std::optional<Firing> Firings::find_input(const Goal& goal, Tick now) {
  const Assignment wanted{{goal.state, world_.relation(goal.state).rows().find(goal.arguments)}};
  for (const Input& input : past_.timetable().inputs) {
    const auto [from, to] = interval_near(input, now);
    if (now < from || now >= to ||
        std::ranges::count(input.assignments, wanted.atom, &Assignment::atom) == 0) {
      continue;
    }
    for (const Setter& setter : past_.setters(goal.state)) {
      if (setter.clause != input.source) continue;
      const bool is_anew = setter.setting().when == Setting::When::interval;
      if (auto firing = find_instant(setter, goal, is_anew ? now : past_.clock().start)) {
        firing->input = &input;
        return firing;
      }
    }
  }
  return std::nullopt;
}

std::optional<Firing> Firings::find(const Goal& goal, Tick now) {
  const std::vector<Setter>& setters = past_.setters(goal.state);
  if (std::ranges::count(setters, ClauseKind::setting, &Setter::kind) > 0) {
    if (auto firing = find_input(goal, now)) return firing;
  }
  for (const Setter& setter : setters) {
    if (auto firing = find(setter, goal, now)) return firing;
  }
  return std::nullopt;
}

std::optional<Firing> Firings::find(const Setter& setter, const Goal& goal, Tick now) {
  const Clock& clock = past_.clock();
  if (world_.plan().constant[goal.state]) return find_instant(setter, goal, clock.start);
  if (setter.kind == ClauseKind::definition) return find_instant(setter, goal, now);
  if (setter.kind == ClauseKind::setting || aim(setter, goal) == nullptr) return std::nullopt;
  const Rule& rule = setter.rule();
  if (!rule.timing.is_pure_delay() || draws_for_stretch(model_, rule)) {
    return find_timed(setter, goal, now);
  }
  const Tick delay = clock.ticks(rule.timing.e);
  if (now - delay < clock.start) return std::nullopt;
  std::optional<Firing> firing = find_instant(setter, goal, now - delay);
  if (firing) firing->stretch.delay = delay;
  return firing;
}

bool Firings::holds(const Rule& rule, const Stretch& stretch, Tick tick) {
  revisit(rule, stretch, tick);
  return world_.evaluate(rule.condition).is_true();
}

void Firings::extend_back(const Rule& rule, Stretch& stretch,
                          absl::FunctionRef<bool(Tick)> may_visit) {
  while (!stretch.is_start_known) {
    const Tick before = stretch.start - 1;
    if (before >= past_.clock().start && !may_visit(before)) return;
    stretch.is_start_known = before < past_.clock().start || !holds(rule, stretch, before);
    if (!stretch.is_start_known) stretch.start = past_.moment(rule, before).first;
  }
}

void Firings::trace_back(const Rule& rule, Stretch& stretch) {
  std::size_t left = most_idle_moments;
  extend_back(rule, stretch, [&](Tick tick) { return left-- > 0 && past_.is_within_reach(tick); });
}

Stretch Firings::stretch_around(const Rule& rule, Tuple bindings, Tick tick, Tick now) {
  const Clock& clock = past_.clock();
  Stretch stretch{std::move(bindings), tick};
  for (Tick next = past_.moment(rule, tick).second; next <= now && stretch.end == never;
       next = past_.moment(rule, next).second) {
    if (!holds(rule, stretch, next)) stretch.end = next;
  }
  // Otherwise it is enough to know that it held long enough, and long enough ago.
  const bool needs_start = draws_for_stretch(model_, rule);
  const Tick early =
      std::min(stretch.end, now - clock.ticks(rule.timing.f)) - clock.ticks(rule.timing.g);
  extend_back(rule, stretch, [&](Tick before) { return needs_start || before >= early; });
  bind(rule, stretch.bindings);
  stretch.delay = delay_of(world_, clock, rule, stretch.start);
  return stretch;
}

bool Firings::is_too_brief(const Rule& rule, const Stretch& stretch, Tick now) const {
  return std::min(stretch.end, now) - stretch.start < past_.clock().ticks(rule.timing.g);
}

std::pair<Tick, Tick> Firings::effect_of(const Rule& rule, const Stretch& stretch) const {
  const Clock& clock = past_.clock();
  return {stretch.start + clock.ticks(rule.timing.g) + stretch.delay,
          stretch.end == never ? never : stretch.end + stretch.delay + clock.ticks(rule.timing.h)};
}

Tick Firings::source_of(const Rule& rule, const Stretch& stretch, Tick now) const {
  const Tick followed = now - past_.clock().ticks(rule.timing.g) - stretch.delay;
  if (followed < stretch.end) return followed;
  // The last values are kept. Of the times that have them, a whole step reads best.
  const Clock& clock = past_.clock();
  const Tick last = stretch.end - 1;
  return std::max(
      {stretch.start, past_.moment(rule, last).first, clock.start_of(clock.step_at(last))});
}

// A stretch that has its effect now held at some time between `earliest` and `latest`.
std::optional<Firing> Firings::find_timed(const Setter& setter, const Goal& goal, Tick now) {
  const Clock& clock = past_.clock();
  const Rule& rule = setter.rule();
  const auto& [e, f, g, h] = rule.timing;
  const Tick latest = now - clock.ticks(g) - clock.ticks(e);
  const Tick earliest =
      std::max(clock.start, std::min(latest, now - clock.ticks(f) - clock.ticks(h)));
  std::vector<Stretch> tried;
  for (Tick tick = latest; tick >= earliest; tick = past_.moment(rule, tick).first - 1) {
    std::erase_if(tried, [&](const Stretch& known) { return known.start > tick; });
    const bool has_pure_arguments = std::ranges::all_of(
        setter.effect->arguments, [&](ExprId id) { return is_pure(model_, id); });
    for (Tuple& bindings : instances(setter, goal, tick)) {
      bind(rule, bindings);
      if (has_pure_arguments && !is_about(*setter.effect, goal)) continue;
      if (std::ranges::count(tried, bindings, &Stretch::bindings) > 0) continue;
      const Stretch& stretch =
          tried.emplace_back(stretch_around(rule, std::move(bindings), tick, now));
      const auto [from, to] = effect_of(rule, stretch);
      if (is_too_brief(rule, stretch, now) || now < from || now >= to) continue;
      const Tick source = source_of(rule, stretch, now);
      revisit(rule, stretch, source);
      if (gives(*setter.effect, goal)) return Firing{setter, stretch, source};
    }
  }
  return std::nullopt;
}

std::optional<Stretch> Firings::latest_stretch(const Setter& setter, const Goal& goal, Tick now) {
  const Rule& rule = setter.rule();
  std::optional<Stretch> latest;
  Tick tick = now;
  for (std::size_t left = most_idle_moments; left > 0 && tick >= past_.clock().start; --left) {
    if (tick != now && !past_.is_within_reach(tick)) break;
    for (Tuple& bindings : instances(setter, goal, tick)) {
      revisit(rule, {bindings, tick}, tick);
      if (!is_about(*setter.effect, goal)) continue;
      latest = stretch_around(rule, std::move(bindings), tick, now);
      trace_back(rule, *latest);
      return latest;
    }
    tick = past_.moment(rule, tick).first - 1;
  }
  return latest;
}

}  // namespace ensue::explain
