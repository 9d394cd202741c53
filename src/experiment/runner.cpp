#include "experiment/runner.hpp"

#include <algorithm>
#include <chrono>

#include "engine/choice.hpp"
#include "experiment/sampler.hpp"
#include "inquiry/inquiry.hpp"
#include "inquiry/model_file.hpp"
#include "report/verdicts.hpp"
#include "resolve/load.hpp"

namespace ensue::experiment {
namespace {

constexpr std::size_t most_families = 256;

bool draws_in_settings(const Model& model) {
  bool draws = false;
  for (const Setting& setting : model.settings) {
    for (const ExprId expression : expressions_of(setting)) {
      walk(model, expression, [&](ExprId id) { draws |= is_draw(model[id].op); });
    }
  }
  return draws;
}

}  // namespace

void run_alone(const Study& study, const Batch& batch, std::size_t run, unsigned threads,
               Outcomes& outcomes, const Specimen* loaded) {
  Sources sources = loaded != nullptr ? loaded->sources : study.sources;
  const Overrides overrides = study.overrides_with(values_of(study, batch, run));
  Diagnostics errors;
  try {
    // A copy, because a run adds the terms that it meets.
    const Model model =
        loaded != nullptr ? loaded->model : load_model(sources, study.path, overrides);
    const RunOptions options{batch.seeds[run], study.engine, threads};
    Sampler sampler(model, study.atoms, study.times, is_leadsto(study.path));
    if (study.is_checked()) {
      const Results results = check_model(sources, study.path, model, overrides, options, &sampler);
      errors = outcomes.keep(study, run, results, model.terms);
    } else {
      simulate(Plan(model), options, sampler);
    }
    std::size_t place = study.measures.size();
    for (const Value sample : sampler.samples())
      outcomes.keep(study, run, place++, sample, model.terms);
  } catch (const Error& error) {
    errors = error.diagnostics();
  }
  if (!errors.empty()) outcomes.failures.push_back({run, first_error(sources, errors)});
}

void Runner::survey(const Batch& batch) {
  // The constants of an .lt file are written out wherever they stand.
  if (is_leadsto(study_.path)) {
    parts_.assign(study_.varied.size(), Part::shapes);
    is_surveyed_ = true;
    return;
  }
  Sources sources = study_.sources;
  const Values values = values_of(study_, batch, batch.size() - 1);
  const auto try_with = [&](const Overrides& overrides, bool is_as_declared) {
    try {
      const auto [model, shapes] = load_shaped(sources, study_.path, overrides);
      const std::vector<bool> times = native::timing_parameters(model);
      // A network that is drawn at random must be known before it can be laid out.
      seed_shapes_ = draws_in_settings(model) && is_large_and_restless(Plan(model));
      for (const std::string& name : study_.varied) {
        const std::size_t id = parameter_named(model, name);
        if (id == model.parameters.size() || shapes[id] || times[id]) {
          parts_.push_back(Part::shapes);
        } else {
          const bool is_real = is_as_declared && model.parameters[id].value.is(Kind::real);
          parts_.push_back(is_real ? Part::is_real : Part::is_number);
        }
      }
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  // The declared values may be no use at all, like the name of a file that is not there.
  is_surveyed_ = try_with(study_.overrides, true) || try_with(study_.overrides_with(values), false);
}

void Runner::find_key(const Batch& batch, std::size_t run, Key& key) const {
  key.clear();
  const Values values = values_of(study_, batch, run);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (parts_[i] == Part::shapes || !values[i].is_number()) {
      key.push_back(values[i]);
    } else if (parts_[i] == Part::is_number) {
      key.push_back(Value::truth(canonical(values[i]).is(Kind::integer)));
    }
  }
  if (seed_shapes_) key.push_back(Value::integer(static_cast<std::int64_t>(batch.seeds[run])));
}

std::vector<Runner::Entry*> Runner::sort_out(const Batch& batch, std::size_t first) {
  // Families come round in turn or never again, and to drop any few suits both.
  while (entries_.size() > most_families) entries_.erase(entries_.begin());
  std::vector<Entry*> present;
  Key key;
  Key latest;
  Entry* entry = nullptr;
  for (std::size_t run = first; run < batch.size(); ++run) {
    find_key(batch, run, key);
    if (entry == nullptr || key != latest) entry = &entries_[latest = key];
    if (entry->pending.empty()) present.push_back(entry);
    entry->pending.push_back(run);
    ++entry->runs;
  }
  return present;
}

void Runner::run_family(Entry& entry, const Batch& batch) {
  std::vector<std::size_t> runs = std::exchange(entry.pending, {});
  const bool is_only = !seed_shapes_ && std::ranges::count(parts_, Part::shapes) == 0;
  const Prospect prospect{is_only ? std::max(study_.runs, entry.runs) : entry.runs,
                          nanoseconds_alone_ / static_cast<double>(made_alone_)};
  if (!entry.family && prospect.runs > 1) {
    for (auto& [key, other] : entries_) {
      if (other.family && other.family->is_large()) other = {0, std::move(other.pending)};
    }
    std::vector<std::size_t> free;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (parts_[i] != Part::shapes) free.push_back(i);
    }
    entry.family = std::make_unique<Family>(study_, batch, runs.front(), free, !seed_shapes_);
  }
  if (Lanes* const lanes = entry.family ? entry.family->lanes(prospect) : nullptr) {
    if (is_only) grain_ = lanes->size();
    runs = lanes->run(batch, runs, threads_, outcomes_);
  }
  for (const std::size_t run : runs) make_alone(batch, run, entry.family.get());
}

void Runner::make_alone(const Batch& batch, std::size_t run, Family* family) {
  const auto started = std::chrono::steady_clock::now();
  run_alone(study_, batch, run, threads_, outcomes_,
            family != nullptr ? family->specimen(batch, run) : nullptr);
  nanoseconds_alone_ +=
      std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - started).count();
  ++made_alone_;
}

const Outcomes& Runner::run(const Batch& batch) {
  outcomes_.reset(study_, batch.size());
  std::size_t next = 0;
  // Only a run can tell how long one takes.
  if (made_alone_ == 0 && next < batch.size()) make_alone(batch, next++);
  if (!is_surveyed_ && next < batch.size()) survey(batch);
  if (!is_surveyed_) {
    while (next < batch.size()) make_alone(batch, next++);
    return outcomes_;
  }
  for (Entry* const entry : sort_out(batch, next)) run_family(*entry, batch);
  std::ranges::sort(outcomes_.failures, {}, &Outcomes::Failure::run);
  return outcomes_;
}

}  // namespace ensue::experiment
