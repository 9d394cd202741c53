#include "engine/events/events.hpp"

#include <queue>

#include "engine/events/reporter.hpp"
#include "engine/events/stretches.hpp"

namespace ensue {
namespace {

using VertexId = Graph::VertexId;
using VertexKind = Graph::Vertex::Kind;

/// Events and seeds between two calls of `progress`: a few milliseconds.
constexpr std::size_t work_between_reports = 20'000;

class EventEngine {
 public:
  EventEngine(World& world, const Timetable& timetable, Passage passage, Observer* observer)
      : world_(world),
        plan_(world.plan()),
        model_(world.model()),
        clock_(timetable.clock),
        passage_(passage),
        claims_(world),
        agenda_(world, claims_, timetable.inputs, passage.from, passage.to),
        alarms_(world),
        shared_{world, claims_, agenda_, clock_},
        rank_(plan_.graph.vertices().size()) {
    if (observer != nullptr) reporter_.emplace(world, *observer);
    for (std::uint32_t rank = 0; rank < plan_.order.size(); ++rank) rank_[plan_.order[rank]] = rank;
    rules_.reserve(model_.rules.size());
    for (VertexId id = 0; id < rank_.size(); ++id) add_clause(id);
  }

  void run(const std::function<void(double)>& progress) {
    for (Tick now = passage_.from; now < passage_.to;) {
      if (now >= next_step_) enter_step(now);
      work_ += agenda_.advance(now, clock_);
      claims_.settle([&](AtomId atom, Value value) { change(atom, value); });
      update_definitions(now);
      if (now == next_step_ - clock_.step) sample_memories();
      update_rules(now);

      const Tick next = std::min({agenda_.next_time(), passage_.to, next_needed_step()});
      if (reporter_) reporter_->hold(now, next);
      claims_.forget_unused([&](AtomId atom) {
        if (reporter_) reporter_->forget(atom);
      });
      now = next;
      // A heavy step reports many times over, as the choice of engine counts the reports.
      for (++work_; work_ >= work_between_reports && progress; work_ -= work_between_reports) {
        progress(static_cast<double>(now - clock_.start) /
                 static_cast<double>(clock_.end - clock_.start));
      }
    }
  }

 private:
  void add_clause(VertexId id) {
    const auto [kind, index] = plan_.graph.vertices()[id];
    if (kind == VertexKind::state || kind == VertexKind::setting) return;
    const Clause& clause = plan_.graph.clause(id);
    if (kind == VertexKind::definition && plan_.constant[clause.effects[0].state]) return;
    if (kind == VertexKind::rule) {
      rules_.emplace_back(shared_, model_.rules[index], alarms_.seeds(id));
    }
    alarms_.wake_all(id);
    bool is_clocked = false;
    bool has_start = false;
    for (const ExprId expression : expressions_of(clause)) {
      is_clocked = is_clocked || follows_clock(model_, expression);
      walk(model_, expression, [&](ExprId node) { has_start |= model_[node].op == Op::previous; });
    }
    if (is_clocked) clocked_.push_back(id);
    if (has_start) with_starts_.push_back(id);
  }

  void enter_step(Tick now) {
    step_ = now == next_step_ && step_ >= 0 ? step_ + 1 : clock_.step_at(now);
    next_step_ = clock_.start_of(step_ + 1);
    world_.enter_step(step_, clocked_.empty() ? 0 : clock_.real(next_step_ - clock_.step));
    for (const VertexId clause : clocked_) alarms_.wake_all(clause);
    if (step_ == 1) {
      for (const VertexId clause : with_starts_) alarms_.wake_all(clause);
    }
    for (const auto& [atom, value] : remembered_) {
      if (world_.relation(atom.state).value(atom.row) != value) change(atom, value);
      claims_.unpin(atom);
    }
    remembered_.clear();
  }

  // Steps at which nothing can happen are skipped.
  Tick next_needed_step() const {
    const bool is_needed = !clocked_.empty() || !remembered_.empty() || !memories_.empty() ||
                           (step_ == 0 && !with_starts_.empty());
    return is_needed ? next_step_ : never;
  }

  void change(AtomId atom, Value value) {
    alarms_.change(atom, value);
    if (!world_.relation(atom.state).is_listed(atom.row)) claims_.maybe_unused(atom);
    if (reporter_) reporter_->changed(atom);
  }

  void sort_woken() {
    for (const VertexId id : alarms_.woken()) {
      const auto [kind, index] = plan_.graph.vertices()[id];
      if (kind == VertexKind::rule) {
        woken_rules_.push_back(&rules_[index]);
      } else if (model_.states[model_.definitions[index].effects[0].state].role ==
                 State::Role::memory) {
        memories_.push_back(id);
      } else {
        definitions_.push(rank_[id]);
      }
    }
    alarms_.woken().clear();
  }

  // Calls `take(arguments, value)` for each instance of a definition that has been woken.
  template <class Take>
  void evaluate(VertexId id, const Take& take) {
    const Clause& definition = plan_.graph.clause(id);
    alarms_.seeds(id).drain(world_, [&](std::uint32_t /*group*/, Values /*seed*/, Join& join) {
      world_.search(join, [&](bool /*doubtful*/) {
        ++work_;
        take(definition, definition.effects[0]);
        return true;
      });
    });
  }

  // An atom that goes on holding its fallback needs no row.
  void note_value(StateId state, Value value, std::vector<Assignment>& changes) {
    if (world_.relation(state).read(arguments_) == value) return;
    changes.push_back({claims_.atom(state, arguments_), value});
  }

  void update_definitions(Tick now) {
    for (sort_woken(); !definitions_.empty(); sort_woken()) {
      const VertexId id = plan_.order[definitions_.top()];
      definitions_.pop();
      FirstError error;
      evaluate(id, [&](const Clause& definition, const Effect& effect) {
        const Value value = world_.outcome(effect, arguments_);
        if (!value.is_failure()) return note_value(effect.state, value, defined_);
        error.offer(failure_in(world_, definition, value, clock_.text(now)));
      });
      error.raise();
      for (const auto& [atom, value] : defined_) change(atom, value);
      defined_.clear();
    }
  }

  void sample_memories() {
    for (const VertexId id : memories_) {
      evaluate(id, [&](const Clause& /*definition*/, const Effect& effect) {
        arguments_.clear();
        for (const ExprId argument : effect.arguments)
          arguments_.push_back(world_.argument(argument));
        note_value(effect.state, world_.argument(effect.value), remembered_);
      });
    }
    memories_.clear();
    for (const Assignment& assignment : remembered_) claims_.pin(assignment.atom);
  }

  // Thousands of rules outgrow the cache. One after another, each would wait for its own memory; in
  // short loops over all of them, the waits overlap.
  void prefetch_woken_rules() {
    constexpr std::size_t rules_in_cache = 512;
    if (rules_.size() <= rules_in_cache) return;
    using enum Stretches::Layer;
    for (const auto layer : {own, parts, steps, expressions, operands}) {
      for (const Stretches* rule : woken_rules_) rule->prefetch(layer);
    }
  }

  void update_rules(Tick now) {
    prefetch_woken_rules();
    FirstError error;
    for (Stretches* rule : woken_rules_) work_ += rule->update(now, error);
    woken_rules_.clear();
    error.raise();
  }

  World& world_;
  const Plan& plan_;
  const Model& model_;
  const Clock& clock_;
  Passage passage_;
  Claims claims_;
  Agenda agenda_;
  Alarms alarms_;
  Stretches::Context shared_;
  std::optional<Reporter> reporter_;
  std::vector<Stretches> rules_;

  std::vector<std::uint32_t> rank_;    ///< By vertex: its place in the plan's order.
  std::vector<VertexId> clocked_;      ///< Clauses that read `time` or draw.
  std::vector<VertexId> with_starts_;  ///< Clauses with a `prev`, which leaves its start in step 1.

  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> definitions_;
  std::vector<VertexId> memories_;  ///< Woken; they wait for the start of a step.
  std::vector<Stretches*> woken_rules_;
  std::vector<Assignment> defined_;
  std::vector<Assignment> remembered_;  ///< Due at the next step.
  Tuple arguments_;

  std::int64_t step_ = -1;
  Tick next_step_ = INT64_MIN;
  std::size_t work_ = 0;
};

}  // namespace

void run_events(World& world, const Timetable& timetable, Passage passage, Observer* observer,
                const std::function<void(double)>& progress) {
  EventEngine(world, timetable, passage, observer).run(progress);
}

}  // namespace ensue
