#include "explain/past.hpp"

#include <utility>

namespace ensue::explain {

/// No std::exception, so that nothing on the way takes it for an error.
struct FarEnough {};

/// Sees a run from one time on, and stops it after another.
class Onlooker : public Observer {
 public:
  Onlooker(Tick from, Tick to) : from_(from), to_(to) {}

  void begin(const Clock& /*clock*/) final {}
  Tick next_wanted(Tick now) const final { return std::max(now, from_); }
  void hold(Tick from, Tick to) final {
    settle(std::max(from, from_));
    if (to > to_) throw FarEnough();
  }
  void finish() final {}

 protected:
  /// All changes of this instant are in.
  virtual void settle(Tick tick) = 0;

 private:
  Tick from_;
  Tick to_;
};

namespace {

constexpr std::size_t most_watched = 100;

// Finds when some atoms of one state last changed, each by its own time.
class AtomWatcher final : public Onlooker {
 public:
  /// No atom comes twice.
  AtomWatcher(const Model& model, const std::vector<Lead>& leads, Tick start)
      : Onlooker(start, std::ranges::max(leads, {}, &Lead::tick).tick),
        last_changes(leads.size(), start),
        leads_(leads) {
    for (const Lead& lead : leads) {
      columns_[hash_of(lead.goal.arguments)] = atoms_.size();
      atoms_.push_back({model.fallback(lead.goal.state, lead.goal.arguments)});
    }
  }

  bool follows(StateId state) const override { return state == leads_.front().goal.state; }
  ColumnId column(StateId /*state*/, Values arguments) override {
    const auto found = columns_.find(hash_of(arguments));
    return found != columns_.end() &&
                   std::ranges::equal(arguments, leads_[found->second].goal.arguments)
               ? found->second
               : none;
  }
  void set(ColumnId column, Value value) override {
    atoms_[column].next = canonical(value);
    touched_.push_back(column);
  }
  void clear() override {
    for (ColumnId column = 0; column < atoms_.size(); ++column)
      set(column, atoms_[column].fallback);
  }

  std::vector<Tick> last_changes;

 private:
  struct Atom {
    Value fallback;
    Value held = fallback;
    Value next = fallback;
  };

  void settle(Tick tick) override {
    for (const ColumnId column : touched_) {
      Atom& atom = atoms_[column];
      const bool has_changed = std::exchange(atom.held, atom.next) != atom.next;
      if (has_changed && tick <= leads_[column].tick) last_changes[column] = tick;
    }
    touched_.clear();
  }

  const std::vector<Lead>& leads_;
  std::vector<Atom> atoms_;
  absl::flat_hash_map<Hash, ColumnId> columns_;
  std::vector<ColumnId> touched_;
};

}  // namespace

class Past::Logger final : public Onlooker {
 public:
  /// It logs `wanted` if that fits, and at least `needed`.
  Logger(Past& past, std::pair<Tick, Tick> wanted, std::pair<Tick, Tick> needed)
      : Onlooker(wanted.first, wanted.second),
        past_(past),
        needed_(std::move(needed)),
        states_(past.logs_.size()) {
    past.to_ = wanted.second;
  }

  bool follows(StateId state) const override { return past_.logs_[state].is_followed; }
  ColumnId column(StateId state, Values arguments) override {
    const RowId row = past_.world_.relation(state).add(arguments);
    std::vector<ColumnId>& columns = states_[state].columns;
    if (row >= columns.size()) columns.resize(row + 1, none);
    if (columns[row] == none) {
      columns[row] = atoms_.size();
      atoms_.push_back({state, row});
    }
    return columns[row];
  }
  void set(ColumnId column, Value value) override {
    const auto [state, row] = atoms_[column];
    if (row < states_[state].is_cleared.size()) states_[state].is_cleared[row] = false;
    change(state, row, canonical(value));
  }
  // What is set again at once has not changed, so the rest is cleared only when that is known.
  void clear() override {
    for (StateId state = 0; state < states_.size(); ++state) {
      if (!follows(state)) continue;
      states_[state].is_cleared.assign(past_.world_.relation(state).rows().capacity(), true);
      touch(state);
    }
  }

  std::size_t changes = 0;

 private:
  struct Followed {
    std::vector<ColumnId> columns;  ///< By row.
    std::vector<bool> is_cleared;
    bool is_touched = false;
    std::size_t first = 0;  ///< Of the changes of this instant.
  };

  void touch(StateId state) {
    if (std::exchange(states_[state].is_touched, true)) return;
    states_[state].first = past_.logs_[state].changes.size();
    touched_.push_back(state);
  }

  void change(StateId state, RowId row, Value value) {
    Relation& relation = past_.world_.relation(state);
    if (relation.value(row) == value) return;
    if (has_begun_) {
      touch(state);
      past_.logs_[state].changes.push_back({relation.value(row), row});
      ++changes;
    }
    relation.set(row, value);
  }

  void settle(Tick tick) override {
    for (const StateId state : std::exchange(touched_, {})) {
      Followed& followed = states_[state];
      for (RowId row = 0; row < followed.is_cleared.size(); ++row) {
        if (followed.is_cleared[row])
          change(state, row, past_.world_.relation(state).fallback(row));
      }
      followed.is_cleared = {};
      followed.is_touched = false;
      Log& log = past_.logs_[state];
      if (log.changes.size() > followed.first) log.instants.push_back({tick, followed.first});
      log.passed = log.instants.size();
    }
    // The length of the window was only a guess.
    const bool is_full = changes > 2 * past_.most_changes_;
    if (is_full && tick >= needed_.second) {
      past_.to_ = tick;
      throw FarEnough();
    }
    if (std::exchange(has_begun_, true) && !(is_full && tick <= needed_.first)) return;
    for (Log& log : past_.logs_) log = {log.is_followed};
    past_.from_ = tick;
    changes = 0;
  }

  Past& past_;
  std::pair<Tick, Tick> needed_;
  std::vector<Followed> states_;
  std::vector<AtomId> atoms_;  ///< By column.
  std::vector<StateId> touched_;
  bool has_begun_ = false;
};

Past::Past(const Plan& plan, RunOptions options, std::size_t most_changes)
    : plan_(plan),
      options_(std::move(options)),
      most_changes_(most_changes),
      world_(plan, options_.seed),
      timetable_(prepare(world_)),
      setters_(plan.model.states.size()),
      logs_(plan.model.states.size()) {
  const auto& vertices = plan.graph.vertices();
  for (Graph::VertexId id = plan.model.states.size(); id < vertices.size(); ++id) {
    const Clause& clause = plan.graph.clause(id);
    for (const Effect& effect : clause.effects) {
      setters_[effect.state].push_back({vertices[id].kind, &clause, &effect});
    }
  }
}

const Past::Needs& Past::needs_of(const Clause& clause) {
  const auto [entry, is_new] = needs_.try_emplace(&clause);
  Needs& needs = entry->second;
  if (!is_new) return needs;
  const Model& model = plan_.model;
  for (const ExprId expression : expressions_of(clause)) {
    needs.follows_steps |= follows_clock(model, expression);
    walk(model, expression, [&](ExprId id) {
      const Expr& node = model[id];
      needs.follows_steps |= node.op == Op::previous;
      if (reads_state(node.op) && !plan_.constant[node.ref]) needs.states.push_back(node.ref);
    });
  }
  std::ranges::sort(needs.states);
  needs.states.erase(std::ranges::unique(needs.states).begin(), needs.states.end());
  return needs;
}

void Past::focus(const std::vector<StateId>& states, Tick tick) {
  horizon_ = tick;
  longest_ = clock().step;
  double atoms = 1;
  for (std::vector<StateId> open = states; !open.empty();) {
    const StateId state = open.back();
    open.pop_back();
    if (plan_.constant[state] || std::exchange(logs_[state].is_followed, true)) continue;
    std::size_t likely = std::max<std::size_t>(world_.relation(state).rows().capacity(), 1);
    for (const SortId sort : plan_.model.states[state].arguments) {
      likely = std::max(likely, plan_.model.sorts[sort].size);
    }
    atoms += static_cast<double>(likely);
    const Clause* before = nullptr;
    for (const Setter& setter : setters_[state]) {
      if (std::exchange(before, setter.clause) == setter.clause) continue;
      std::ranges::copy(needs_of(*setter.clause).states, std::back_inserter(open));
      if (setter.kind != Graph::Vertex::Kind::rule) continue;
      const auto& [e, f, g, h] = setter.rule().timing;
      longest_ = std::max(longest_, std::min(clock().ticks(f) + clock().ticks(g) + clock().ticks(h),
                                             clock().end - clock().start));
    }
  }
  changes_per_tick_ = atoms / static_cast<double>(clock().step);
  // To look at a step takes time even if nothing changes in it.
  least_changes_per_tick_ = changes_per_tick_ / 32;
}

void Past::run(Observer& observer) {
  --runs_left;
  RunOptions options = options_;
  if (options_.progress) {
    const double part = static_cast<double>(horizon_ + 1 - clock().start) /
                        static_cast<double>(clock().end - clock().start);
    options.progress = [&, part](double share) { options_.progress(std::min(share / part, 1.0)); };
  }
  try {
    simulate(plan_, options, observer);
  } catch (const FarEnough&) {
    return;
  }
}

// Whoever goes back this far will go further, and may look ahead by the length of a rule.
void Past::bring_into_sight(Tick tick) {
  if (is_in_sight(tick)) return;
  if (runs_left == 0) throw OutOfSight();
  const std::pair needed(std::max(clock().start, tick - (2 * longest_)),
                         std::min(horizon_, tick + longest_));
  const Tick to = fits_whole() ? horizon_ : needed.second;
  const double affordable = std::min(static_cast<double>(most_changes_) / changes_per_tick_,
                                     static_cast<double>(to - clock().start));
  const Tick from = std::clamp(to - static_cast<Tick>(affordable), clock().start, needed.first);
  Logger logger(*this, {from, to}, needed);
  run(logger);
  changes_per_tick_ = std::max(least_changes_per_tick_, static_cast<double>(logger.changes) /
                                                            static_cast<double>(to_ + 1 - from_));
}

void Past::seek(StateId state, Tick tick) {
  Log& log = logs_[state];
  Relation& relation = world_.relation(state);
  const auto swap = [&](std::size_t instant) {
    for (std::size_t i = log.first_of(instant); i < log.first_of(instant + 1); ++i) {
      auto& [other, row] = log.changes[i];
      relation.set(row, std::exchange(other, relation.value(row)));
    }
  };
  while (log.passed > 0 && log.instants[log.passed - 1].tick > tick) swap(--log.passed);
  while (log.passed < log.instants.size() && log.instants[log.passed].tick <= tick) {
    swap(log.passed++);
  }
}

void Past::visit(const Clause& clause, Tick tick) {
  for (const StateId state : needs_of(clause).states) visit(state, tick);
  const std::int64_t step = clock().step_at(tick);
  world_.enter_step(step, clock().real(clock().start_of(step)));
}

const Relation& Past::visit(StateId state, Tick tick) {
  if (!plan_.constant[state]) {
    bring_into_sight(tick);
    seek(state, tick);
  }
  return world_.relation(state);
}

std::pair<Tick, Tick> Past::moment(const Clause& clause, Tick tick) {
  const Needs& needs = needs_of(clause);
  std::pair period(clock().start, horizon_ + 1);
  const auto narrow = [&](Tick from, Tick to) {
    period = {std::max(period.first, from), std::min(period.second, to)};
  };
  const std::int64_t step = clock().step_at(tick);
  if (needs.follows_steps) narrow(clock().start_of(step), clock().start_of(step + 1));
  for (const StateId state : needs.states) {
    visit(state, tick);
    const Log& log = logs_[state];
    narrow(log.passed > 0 ? log.instants[log.passed - 1].tick : from_,
           log.passed < log.instants.size() ? log.instants[log.passed].tick : to_ + 1);
  }
  return period;
}

std::optional<Tick> Past::last_change_nearby(StateId state, Values arguments, Tick tick) {
  if (plan_.constant[state]) return clock().start;
  if (is_within_reach(clock().start)) bring_into_sight(clock().start);
  const RowId row = visit(state, tick).rows().find(arguments);
  const Log& log = logs_[state];
  for (std::size_t instant = row == none ? 0 : log.passed; instant-- > 0;) {
    for (std::size_t i = log.first_of(instant); i < log.first_of(instant + 1); ++i) {
      if (log.changes[i].row == row) return log.instants[instant].tick;
    }
  }
  return from_ == clock().start ? std::optional(from_) : std::nullopt;
}

Tick Past::last_change(StateId state, Values arguments, Tick tick) {
  const auto is_it = [](const Lead& lead, StateId its, Values tuple) {
    return lead.goal.state == its && std::ranges::equal(lead.goal.arguments, tuple);
  };
  for (const auto& [lead, since] : watched_) {
    if (is_it(lead, state, arguments) && since <= tick && tick <= lead.tick) return since;
  }
  if (const auto seen = last_change_nearby(state, arguments, tick)) return *seen;
  if (runs_left == 0) throw OutOfSight();
  std::vector<Lead> leads{{{state, {arguments.begin(), arguments.end()}}, tick}};
  for (const Lead& lead : expected) {
    if (lead.goal.state != state || leads.size() == most_watched) continue;
    const auto is_twin = [&](const Lead& other) {
      return is_it(other, state, lead.goal.arguments);
    };
    if (std::ranges::all_of(lead.goal.arguments, &Value::is_definite) &&
        std::ranges::none_of(leads, is_twin)) {
      leads.push_back(lead);
    }
  }
  AtomWatcher watcher(plan_.model, leads, clock().start);
  run(watcher);
  for (std::size_t i = 0; i < leads.size(); ++i)
    watched_.emplace_back(leads[i], watcher.last_changes[i]);
  return watcher.last_changes.front();
}

}  // namespace ensue::explain
