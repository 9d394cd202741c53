#include "support/reference.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "engine/world/timetable.hpp"
#include "support/reference_world.hpp"

namespace ensue::testing {
namespace {

struct Said {
  StateId state;
  std::uint32_t cell;
  Value value;  ///< It may be a failure.

  bool operator==(const Said&) const = default;
};

// A maximal range in which the antecedent of one instance holds.
struct ReferenceStretch {
  struct Sample {
    Time from;
    std::vector<Said> said;
  };

  const Rule* rule;
  Time from;
  Time delay;
  std::optional<Time> to = {};
  std::vector<Sample> samples = {};  ///< The consequent, each time that it changed.

  /// The firing rule. Null if the stretch sets nothing at this time.
  const Sample* result_at(Time time) const {
    const Timing& timing = rule->timing;
    if (to && (*to - from < timing.g || time >= *to + delay + timing.h)) return nullptr;
    const auto later =
        std::ranges::upper_bound(samples, time - timing.g - delay, {}, &Sample::from);
    return later == samples.begin() ? nullptr : &*std::prev(later);
  }
};

class Reference : ReferenceWorld {
 public:
  Reference(const Plan& plan, std::uint64_t seed)
      : ReferenceWorld(plan, seed), is_known_(model().states.size()) {
    for (const State& state : model().states) {
      tables_.emplace_back(model().sorts.count(state.arguments), state.fallback);
    }
    recorded_ = remembered_ = tables_;
  }

  // A random delay makes ticks too fine to walk, so it visits the start of each step and every
  // time at which an interval begins or ends.
  Outcome run() {
    for (now_ = model().start; now_ < model().end; now_ = *instants_.upper_bound(now_)) {
      const bool starts_step = now_ == model().start || now_ == start_of(step_ + 1);
      if (starts_step && now_ != model().start) ++step_;
      instants_.insert(start_of(step_ + 1));
      work_out_states(starts_step);
      if (!has_conflict_ && !has_failure_) try_rules();
      if (has_conflict_ || has_failure_) break;
      if (starts_step) remember();
      record();
    }
    outcome_.reached = std::min(now_, model().end);
    outcome_.error = std::string(has_conflict_ ? "conflict" : "") + (has_failure_ ? "failure" : "");
    return std::move(outcome_);
  }

 private:
  using Instance = std::pair<const Rule*, std::vector<Hash>>;

  Time start_of(std::int64_t step) const { return model().start + model().step * step; }

  void work_out_states(bool starts_step) {
    std::erase_if(ended_, [&](const ReferenceStretch& stretch) {
      return now_ >= *stretch.to + stretch.delay + stretch.rule->timing.h;
    });
    for (StateId state = 0; state < tables_.size(); ++state) {
      if (model().states[state].role == State::Role::memory) {
        if (starts_step) tables_[state] = remembered_[state];
        is_known_[state] = true;
      } else if (!plan_.constant[state]) {
        is_known_[state] = false;
      }
    }
    for (StateId state = 0; state < tables_.size(); ++state) table(state);
  }

  // Working a state out when it is first read puts definitions in order.
  const Table& table(StateId id) override {
    Table& cells = tables_[id];
    if (is_known_[id]) return cells;
    is_known_[id] = true;
    const State& state = model().states[id];
    if (!state.persistent) std::ranges::fill(cells, state.fallback);
    std::vector<bool> is_set(cells.size());
    for (const Said& said : all_said_of(id)) {
      if (said.value.is_failure()) {
        has_failure_ = true;
        continue;
      }
      if (is_set[said.cell] && cells[said.cell] != said.value) has_conflict_ = true;
      is_set[said.cell] = true;
      cells[said.cell] = said.value;
    }
    return cells;
  }

  std::vector<Said> all_said_of(StateId state) {
    std::vector<Said> all;
    const auto sets_state = [&](const Clause& clause) {
      return std::ranges::count(clause.effects, state, &Effect::state) > 0;
    };
    const auto hear = [&](const std::vector<Said>& some) {
      for (const Said& said : some) {
        if (said.state == state) all.push_back(said);
      }
    };
    for (const Definition& definition : model().definitions) {
      if (sets_state(definition)) each_instance(definition, [&] { hear(consequent(definition)); });
    }
    for (const Setting& setting : model().settings) {
      if (!sets_state(setting)) continue;
      // A fact that draws does so once.
      const std::int64_t step =
          std::exchange(step_, setting.when == Setting::When::throughout ? 0 : step_);
      if (setting.when != Setting::When::initially || step == 0) {
        each_instance(setting, [&] {
          if (setting.when != Setting::When::interval || is_due(setting)) hear(consequent(setting));
        });
      }
      step_ = step;
    }
    const auto hear_result = [&](const ReferenceStretch& stretch) {
      if (!sets_state(*stretch.rule)) return;
      if (const auto* result = stretch.result_at(now_)) hear(result->said);
    };
    for (const auto& [instance, stretch] : going_) hear_result(stretch);
    for (const ReferenceStretch& stretch : ended_) hear_result(stretch);
    return all;
  }

  bool is_due(const Setting& input) {
    Time from = input.from == none ? model().start : exact(input.from);
    Time to = input.to == none ? model().end : exact(input.to);
    while (input.period != none && to <= now_) {
      from = from + exact(input.period);
      to = to + exact(input.period);
    }
    instants_.insert({from, to});
    return from <= now_ && now_ < to;
  }

  void each_instance(const Clause& clause, const std::function<void()>& visit) {
    ground(clause.variables, clause.condition, [&] {
      const Value condition = evaluate(clause.condition);
      if (condition.is(Kind::fault)) has_failure_ = true;
      if (condition.is_true()) visit();
    });
  }

  std::vector<Said> consequent(const Clause& clause) {
    std::vector<Said> all;
    for (const Effect& effect : clause.effects) {
      const Value guard = effect.guard == none ? Value::truth(true) : evaluate(effect.guard);
      if (guard.is_failure()) all.push_back({effect.state, none, guard});
      if (!guard.is_true()) continue;
      std::vector<Value> arguments;
      arguments.reserve(effect.arguments.size());
      for (const ExprId part : effect.arguments) arguments.push_back(argument(part));
      Said said{effect.state, cell_of(effect.state, arguments), argument(effect.value)};
      const State& state = model().states[effect.state];
      const bool is_outside = state.type != Type::truth && state.role != State::Role::memory &&
                              said.value.is_definite() &&
                              !model().sorts.contains(state.values, said.value, model().terms);
      if (said.cell == none || is_outside) said.value = Value::fault(Fault::outside_sort, none);
      all.push_back(said);
    }
    return all;
  }

  void try_rules() {
    std::map<Instance, ReferenceStretch> stopped = std::exchange(going_, {});
    for (const Rule& rule : model().rules) {
      each_instance(rule, [&] {
        Instance instance{&rule, {}};
        for (const VariableId variable : rule.variables) {
          instance.second.push_back((*this)[variable].hash());
        }
        auto known = stopped.extract(instance);
        ReferenceStretch stretch = known ? std::move(known.mapped()) : begin_stretch(rule);
        stretch_start_ = stretch.from;
        std::vector<Said> said = consequent(rule);
        if (stretch.samples.empty() || said != stretch.samples.back().said) {
          stretch.samples.push_back({now_, std::move(said)});
          instants_.insert(now_ + rule.timing.g + stretch.delay);
        }
        going_.emplace(std::move(instance), std::move(stretch));
      });
    }
    for (auto& [instance, stretch] : stopped) {
      stretch.to = now_;
      instants_.insert(now_ + stretch.delay + stretch.rule->timing.h);
      ended_.push_back(std::move(stretch));
    }
  }

  ReferenceStretch begin_stretch(const Rule& rule) {
    const Timing& timing = rule.timing;
    if (timing.e == timing.f) return {&rule, now_, timing.e};
    stretch_start_ = now_;
    const double draw = draw_for_stretch(drawer(hash_text(rule.name), rule.variables));
    const Time share(static_cast<std::int64_t>(draw * (delay_spacings + 1)), delay_spacings);
    return {&rule, now_, timing.e + (timing.f - timing.e) * share};
  }

  void remember() {
    for (const Definition& definition : model().definitions) {
      if (model().states[definition.effects[0].state].role != State::Role::memory) continue;
      each_instance(definition, [&] {
        const Said said = consequent(definition).front();
        remembered_[said.state][said.cell] = said.value;
      });
    }
  }

  void record() {
    for (StateId id = 0; id < tables_.size(); ++id) {
      const State& state = model().states[id];
      if (state.role == State::Role::memory || (plan_.constant[id] && now_ != model().start)) {
        continue;
      }
      for (std::size_t cell = 0; cell < tables_[id].size(); ++cell) {
        const Value value = tables_[id][cell];
        if (std::exchange(recorded_[id][cell], value) == value) continue;
        outcome_.course(model(), id, model().sorts.tuple(state.arguments, cell))
            .hold(now_, value_text(model(), value));
      }
    }
  }

  Time now_;
  std::set<Time> instants_;
  std::vector<Table> tables_;
  std::vector<bool> is_known_;
  std::vector<Table> remembered_;  ///< What each `prev` gives in the next step.
  std::vector<Table> recorded_;
  std::map<Instance, ReferenceStretch> going_;
  std::vector<ReferenceStretch> ended_;
  bool has_conflict_ = false;
  bool has_failure_ = false;
  Outcome outcome_;
};

}  // namespace

Outcome run_reference(const Plan& plan, std::uint64_t seed) { return Reference(plan, seed).run(); }

}  // namespace ensue::testing
