#include "engine/events/agenda.hpp"

#include "engine/world/errors.hpp"

namespace ensue {

FiringId Agenda::open(const Clause& source, std::span<const VariableId> variables) {
  if (free_slots_.empty()) {
    free_slots_.push_back(firings_.size());
    firings_.emplace_back();
  }
  const std::uint32_t slot = free_slots_.back();
  free_slots_.pop_back();
  Firing& firing = firings_[slot];
  firing.source = &source;
  firing.variables = variables;
  firing.binding.resize(variables.size());
  for (std::size_t i = 0; i < variables.size(); ++i) firing.binding[i] = world_[variables[i]];
  return {slot, firing.generation};
}

void Agenda::close(FiringId firing) {
  ++firings_[firing.slot].generation;
  free_slots_.push_back(firing.slot);
}

std::vector<Agenda::Event>& Agenda::events_at(Tick time) {
  if (latest_ != times_.end() && latest_->first == time) return latest_->second;
  latest_ = times_.lower_bound(time);
  if (latest_ == times_.end() || latest_->first != time) {
    if (spare_.empty()) {
      latest_ = times_.try_emplace(latest_, time);
    } else {
      spare_.key() = time;
      latest_ = times_.insert(latest_, std::move(spare_));
    }
  }
  return latest_->second;
}

void Agenda::schedule(Tick time, FiringId firing, const Assignments& claims,
                      std::unique_ptr<Diagnostic> failure) {
  // Even a claim that will never be made is pinned: its instance compares later claims with it.
  for (const Assignment& claim : claims) claims_.pin(claim.atom);
  if (time >= end_) return;
  Event& event = events_at(time).emplace_back();
  event.firing = firing;
  event.claims = claims;
  event.failure = std::move(failure);
}

void Agenda::schedule_end(Tick time, FiringId firing, const Input* input) {
  if (time >= end_) return;
  Event& event = events_at(time).emplace_back();
  event.firing = firing;
  event.is_last = true;
  event.input = input;
}

void Agenda::add_input(const Input& input, Tick now) {
  Tick shift = 0;
  if (now >= input.to) {
    if (input.period == 0) return;
    shift = ((now - input.to) / input.period + 1) * input.period;
  }
  if (input.from + shift >= end_) return;
  const FiringId firing = open(*input.source, {});
  schedule(std::max(now, input.from + shift), firing,
           {input.assignments.begin(), input.assignments.end()});
  schedule_end(input.to + shift, firing, &input);
}

void Agenda::withdraw(Firing& firing) {
  for (const Assignment& claim : firing.claims) {
    claims_.withdraw(claim.atom);
    claims_.unpin(claim.atom);
  }
  firing.claims.clear();
}

std::size_t Agenda::advance(Tick now, const Clock& clock) {
  if (next_time() != now) return 0;
  if (latest_ == times_.begin()) latest_ = times_.end();
  Times::node_type due = times_.extract(times_.begin());
  std::vector<Event>& events = due.mapped();

  for (const Event& event : events) {
    if (!is_open(event.firing)) continue;
    withdraw(firings_[event.firing.slot]);
    if (event.is_last) close(event.firing);
    if (event.input != nullptr) add_input(*event.input, now);
  }
  FirstError error;
  std::vector<AtomId> contested;
  for (Event& event : events) {
    if (!is_open(event.firing)) {
      for (const Assignment& claim : event.claims) claims_.unpin(claim.atom);
      continue;
    }
    if (event.failure) error.offer(std::move(*event.failure));
    for (const Assignment& claim : event.claims) {
      if (!claims_.make(claim)) contested.push_back(claim.atom);
    }
    firings_[event.firing.slot].claims = std::move(event.claims);
  }
  error.raise();
  if (!contested.empty()) throw Error(describe_conflict(contested, clock.text(now)));

  const std::size_t count = events.size();
  events.clear();
  spare_ = std::move(due);
  return count;
}

Diagnostic Agenda::describe_conflict(const std::vector<AtomId>& atoms,
                                     const std::string& when) const {
  const Model& model = world_.model();
  const AtomId atom = std::ranges::min(atoms, {}, [&](AtomId id) {
    return model.terms.text(model.states[id.state].name, world_.relation(id.state).rows()[id.row]);
  });
  std::vector<Assertion> assertions;
  for (const Firing& firing : firings_) {
    for (const Assignment& claim : firing.claims) {
      if (claim.atom != atom) continue;
      assertions.push_back({{firing.source, firing.variables, firing.binding}, claim.value});
    }
  }
  return conflict_on(world_, atom, assertions, when);
}

}  // namespace ensue
