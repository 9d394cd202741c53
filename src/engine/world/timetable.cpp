#include "engine/world/timetable.hpp"

#include <fmt/core.h>

#include <deque>

#include "base/limits.hpp"
#include "engine/world/errors.hpp"
#include "engine/world/statements.hpp"

namespace ensue {
namespace {

struct Interval {
  Time from;
  Time to;
  Time period = 0;

  bool operator==(const Interval&) const = default;
};

using Intervals = absl::InlinedVector<Interval, 1>;

// An input whose times are still fractions, because the clock must first admit them all.
struct Draft {
  const Clause* source;
  Interval interval;
  std::vector<Assignment> assignments = {};
  std::vector<AtomList> lists = {};
};

// The values that the variables of a loaded setting take; null for any other clause.
using Table = const LoadedRows*;

std::int64_t floor_of(Time time) {
  const std::int64_t quotient = time.numerator() / time.denominator();
  return time < quotient ? quotient - 1 : quotient;
}

// Errors from time arithmetic have no place of their own.
template <class Work>
void at_place(Span span, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    Diagnostics placed = error.diagnostics();
    if (placed.front().span.file == no_file) placed.front().span = span;
    throw Error(std::move(placed));
  }
}

class Preparation {
 public:
  explicit Preparation(World& world)
      : world_(world), plan_(world.plan()), model_(world.model()), facts_(model_.states.size()) {}

  Timetable run() {
    count_setters();
    for (const Graph::VertexId vertex : plan_.order) {
      const auto [kind, index] = plan_.graph.vertices()[vertex];
      const Clause& clause = plan_.graph.clause(vertex);
      at_place(clause.span, [&, kind = kind, index = index] {
        if (kind == Graph::Vertex::Kind::setting) {
          add_setting(model_.settings[index]);
        } else if (plan_.constant[vertex] && plan_.constant[clause.effects[0].state]) {
          const auto never = [] { return Intervals(); };
          if (!add_lists(clause, nullptr, never))
            add_instances(clause, nullptr, model_.start, never);
        }
        close_facts(clause);
      });
    }
    Timetable timetable{make_clock(), {}};
    const Clock& clock = timetable.clock;
    timetable.inputs.reserve(drafts_.size());
    for (Draft& draft : drafts_) {
      const auto [from, to, period] = draft.interval;
      at_place(draft.source->span, [&, from = from, to = to, period = period] {
        timetable.inputs.push_back({draft.source, clock.ticks(from), clock.ticks(to),
                                    clock.ticks(period), std::move(draft.assignments),
                                    std::move(draft.lists)});
      });
    }
    return timetable;
  }

 private:
  // A definition by cases may read its own earlier cases, so it needs rows that can be read at
  // once.
  void count_setters() {
    open_effects_.resize(model_.states.size());
    for (const Graph::VertexId vertex : plan_.order) {
      for (const Effect& effect : plan_.graph.clause(vertex).effects) ++open_effects_[effect.state];
    }
    for (StateId id = 0; id < model_.states.size(); ++id) {
      const State& state = model_.states[id];
      if (plan_.fixed[id] && !world_.relation(id).rows().is_small() && state.closed.empty() &&
          model_.sorts.count(state.arguments) <= INT64_MAX &&
          (state.role == State::Role::declared || open_effects_[id] == 1)) {
        world_.relation(id).use_fixed_facts();
      }
    }
  }

  void close_facts(const Clause& clause) {
    FirstError error;
    for (const Effect& effect : clause.effects) {
      FixedFacts* const facts = world_.relation(effect.state).fixed_facts();
      if (--open_effects_[effect.state] > 0 || facts == nullptr) continue;
      facts->close([&](Values arguments, FixedFacts::Statement one, FixedFacts::Statement other) {
        error.offer(conflict_on(world_, atom_of(effect.state, arguments),
                                {{{one.clause}, one.value}, {{other.clause}, other.value}},
                                model_.start));
      });
    }
    error.raise();
  }

  void add_setting(const Setting& setting) {
    const auto is_clocked = [&](ExprId id) { return follows_clock(model_, id); };
    const Table table = setting.loaded ? &setting.rows : nullptr;
    const auto is_shared = [&](ExprId id) {
      return id == none || free_variables(model_, id).empty();
    };
    const bool has_one_range = is_shared(setting.from) && is_shared(setting.to);
    if (setting.when != Setting::When::interval ||
        std::ranges::none_of(expressions_of(static_cast<const Clause&>(setting)), is_clocked)) {
      const bool is_same_for_all = has_one_range && is_shared(setting.period);
      Intervals latest;
      const auto intervals = [&] {
        if (latest.empty() || !is_same_for_all) latest = {interval_of(setting)};
        return latest;
      };
      if (is_same_for_all && add_lists(setting, table, intervals)) return;
      add_instances(setting, table, model_.start, intervals);
      return;
    }
    // `time` and draws are taken anew in each step that the input touches.
    Interval range{model_.start, model_.end};
    if (has_one_range && setting.period == none) range = interval_of(setting);
    for (std::int64_t step = floor_of((range.from - model_.start) / model_.step);; ++step) {
      const Time now = model_.start + model_.step * step;
      if (now >= range.to) break;
      world_.enter_step(step, now.real());
      add_instances(setting, table, now, [&] {
        world_.enter_step(0, model_.start.real());
        const Interval whole = interval_of(setting);
        world_.enter_step(step, now.real());
        return parts_within(whole, now, now + model_.step);
      });
    }
    world_.enter_step(0, model_.start.real());
  }

  Interval interval_of(const Setting& setting) {
    if (setting.when == Setting::When::initially) return {model_.start, model_.start + model_.step};
    Interval interval{setting.from == none ? model_.start : world_.exact(setting.from),
                      setting.to == none ? model_.end : world_.exact(setting.to)};
    if (setting.period != none) {
      interval.period = world_.exact(setting.period);
      if (interval.period <= 0) {
        throw Error(
            model_[setting.period].span,
            fmt::format("a period must be above 0, but this is {}", interval.period.text()));
      }
      if (interval.from >= interval.to) return {model_.start, model_.start};
      if (interval.to - interval.from < interval.period) return interval;
      interval = {interval.from, model_.end};
    }
    return {std::max(interval.from, model_.start), std::min(interval.to, model_.end)};
  }

  static Intervals parts_within(Interval whole, Time from, Time to) {
    Intervals parts;
    Time shift = 0;
    if (whole.period != 0 && from > whole.from) {
      shift = whole.period * floor_of((from - whole.from) / whole.period);
    }
    for (; whole.from + shift < to; shift = shift + whole.period) {
      parts.push_back({std::max(whole.from + shift, from), std::min(whole.to + shift, to)});
      if (whole.period == 0) break;
    }
    return parts;
  }

  void for_each_row(const Clause& clause, const LoadedRows& rows, absl::FunctionRef<void()> visit) {
    for (std::size_t row = 0; row < rows.size; ++row) {
      for (std::size_t i = 0; i < rows.columns.size(); ++i) {
        world_[clause.variables[i]] = rows.at(model_.sorts, row, i);
      }
      visit();
    }
  }

  void drop_void(Intervals& times) const {
    const auto is_void = [&](const Interval& part) {
      return part.from >= part.to || part.from >= model_.end;
    };
    times.erase(std::ranges::remove_if(times, is_void).begin(), times.end());
  }

  // False if the instances must be taken one by one.
  bool add_lists(const Clause& clause, Table table, absl::FunctionRef<Intervals()> intervals) {
    std::vector<AtomList> lists = list_statements(world_, clause, table);
    if (lists.empty()) return false;
    Intervals times = intervals();
    drop_void(times);
    for (AtomList& atoms : lists) {
      if (FixedFacts* const facts = world_.relation(atoms.state).fixed_facts()) {
        facts->state(atoms, clause);
      } else if (!times.empty()) {
        draft_for(clause, times.front(), atoms.size()).lists.push_back(std::move(atoms));
      }
    }
    return true;
  }

  void add_instances(const Clause& clause, Table table, Time now,
                     absl::FunctionRef<Intervals()> intervals) {
    FirstError error;
    std::vector<Assignment> facts;
    const auto set_facts = [&] {
      for (const Assignment& fact : facts) add_fact(clause, fact, error);
      facts.clear();
    };
    if (table != nullptr) {
      for_each_row(clause, *table, [&] {
        add_effects(clause, now, intervals(), facts, error);
        set_facts();
      });
    } else {
      Join join = plan_join(model_, clause);
      world_.solve(clause, join, [&](Value status) {
        if (status.is_true()) return add_effects(clause, now, intervals(), facts, error);
        error.offer(failure_in(world_, clause, status, now.text()));
      });
      set_facts();  // Only now, as a search must not see the world change.
    }
    error.raise();
  }

  void add_effects(const Clause& clause, Time now, Intervals times, std::vector<Assignment>& facts,
                   FirstError& error) {
    drop_void(times);
    for (const Effect& effect : clause.effects) {
      const bool is_fact = plan_.constant[effect.state];
      if (!is_fact && times.empty()) continue;
      const Value value = world_.outcome(effect, arguments_);
      if (value.is_failure()) {
        const Time when = is_fact ? now : std::max(now, times.front().from);
        error.offer(failure_in(world_, clause, value, when.text()));
      } else if (is_fact && (value.is_definite() || effect.guard == none)) {
        FixedFacts* const fixed = world_.relation(effect.state).fixed_facts();
        fixed != nullptr ? fixed->state(arguments_, {&clause, value})
                         : facts.push_back({atom_of(effect.state, arguments_), value});
      } else if (value.is_definite()) {
        for (const Interval& part : times) {
          draft_for(clause, part, 1)
              .assignments.push_back({atom_of(effect.state, arguments_), value});
        }
      }
    }
  }

  AtomId atom_of(StateId state, Values arguments) {
    return {state, world_.relation(state).insert(arguments).first};
  }

  Draft& draft_for(const Clause& clause, const Interval& interval, std::size_t assignments) {
    assignments_ += assignments;
    if (assignments_ > limits::atoms) {
      throw Error(clause.span,
                  fmt::format("the inputs set more than the limit of {} values", limits::atoms),
                  "what changes at every step is better written as a definition");
    }
    if (drafts_.empty() || drafts_.back().source != &clause ||
        drafts_.back().interval != interval) {
      drafts_.push_back({&clause, interval});
    }
    return drafts_.back();
  }

  void add_fact(const Clause& clause, Assignment fact, FirstError& error) {
    Relation& relation = world_.relation(fact.atom.state);
    std::vector<const Clause*>& sources = facts_[fact.atom.state];
    sources.resize(relation.rows().capacity());
    const Clause*& source = sources[fact.atom.row];
    const Value known = relation.value(fact.atom.row);
    if (source == nullptr) {
      source = &clause;
      relation.set(fact.atom.row, fact.value);
    } else if (known != fact.value) {
      error.offer(conflict_on(world_, fact.atom, {{{source}, known}, {{&clause}, fact.value}},
                              model_.start));
    }
  }

  void for_each_time(absl::FunctionRef<void(Time)> visit) const {
    const auto visit_all = [&](std::initializer_list<Time> times) {
      std::ranges::for_each(times, visit);
    };
    at_place(model_.time_span, [&] { visit_all({model_.start, model_.end, model_.step}); });
    for (const Rule& rule : model_.rules) {
      const Timing& t = rule.timing;
      at_place(rule.span, [&] { visit_all({t.e, t.f, t.g, t.h, (t.f - t.e) / delay_spacings}); });
    }
    for (const Draft& draft : drafts_) {
      const Interval& part = draft.interval;
      at_place(draft.source->span, [&] { visit_all({part.from, part.to, part.period}); });
    }
  }

  Clock make_clock() const {
    Clock clock;
    for_each_time([&](Time time) { clock.admit(time); });
    for_each_time([&](Time time) { clock.ticks(time); });
    clock.start = clock.ticks(model_.start);
    clock.end = clock.ticks(model_.end);
    clock.step = clock.ticks(model_.step);
    return clock;
  }

  World& world_;
  const Plan& plan_;
  const Model& model_;
  std::vector<std::vector<const Clause*>> facts_;  ///< By state and row: who stated it.
  std::vector<std::size_t> open_effects_;          ///< By state: those that are still to set it.
  std::deque<Draft> drafts_;
  std::size_t assignments_ = 0;
  Tuple arguments_;
};

}  // namespace

Timetable prepare_with_lists(World& world) { return Preparation(world).run(); }

void give_rows(World& world, Timetable& timetable) {
  const Model& model = world.model();
  for (Input& input : timetable.inputs) {
    for (const AtomList& atoms : std::exchange(input.lists, {})) {
      Tuple arguments(atoms.arguments.size());
      for (std::size_t atom = 0; atom < atoms.size(); ++atom) {
        for (std::size_t i = 0; i < arguments.size(); ++i) {
          arguments[i] =
              model.sorts[model.states[atoms.state].arguments[i]][atoms.arguments[i][atom]];
        }
        input.assignments.push_back(
            {{atoms.state, world.relation(atoms.state).add(arguments)}, atoms.value(atom)});
      }
    }
  }
}

Timetable prepare(World& world) {
  Timetable timetable = prepare_with_lists(world);
  give_rows(world, timetable);
  return timetable;
}

}  // namespace ensue
