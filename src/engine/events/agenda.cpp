#include "engine/events/agenda.hpp"

#include "engine/world/errors.hpp"
#include "plan/wakes.hpp"

namespace ensue {

Agenda::Agenda(World& world, Claims& claims, const std::vector<Input>& inputs, Tick from, Tick end)
    : world_(world), claims_(claims), end_(end) {
  for (const Rule& rule : world.model().rules)
    key_width_ = std::max(key_width_, rule.variables.size());
  for (const Input& input : inputs) {
    for (const Assignment& assignment : input.assignments) claims.pin(assignment.atom);
    if (input.from > from) {
      waiting_.push_back(&input);
    } else {
      add_input(input, from);
    }
  }
  std::ranges::sort(waiting_, std::greater(), &Input::from);
}

FiringId Agenda::open(const Clause& source, Values key) {
  if (free_slots_.empty()) {
    free_slots_.push_back(firings_.size());
    generations_.emplace_back();
    firings_.emplace_back();
    keys_.resize(firings_.size() * key_width_);
  }
  const std::uint32_t slot = free_slots_.back();
  free_slots_.pop_back();
  firings_[slot].source = &source;
  Value* next = keys_.data() + (slot * key_width_);
  for (const Value value : key) *next++ = value;
  return {slot, generations_[slot]};
}

Agenda::Moment& Agenda::add_moment(Tick time) {
  latest_ = moments_.lower_bound(time);
  if (latest_ == moments_.end() || latest_->first != time) {
    if (spares_.empty()) {
      latest_ = moments_.try_emplace(latest_, time);
    } else {
      spares_.back().key() = time;
      latest_ = moments_.insert(latest_, std::move(spares_.back()));
      spares_.pop_back();
    }
  }
  return latest_->second;
}

void Agenda::schedule(Tick time, FiringId firing, std::span<const Assignment> claims) {
  // Even a claim that will never be made is pinned: its instance compares later claims with it.
  for (const Assignment& claim : claims) claims_.pin(claim.atom);
  if (time >= end_) return;
  Moment& moment = moment_at(time);
  moment.changes.push_back({firing, claims.size()});
  for (const Assignment& claim : claims) moment.claims.push_back(claim);
}

void Agenda::schedule_failure(Tick time, FiringId firing, Diagnostic failure) {
  if (time < end_) moment_at(time).failures.emplace_back(firing, std::move(failure));
}

void Agenda::schedule_end(Tick time, FiringId firing, const Input* input) {
  if (time < end_) moment_at(time).ends.push_back({firing, input});
}

void Agenda::add_input(const Input& input, Tick now) {
  Tick shift = 0;
  if (now >= input.to) {
    if (input.period == 0) return;
    shift = ((now - input.to) / input.period + 1) * input.period;
  }
  if (input.from + shift >= end_) return;
  const FiringId firing = open(*input.source, {});
  schedule(std::max(now, input.from + shift), firing, input.assignments);
  schedule_end(input.to + shift, firing, &input);
}

inline void Agenda::withdraw(const Moment& moment, Tick now) {
  for (const auto [id, input] : moment.ends) {
    Assignments& claims = firings_[id.slot].claims;
    for (const Assignment& claim : claims) claims_.withdraw(claim.atom);
    claims.clear();
    close(id);
    if (input != nullptr) add_input(*input, now);
  }
  for (const Moment::Change& change : moment.changes) {
    if (!is_open(change.firing)) continue;
    for (const Assignment& claim : firings_[change.firing.slot].claims) {
      claims_.withdraw(claim.atom);
    }
  }
}

inline void Agenda::make_claims(const Moment& moment, Tick now, const Clock& clock) {
  std::vector<AtomId> contested;
  const Assignment* next = moment.claims.data();
  for (const auto [id, size] : moment.changes) {
    const std::span claims(std::exchange(next, next + size), size);
    if (!is_open(id)) {
      for (const Assignment& claim : claims) claims_.unpin(claim.atom);
      continue;
    }
    for (const Assignment& claim : claims) {
      if (!claims_.make(claim)) contested.push_back(claim.atom);
    }
    overwrite(firings_[id.slot].claims, claims);
  }
  if (!contested.empty()) throw Error(describe_conflict(contested, {now, clock.ticks_per_unit}));
}

std::size_t Agenda::advance(Tick now, const Clock& clock) {
  for (; !waiting_.empty() && waiting_.back()->from == now; waiting_.pop_back()) {
    add_input(*waiting_.back(), now);
  }
  if (next_time() != now) return 0;
  if (latest_ == moments_.begin()) latest_ = moments_.end();
  Moments::node_type due = moments_.extract(moments_.begin());
  Moment& moment = due.mapped();

  withdraw(moment, now);
  if (!moment.failures.empty()) {
    FirstError error;
    for (auto& [firing, failure] : std::exchange(moment.failures, {})) {
      if (is_open(firing)) error.offer(std::move(failure));
    }
    error.raise();
  }
  make_claims(moment, now, clock);

  const std::size_t count = moment.changes.size() + moment.ends.size();
  moment.changes.clear();
  moment.claims.clear();
  moment.ends.clear();
  spares_.push_back(std::move(due));
  return count;
}

Diagnostic Agenda::describe_conflict(const std::vector<AtomId>& atoms, Time when) const {
  const Model& model = world_.model();
  const AtomId atom = std::ranges::min(atoms, {}, [&](AtomId id) {
    return model.terms.text(model.states[id.state].name, world_.relation(id.state).rows()[id.row]);
  });
  std::vector<Assertion> assertions;
  std::map<const Clause*, std::vector<VariableId>> variables;
  for (const Rule& rule : model.rules) {
    std::ranges::copy(key_variables(world_.plan(), rule), std::back_inserter(variables[&rule]));
  }
  for (std::size_t slot = 0; slot < firings_.size(); ++slot) {
    const auto& [source, claims] = firings_[slot];
    const std::vector<VariableId>& key = variables[source];
    const Value* const values = keys_.data() + (slot * key_width_);
    for (const Assignment& claim : claims) {
      if (claim.atom != atom) continue;
      assertions.push_back({{source, key, {values, key.size()}}, claim.value});
    }
  }
  return conflict_on(world_, atom, assertions, when);
}

}  // namespace ensue
