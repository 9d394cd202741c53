#include "experiment/family.hpp"

#include <algorithm>
#include <cmath>

#include "engine/choice.hpp"
#include "engine/native/native.hpp"
#include "experiment/sampler.hpp"
#include "model/operators.hpp"

namespace ensue::experiment {
namespace {

constexpr std::size_t many_words = 100'000;

double nanoseconds_alone(const Prospect& prospect) {
  return static_cast<double>(prospect.runs) * prospect.nanoseconds_alone;
}

// Any other is for the checker, which can say what is wrong with it.
bool is_plain(Value value) {
  return !value.is_failure() && (!value.is(Kind::real) || std::isfinite(value.as_real()));
}

}  // namespace

std::size_t parameter_named(const Model& model, const std::string& name) {
  return std::ranges::find(model.parameters, name, &Parameter::name) - model.parameters.begin();
}

bool may_pay(const Study& study, const Prospect& prospect) {
  return study.engine == Engine::native || nanoseconds_alone(prospect) > starting_llvm;
}

Family::Family(const Study& study, const Batch& batch, std::size_t run,
               std::vector<std::size_t> free, bool has_seeds)
    : study_(study),
      free_(std::move(free)),
      variation_{.has_seeds = has_seeds},
      seed_(batch.seeds[run]) {
  Sources sources = study.sources;
  try {
    const Model& model = model_.emplace(
        load_model(sources, study.path, study.overrides_with(values_of(study, batch, run))));
    least_nanoseconds_ = least_native_time(Plan(model));
    for (const std::size_t place : free_) {
      variation_.parameters.push_back(parameter_named(model, study.varied[place]));
    }
  } catch (const Error&) {
    model_.reset();
  }
}

bool Family::is_large() const {
  return model_ && (model_->exprs.size() > many_words ||
                    (ensemble_ && ensemble_->kernel().memory_bytes > many_words * 8));
}

void Family::lower(std::uint64_t runs) {
  native::Readings readings;
  if (!study_.measures.empty() || !study_.properties.empty()) {
    for (const Measure& measure : model_->measures) readings.summaries.push_back(measure.value);
    for (const Property& property : model_->properties) {
      readings.summaries.push_back(property.formula);
    }
  }
  for (const std::string& name : study_.atoms) {
    native::Readings::Atom& wanted = readings.atoms.emplace_back();
    if (!names_atom(*model_, name, false)) continue;
    const Value atom = atom_named(*model_, name, false);
    const Values arguments = model_->terms.arguments(atom);
    wanted = {state_of(*model_, atom), {arguments.begin(), arguments.end()}};
  }
  // With few runs, there should still be enough batches to share out.
  ensemble_.emplace(*model_, variation_, readings, seed_, runs / 8);
}

bool Family::pays(const Prospect& prospect) {
  const bool is_asked = study_.engine == Engine::native;
  if (!model_) return false;
  if (!ensemble_ && (is_asked || nanoseconds_alone(prospect) > least_nanoseconds_)) {
    try {
      lower(prospect.runs);
    } catch (const Obstacle&) {
      model_.reset();
    } catch (const Error&) {
      model_.reset();
    }
  }
  if (!ensemble_) return false;
  const native::Kernel& kernel = ensemble_->kernel();
  const double each = static_cast<double>(kernel.steps) * native::cost_of_step(kernel) /
                      static_cast<double>(lanes());
  const double together = (each * static_cast<double>(prospect.runs)) + compiling_time(kernel);
  is_adopted_ = is_adopted_ || is_asked || together < nanoseconds_alone(prospect);
  return is_adopted_;
}

// The front end words the refusal of a value that is out of bounds.
bool Family::prepare(std::size_t lane, const Batch& batch, std::size_t run) {
  values_.clear();
  for (std::size_t i = 0; i < free_.size(); ++i) {
    const Parameter& parameter = model_->parameters[variation_.parameters[i]];
    const Value value = values_of(study_, batch, run)[free_[i]];
    if (!value.is_number() || !std::isfinite(value.as_real()) ||
        (parameter.lowest.is_number() && (value.as_real() < parameter.lowest.as_real() ||
                                          value.as_real() > parameter.highest.as_real()))) {
      return false;
    }
    values_.push_back(typed(canonical(value), native::type_of_value(parameter.value)));
  }
  ensemble_->prepare(lane, values_, batch.seeds[run]);
  return true;
}

bool Family::read_summaries(std::size_t lane, std::size_t run, Outcomes& outcomes) const {
  const std::size_t measures = study_.measures.size();
  for (std::size_t i = 0; i < measures; ++i) {
    const Value value = ensemble_->read(lane, i);
    if (!is_plain(value)) return false;
    outcomes.values[(run * study_.width()) + i] = value;
  }
  for (std::size_t i = 0; i < study_.properties.size(); ++i) {
    const Value holds = ensemble_->read(lane, measures + i);
    if (!holds.is(Kind::truth)) return false;
    outcomes.verdicts[(run * study_.properties.size()) + i] =
        holds.is_true() ? Verdict::holds : Verdict::fails;
  }
  return true;
}

bool Family::read_atoms(std::size_t lane, Value* samples, Words& words) const {
  const std::size_t first = study_.measures.size() + study_.properties.size();
  for (std::size_t i = 0; i < study_.atoms.size(); ++i) {
    const Value value = ensemble_->read(lane, first + i);
    if (!is_plain(value)) return false;
    samples[i] = value.is(Kind::term) ? words.add(model_->terms.text(value)) : value;
  }
  return true;
}

std::vector<std::size_t> Family::run(const Batch& batch, std::span<const std::size_t> runs,
                                     unsigned threads, Outcomes& outcomes) {
  const Clock& clock = ensemble_->clock();
  const std::size_t width = study_.width();
  std::vector<std::size_t> left;
  std::vector<std::size_t> together;
  std::vector<char> is_sound;
  const auto sample = [&](std::size_t row, std::int64_t step) {
    ensemble_->run_through(step);
    for (std::size_t lane = 0; lane < together.size(); ++lane) {
      Value* const samples = outcomes.values.data() + (together[lane] * width) +
                             study_.measures.size() + (row * study_.atoms.size());
      if (!ensemble_->is_sound(lane) || !read_atoms(lane, samples, outcomes.words)) {
        is_sound[lane] = 0;
      }
    }
  };
  for (auto next = runs.begin(); next != runs.end();) {
    for (together.clear(); next != runs.end() && together.size() < lanes(); ++next) {
      (prepare(together.size(), batch, *next) ? together : left).push_back(*next);
    }
    if (together.empty()) break;
    is_sound.assign(together.size(), 1);
    ensemble_->start(threads);
    for (std::size_t row = 0; row < study_.times.size(); ++row) {
      const Tick tick = tick_at(clock, study_.times[row]);
      if (clock.start <= tick && tick < clock.end) sample(row, clock.step_at(tick));
    }
    if (study_.times.empty()) sample(0, clock.steps() - 1);
    ensemble_->run_through(clock.steps() - 1);
    for (std::size_t lane = 0; lane < together.size(); ++lane) {
      const std::size_t run = together[lane];
      if (is_sound[lane] != 0 && ensemble_->is_sound(lane) && read_summaries(lane, run, outcomes)) {
        continue;
      }
      std::fill_n(outcomes.values.data() + (run * width), width, Value());
      std::fill_n(outcomes.verdicts.data() + (run * study_.properties.size()),
                  study_.properties.size(), Verdict::error);
      left.push_back(run);
    }
  }
  return left;
}

}  // namespace ensue::experiment
