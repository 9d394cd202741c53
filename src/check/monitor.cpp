#include "check/monitor.hpp"

#include <cmath>

#include "check/checker.hpp"

namespace ensue {
namespace {

using checking::Checker;
using checking::Tallies;

// Tells which expressions can do without history.
class Streaming {
 public:
  explicit Streaming(checking::Dependence& dependence)
      : dependence_(dependence), model_(dependence.model()) {}

  // Whether it holds of a run just if it holds of each part.
  bool is_invariant(ExprId id) {
    const Expr& node = model_[id];
    if (node.op == Op::always) {
      const Expr& from = model_[node.operands[1]];
      return node.operands.size() == 2 && from.op == Op::constant &&
             canonical(from.constant) == Value::integer(0) && is_present(node.operands[0]);
    }
    const auto is_fixed = [&](VariableId local) { return !dependence_.is_loose(local); };
    return (node.op == Op::conjunction || node.op == Op::forall) &&
           std::ranges::all_of(node.locals, is_fixed) &&
           std::ranges::all_of(node.operands, [&](ExprId part) { return is_invariant(part); });
  }

  // Whether it reads the run only through measures of the present, which it then lists.
  bool is_made_of_measures(ExprId id, Tallies& tallies) {
    const Expr& node = model_[id];
    if (is_measure(node.op)) {
      if (std::ranges::count(tallies, id, &checking::Tally::id) == 0)
        tallies.emplace_back(model_, id);
      return is_present(node.operands[0]);
    }
    const bool is_arithmetic = !depends_on_run(node.op) || node.op == Op::exact_time ||
                               node.op == Op::start || node.op == Op::last;
    return is_arithmetic && std::ranges::all_of(node.operands, [&](ExprId part) {
             return is_made_of_measures(part, tallies);
           });
  }

 private:
  bool is_present(ExprId id) {
    const Expr& node = model_[id];
    const bool is_timeless =
        node.op == Op::start || node.op == Op::last || node.op == Op::exact_time;
    const auto is_axis = [&](VariableId local) { return dependence_.is_axis(local); };
    return (node.op < Op::fold || is_timeless) && std::ranges::none_of(node.locals, is_axis) &&
           std::ranges::all_of(node.operands, [&](ExprId part) { return is_present(part); });
  }

  checking::Dependence& dependence_;
  const Model& model_;
};

}  // namespace

class Monitor::Watch final : public TraceKeeper {
 public:
  Watch(const Model& model, Trace& own, std::size_t changes_in_part)
      : TraceKeeper(model, own),
        own_(own),
        model_(model),
        changes_in_part_(changes_in_part),
        checker_(model, {[this](std::uint32_t) -> const Trace& { return own_; }}),
        is_stored_(model.states.size()) {
    for (const Measure& measure : model.measures) jobs_.push_back(plan(measure.value, false));
    for (const Property& property : model.properties) {
      jobs_.push_back(property.formula == none ? Job() : plan(property.formula, true));
      jobs_.back().property = &property;
    }
  }

  void begin(const Clock& clock) override {
    TraceKeeper::begin(clock);
    done_ = held_ = std::max(done_, clock.start);
    review_needs();
  }

  Tick next_wanted(Tick now) const override { return std::max(now, wanted_from_); }

  void hold(Tick from, Tick to) override {
    TraceKeeper::hold(from, to);
    held_ = to;
    if (!has_streams_ || changes() < next_part_) return;
    next_part_ = changes() + std::max(changes_in_part_, 4 * width());
    digest(to);
    for (StateId state = 0; state < is_stored_.size(); ++state) {
      if (is_stored_[state]) continue;
      for (Column* column : own_.columns_of(state)) column->forget();
    }
  }

  void finish() override {
    if (!std::exchange(is_relieved_, false)) digest(own_.clock.end);
    review_needs();
  }

  Summaries summaries() {
    Summaries wanted{{}, std::bind_front(&Watch::take_summaries, this)};
    if (stores_history_) return wanted;
    for (const Job& job : jobs_) {
      if (job.is_invariant) wanted.expressions.push_back(job.expr);
      for (const checking::Tally& tally : job.tallies) wanted.expressions.push_back(tally.id);
    }
    return wanted;
  }

  bool has_seen_enough() const { return done_ >= own_.clock.end || wanted_from_ == never; }

  Results results(Evidence evidence) {
    evidence.trace = [this, named = evidence.trace](std::uint32_t run) -> const Trace& {
      return run == none ? own_ : named(run);
    };
    Checker checker(model_, evidence);
    Results all;
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      const Job& job = jobs_[i];
      if (job.property == nullptr) {
        all.measurements.push_back(job.errors.empty()
                                       ? checker.measure(model_.measures[i], job.tallies)
                                       : Measurement{&model_.measures[i], {}, job.errors});
      } else if (!job.errors.empty()) {
        all.findings.push_back(
            {.property = job.property, .verdict = Verdict::error, .errors = job.errors});
      } else {
        all.findings.push_back(job.so_far ? *job.so_far
                                          : checker.judge(*job.property, job.tallies));
      }
    }
    return all;
  }

 private:
  struct Job {
    ExprId expr = none;
    bool is_invariant = false;
    const Property* property = nullptr;
    std::optional<Finding> so_far = {};
    Tick holds_until = INT64_MIN;  ///< As machine code says.
    Tallies tallies = {};
    Diagnostics errors = {};

    bool may_be_vacuous() const { return is_invariant && (!so_far || so_far->is_vacuous); }
  };

  Job plan(ExprId expr, bool is_property) {
    Streaming streaming(checker_.compiler);
    Job job{expr, is_property && streaming.is_invariant(expr)};
    if (job.is_invariant || streaming.is_made_of_measures(expr, job.tallies)) {
      has_streams_ = true;
      return job;
    }
    checker_.compiler.for_each_read(expr, [&](ExprId read, ExprId run) {
      if (run != none) return;
      is_stored_[model_[read].ref] = true;
      stores_history_ = true;
    });
    return {expr};
  }

  void take_summaries(Tick until, Values values) {
    const bool is_over = until >= own_.clock.end;
    if (is_over && !is_relieved_) return;
    const Value* next = values.data();
    for (Job& job : jobs_) {
      if (job.is_invariant && next++->is_true()) job.holds_until = until;
      for (checking::Tally& tally : job.tallies) {
        const Value value = *next++;
        const bool is_finite = !value.is(Kind::real) || std::isfinite(value.as_real());
        if (is_over && !value.is_failure() && is_finite) tally.settle(value);
      }
    }
    if (is_relieved_) return;
    digest(held_);
    is_relieved_ = std::ranges::none_of(jobs_, &Job::may_be_vacuous);
    review_needs();
  }

  // The time from which on it must see the run.
  Tick first_need(const Job& job) const {
    const Clock& clock = own_.clock;
    if (job.is_invariant) {
      if (job.may_be_vacuous()) return clock.start;
      const bool is_decided = job.so_far->verdict == Verdict::fails || job.holds_until >= clock.end;
      return is_decided ? never : std::max(clock.start, job.holds_until);
    }
    Tick first = never;
    for (const checking::Tally& tally : job.tallies) {
      if (tally.is_settled() || !job.errors.empty()) continue;
      const bool is_final = model_[tally.id].op == Op::final;
      first = std::min(first, is_final ? clock.start_of(clock.steps() - 1) : clock.start);
    }
    return first;
  }

  void review_needs() {
    wanted_from_ = stores_history_ ? own_.clock.start : never;
    if (is_relieved_) return;
    for (const Job& job : jobs_)
      wanted_from_ = std::min(wanted_from_, std::max(done_, first_need(job)));
  }

  void digest(Tick until) {
    const Tick from = std::exchange(done_, until);
    for (Job& job : jobs_) {
      const checking::Period part{std::max(from, first_need(job)), until};
      if (part.is_empty()) continue;
      if (!job.is_invariant) {
        job.errors = checker_.add_to(job.tallies, job.expr, part);
        continue;
      }
      std::optional<Finding>& so_far = job.so_far;
      Finding next = checker_.judge(*job.property, {}, part, job.may_be_vacuous());
      // A failure goes before an error, as false does in any conjunction.
      if (!so_far || so_far->verdict == Verdict::holds || next.verdict == Verdict::fails) {
        so_far = std::move(next);
      }
    }
    review_needs();
  }

  Trace& own_;
  const Model& model_;
  std::size_t changes_in_part_;
  std::size_t next_part_ = changes_in_part_;
  Checker checker_;
  std::vector<bool> is_stored_;  ///< By state.
  std::vector<Job> jobs_;        ///< The measures, and then the properties.
  bool has_streams_ = false;
  bool stores_history_ = false;
  bool is_relieved_ = false;  ///< Whether machine code has taken over, for the rest of this run.
  Tick wanted_from_ = never;
  Tick held_ = 0;
  Tick done_ = INT64_MIN;  ///< What has been digested.
};

Monitor::Monitor(const Model& model, std::size_t changes_in_part)
    : trace_(model, states_read(model, none)),
      watch_(std::make_unique<Watch>(model, trace_, changes_in_part)) {}

Monitor::~Monitor() = default;

Observer& Monitor::observer() { return *watch_; }

void Monitor::run(const Plan& plan, const RunOptions& options, Audience& audience) {
  const Summaries summaries = watch_->summaries();
  RunOptions first = options;
  first.summaries = &summaries;
  audience.add(*watch_);
  simulate(plan, first, audience.front());
  if (watch_->has_seen_enough()) return;

  struct SeenEnough {};
  RunOptions second = options;
  second.progress = [&](double share) {
    if (options.progress) options.progress(share);
    if (watch_->has_seen_enough()) throw SeenEnough();
  };
  try {
    simulate(plan, second, *watch_);
  } catch (const SeenEnough&) {
    return;
  }
}

Results Monitor::results(const Evidence& evidence) { return watch_->results(evidence); }

}  // namespace ensue
