#include "support/outcome.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace ensue::testing {
namespace {

class OutcomeRecorder : public Observer {
 public:
  OutcomeRecorder(const Model& model, Outcome& outcome, Sight sight)
      : model_(model), outcome_(outcome), sight_(sight) {}

  void begin(const Clock& clock) override {
    clock_ = clock;
    first_wanted_ = sight_ == Sight::last_step ? clock.start_of(clock.steps() - 1) : clock.start;
  }
  bool follows(StateId state) const override {
    return model_.states[state].role != State::Role::memory &&
           (sight_ != Sight::every_other_state || state % 2 == 1);
  }
  ColumnId column(StateId state, Values arguments) override {
    if (!follows(state)) return none;
    Course* course = &outcome_.course(model_, state, arguments);
    const auto [entry, is_new] = ids_.try_emplace(course, courses_.size());
    if (is_new) courses_.push_back(course);
    return entry->second;
  }
  Tick next_wanted(Tick now) const override { return std::max(now, first_wanted_); }
  void set(ColumnId column, Value value) override { pending_[column] = value_text(model_, value); }
  void clear() override {
    for (const auto& [course, column] : ids_) pending_[column] = course->fallback;
  }
  void hold(Tick from, Tick to) override {
    const Time now(next_wanted(from), clock_.ticks_per_unit);
    for (auto& [column, value] : pending_) courses_[column]->hold(now, std::move(value));
    pending_.clear();
    outcome_.reached = Time(to, clock_.ticks_per_unit);
  }
  void finish() override {}

 private:
  const Model& model_;
  Outcome& outcome_;
  Sight sight_;
  Clock clock_;
  Tick first_wanted_ = 0;
  std::map<const Course*, ColumnId> ids_;
  std::vector<Course*> courses_;
  std::map<ColumnId, std::string> pending_;
};

std::string ending_of(const Outcome& outcome) {
  return fmt::format("{} at {}", outcome.error.empty() ? "ends" : "fails", outcome.reached.text());
}

}  // namespace

void Course::hold(Time from, std::string value) {
  if (value != (changes.empty() ? fallback : changes.back().value)) {
    changes.push_back({from, std::move(value)});
  }
}

const std::string& Course::at(Time time) const {
  const auto later = std::ranges::upper_bound(changes, time, {}, &Change::from);
  return later == changes.begin() ? fallback : std::prev(later)->value;
}

Course& Outcome::course(const Model& model, StateId state, Values arguments) {
  const auto [entry, is_new] =
      atoms.try_emplace(model.terms.text(model.states[state].name, arguments));
  if (is_new) entry->second.fallback = value_text(model, model.fallback(state, arguments));
  return entry->second;
}

double Outcome::number(const std::string& atom, Time time) const {
  return std::stod(atoms.at(atom).at(time));
}

std::string value_text(const Model& model, Value value) {
  return value.is_definite() ? model.terms.text(canonical(value)) : "unknown";
}

Outcome run_on(const Plan& plan, const RunOptions& options, Sight sight) {
  Outcome outcome;
  outcome.reached = plan.model.start;
  OutcomeRecorder recorder(plan.model, outcome, sight);
  try {
    outcome.engine = simulate(plan, options, recorder);
  } catch (const Error& error) {
    outcome.error = error.what();
  }
  return outcome;
}

std::string first_difference(const Outcome& a, const Outcome& b) {
  std::optional<Time> first;
  std::string difference;
  const auto look = [&](const Outcome& one, const Outcome& other) {
    for (const auto& [atom, course] : one.atoms) {
      const auto found = other.atoms.find(atom);
      for (const auto& [from, value] : course.changes) {
        const std::string& rival =
            found == other.atoms.end() ? course.fallback : found->second.at(from);
        if (from >= other.reached || rival == value || (first && *first <= from)) continue;
        first = from;
        difference = fmt::format("at {}, {} is {} in the first and {} in the second", from.text(),
                                 atom, &one == &a ? value : rival, &one == &a ? rival : value);
      }
    }
  };
  look(a, b);
  look(b, a);
  if (first || ending_of(a) == ending_of(b)) return difference;
  return fmt::format("the first {} ({}) and the second {} ({})", ending_of(a), a.error,
                     ending_of(b), b.error);
}

}  // namespace ensue::testing
