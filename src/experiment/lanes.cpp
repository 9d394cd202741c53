#include "experiment/lanes.hpp"

#include <algorithm>
#include <cmath>

#include "engine/native/native.hpp"
#include "experiment/sampler.hpp"
#include "inquiry/inquiry.hpp"
#include "trace/ticks.hpp"

namespace ensue::experiment {
namespace {

/// Each takes code of its own.
constexpr std::size_t most_traced_atoms = 1'000;
/// In all lanes together. A run with more is long enough to pay for its own compilation.
constexpr std::size_t most_traced_values = 4'000'000;
constexpr double nanoseconds_to_trace = 20;

// Any other is for the checker, which can say what is wrong with it.
bool is_plain(Value value) {
  return !value.is_failure() && (!value.is(Kind::real) || std::isfinite(value.as_real()));
}

native::Readings::Atom reading_of(const Model& model, const std::string& name) {
  if (!names_atom(model, name, false)) return {};
  const Value atom = atom_named(model, name, false);
  const Values arguments = model.terms.arguments(atom);
  return {state_of(model, atom), {arguments.begin(), arguments.end()}};
}

}  // namespace

Lanes::Lanes(const Study& study, Specimen& specimen, bool has_seeds, std::uint64_t seed,
             std::uint64_t runs)
    : study_(study), specimen_(specimen) {
  const Model& model = specimen.model;
  native::Variation variation{.has_seeds = has_seeds};
  for (const Specimen::Free& free : specimen.free) variation.parameters.push_back(free.parameter);
  native::Readings readings;
  if (study.is_checked()) {
    for (const Measure& measure : model.measures) readings.summaries.push_back(measure.value);
    for (const Property& property : model.properties) {
      readings.summaries.push_back(property.formula);
    }
  }
  for (const std::string& name : study.atoms) readings.atoms.push_back(reading_of(model, name));
  // With few runs, there should still be enough batches to share out.
  const std::size_t wanted = runs / 8;
  try {
    size_ = ensemble_.emplace(model, variation, readings, seed, wanted).lanes();
    summaries_ = readings.summaries.size();
  } catch (const Obstacle&) {
    if (!study.is_checked()) throw;
    list_traced_atoms();
    const double steps = std::ceil(((model.end - model.start) / model.step).real());
    const auto fitting = static_cast<std::size_t>(
        most_traced_values / steps / static_cast<double>(std::max<std::size_t>(traced_.size(), 1)));
    if (fitting == 0 || traced_.size() > most_traced_atoms) throw;
    readings.summaries.clear();
    std::ranges::copy(traced_, std::back_inserter(readings.atoms));
    ensemble_.emplace(model, variation, readings, seed, std::min(wanted, fitting));
    size_ = std::min(ensemble_->lanes(), fitting);
  }
}

// It stops once there are too many.
void Lanes::list_traced_atoms() {
  const Model& model = specimen_.model;
  const std::vector<bool>& is_read = traced_states_.emplace(states_read(model, none));
  for (StateId state = 0; state < is_read.size(); ++state) {
    const std::vector<SortId>& sorts = model.states[state].arguments;
    const std::size_t count = is_read[state] ? model.sorts.count(sorts) : 0;
    if (count == SIZE_MAX) traced_.resize(most_traced_atoms + 1);
    for (std::size_t i = 0; i < count && traced_.size() <= most_traced_atoms; ++i) {
      const std::vector<Value> arguments = model.sorts.tuple(sorts, i);
      traced_.push_back({state, {arguments.begin(), arguments.end()}});
    }
  }
}

double Lanes::nanoseconds_for_run() const {
  return static_cast<double>(kernel().steps) *
         ((native::cost_of_step(kernel()) / static_cast<double>(size_)) +
          (static_cast<double>(traced_.size()) * nanoseconds_to_trace));
}

// The specimen has the run's values.
void Lanes::admit(std::size_t run, std::uint64_t seed) {
  ensemble_->prepare(lanes_.size(), specimen_.values, seed);
  Lane& lane = lanes_.emplace_back(Lane{run});
  if (!traced_states_) return;
  Trace& trace = lane.trace.emplace(specimen_.model, *traced_states_);
  TraceKeeper(specimen_.model, trace).begin(ensemble_->clock());
  for (const auto& [state, arguments] : traced_) {
    lane.columns.push_back(&trace.column(state, arguments));
  }
}

void Lanes::go_through(std::int64_t step) {
  const std::size_t first = summaries_ + study_.atoms.size();
  for (; !traced_.empty() && next_step_ <= step; ++next_step_) {
    ensemble_->run_through(next_step_);
    const Tick tick = ensemble_->clock().start_of(next_step_);
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      Lane& lane = lanes_[i];
      for (std::size_t atom = 0; atom < traced_.size() && lane.is_sound; ++atom) {
        const Value value = ensemble_->read(i, first + atom);
        lane.is_sound = is_plain(value);
        if (lane.is_sound) lane.columns[atom]->set(tick, value);
      }
    }
  }
  ensemble_->run_through(step);
  for (std::size_t i = 0; i < lanes_.size(); ++i) lanes_[i].is_sound &= ensemble_->is_sound(i);
}

void Lanes::sample(std::size_t row, std::int64_t step, Outcomes& outcomes) {
  go_through(step);
  const std::size_t atoms = study_.atoms.size();
  const std::size_t first = study_.measures.size() + (row * atoms);
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    Lane& lane = lanes_[i];
    for (std::size_t atom = 0; atom < atoms && lane.is_sound; ++atom) {
      const Value value = ensemble_->read(i, summaries_ + atom);
      lane.is_sound = is_plain(value);
      outcomes.keep(study_, lane.run, first + atom, value, specimen_.model.terms);
    }
  }
}

bool Lanes::read_summaries(std::size_t lane, Outcomes& outcomes) const {
  const std::size_t run = lanes_[lane].run;
  const std::size_t measures = study_.measures.size();
  for (std::size_t i = 0; i < measures; ++i) {
    const Value value = ensemble_->read(lane, i);
    if (!is_plain(value)) return false;
    outcomes.keep(study_, run, i, value, specimen_.model.terms);
  }
  for (std::size_t i = 0; i < study_.properties.size(); ++i) {
    const Value holds = ensemble_->read(lane, measures + i);
    if (!holds.is(Kind::truth)) return false;
    outcomes.verdicts[(run * study_.properties.size()) + i] =
        holds.is_true() ? Verdict::holds : Verdict::fails;
  }
  return true;
}

bool Lanes::check_trace(const Lane& lane, const Batch& batch, unsigned threads,
                        Outcomes& outcomes) {
  const Values values = values_of(study_, batch, lane.run);
  specimen_.take(values);
  const Model& model = specimen_.model;
  Sources sources = model.runs.empty() ? Sources() : specimen_.sources;
  Runs named(sources, study_.path, model, study_.overrides_with(values),
             {batch.seeds[lane.run], study_.engine, threads});
  const auto trace_of = [&](std::uint32_t run) -> const Trace& {
    return run == none ? *lane.trace : named.trace(run);
  };
  return outcomes.keep(study_, lane.run, check(model, {trace_of}), model.terms).empty();
}

std::vector<std::size_t> Lanes::run(const Batch& batch, std::span<const std::size_t> runs,
                                    unsigned threads, Outcomes& outcomes) {
  const Clock& clock = ensemble_->clock();
  std::vector<std::size_t> left;
  for (auto next = runs.begin(); next != runs.end(); lanes_.clear()) {
    for (; next != runs.end() && lanes_.size() < size_; ++next) {
      if (specimen_.take(values_of(study_, batch, *next))) {
        admit(*next, batch.seeds[*next]);
      } else {
        left.push_back(*next);
      }
    }
    if (lanes_.empty()) break;
    ensemble_->start(threads);
    next_step_ = 0;
    for (std::size_t row = 0; row < study_.times.size(); ++row) {
      const Tick tick = tick_at(clock, study_.times[row]);
      if (clock.start <= tick && tick < clock.end) sample(row, clock.step_at(tick), outcomes);
    }
    if (study_.times.empty()) {
      sample(0, clock.steps() - 1, outcomes);
    } else {
      go_through(clock.steps() - 1);
    }
    for (std::size_t i = 0; i < lanes_.size(); ++i) {
      const Lane& lane = lanes_[i];
      if (lane.is_sound && (lane.trace ? check_trace(lane, batch, threads, outcomes)
                                       : read_summaries(i, outcomes))) {
        continue;
      }
      outcomes.forget(study_, lane.run);
      left.push_back(lane.run);
    }
  }
  return left;
}

}  // namespace ensue::experiment
