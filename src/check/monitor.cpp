#include "check/monitor.hpp"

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
    for (const Measure& measure : model.measures) measures_.push_back(plan(measure.value, false));
    for (const Property& property : model.properties) {
      properties_.push_back(property.formula == none ? Job() : plan(property.formula, true));
    }
  }

  void begin(const Clock& clock) override {
    TraceKeeper::begin(clock);
    done_ = clock.start;
  }

  Tick next_wanted(Tick now) const override {
    if (wants_every_step_) return now;
    const Tick last = own_.clock.start_of(own_.clock.steps() - 1);
    return now <= last ? last : never;
  }

  void hold(Tick from, Tick to) override {
    TraceKeeper::hold(from, to);
    if (!has_streams_ || changes() < next_part_) return;
    next_part_ = changes() + std::max(changes_in_part_, 4 * width());
    digest(to);
    for (StateId state = 0; state < is_stored_.size(); ++state) {
      if (is_stored_[state]) continue;
      for (Column* column : own_.columns_of(state)) column->forget();
    }
  }

  void finish() override { digest(own_.clock.end); }

  Results results(Evidence evidence) {
    evidence.trace = [this, named = evidence.trace](std::uint32_t run) -> const Trace& {
      return run == none ? own_ : named(run);
    };
    Checker checker(model_, evidence);
    Results all;
    for (std::size_t i = 0; i < measures_.size(); ++i) {
      const Job& job = measures_[i];
      all.measurements.push_back(job.errors.empty()
                                     ? checker.measure(model_.measures[i], job.tallies)
                                     : Measurement{&model_.measures[i], {}, job.errors});
    }
    for (std::size_t i = 0; i < properties_.size(); ++i) {
      const Job& job = properties_[i];
      const Property& property = model_.properties[i];
      if (!job.errors.empty()) {
        all.findings.push_back(
            {.property = &property, .verdict = Verdict::error, .errors = job.errors});
      } else {
        all.findings.push_back(job.so_far ? *job.so_far : checker.judge(property, job.tallies));
      }
    }
    return all;
  }

 private:
  struct Job {
    ExprId expr = none;
    bool is_invariant = false;
    std::optional<Finding> so_far = {};
    Tallies tallies = {};
    Diagnostics errors = {};
  };

  Job plan(ExprId expr, bool is_property) {
    Streaming streaming(checker_.compiler);
    Job job{expr, is_property && streaming.is_invariant(expr)};
    if (job.is_invariant || streaming.is_made_of_measures(expr, job.tallies)) {
      const auto is_final = [&](const auto& tally) { return model_[tally.id].op == Op::final; };
      wants_every_step_ |= job.is_invariant || !std::ranges::all_of(job.tallies, is_final);
      has_streams_ = true;
      return job;
    }
    checker_.compiler.for_each_read(expr, [&](ExprId read, ExprId run) {
      if (run != none) return;
      is_stored_[model_[read].ref] = true;
      wants_every_step_ = true;
    });
    return {expr};
  }

  void digest(Tick until) {
    const checking::Period part{std::exchange(done_, until), until};
    if (part.is_empty()) return;
    for (std::vector<Job>* jobs : {&measures_, &properties_}) {
      for (Job& job : *jobs) {
        if (job.errors.empty()) job.errors = checker_.add_to(job.tallies, job.expr, part);
      }
    }
    for (std::size_t i = 0; i < properties_.size(); ++i) {
      std::optional<Finding>& so_far = properties_[i].so_far;
      if (!properties_[i].is_invariant || (so_far && so_far->verdict == Verdict::fails)) continue;
      Finding next = checker_.judge(model_.properties[i], {}, part, !so_far || so_far->is_vacuous);
      // A failure goes before an error, as false does in any conjunction.
      if (!so_far || so_far->verdict == Verdict::holds || next.verdict == Verdict::fails) {
        so_far = std::move(next);
      }
    }
  }

  Trace& own_;
  const Model& model_;
  std::size_t changes_in_part_;
  std::size_t next_part_ = changes_in_part_;
  Checker checker_;
  std::vector<bool> is_stored_;  ///< By state.
  std::vector<Job> measures_;
  std::vector<Job> properties_;
  bool has_streams_ = false;
  bool wants_every_step_ = false;
  Tick done_ = 0;
};

Monitor::Monitor(const Model& model, std::size_t changes_in_part)
    : trace_(model, states_read(model, none)),
      watch_(std::make_unique<Watch>(model, trace_, changes_in_part)) {}

Monitor::~Monitor() = default;

Observer& Monitor::observer() { return *watch_; }

Results Monitor::results(const Evidence& evidence) { return watch_->results(evidence); }

}  // namespace ensue
