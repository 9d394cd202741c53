#include "trace/audience.hpp"

#include <algorithm>

namespace ensue {

void Audience::begin(const Clock& clock) {
  for (const Listener& member : members_) member.observer->begin(clock);
}

bool Audience::follows(StateId state) const {
  return std::ranges::any_of(
      members_, [&](const Listener& member) { return member.observer->follows(state); });
}

ColumnId Audience::column(StateId state, Values arguments) {
  // A member may make terms, and so move the arguments.
  const std::vector<Value> kept(arguments.begin(), arguments.end());
  asked_.clear();
  ColumnId id = none;
  for (Listener& member : members_) {
    const bool is_followed = member.observer->follows(state);
    const ColumnId theirs = is_followed ? member.observer->column(state, kept) : none;
    asked_.push_back(theirs);
    if (theirs == none || id != none) continue;
    if (theirs >= member.ours.size()) member.ours.resize(std::size_t{theirs} + 1, none);
    if (member.ours[theirs] == none) member.ours[theirs] = columns_++;
    id = member.ours[theirs];
  }
  for (std::size_t i = 0; id != none && i < members_.size(); ++i) {
    members_[i].theirs.resize(columns_);
    members_[i].theirs[id] = asked_[i];
  }
  return id;
}

void Audience::forget(ColumnId column) {
  for (const Listener& member : members_) {
    if (member.theirs[column] != none) member.observer->forget(member.theirs[column]);
  }
}

Tick Audience::next_wanted(Tick now) const {
  Tick first = never;
  for (const Listener& member : members_)
    first = std::min(first, member.observer->next_wanted(now));
  return first;
}

void Audience::set(ColumnId column, Value value) {
  for (const Listener& member : members_) {
    if (member.theirs[column] != none) member.observer->set(member.theirs[column], value);
  }
}

void Audience::clear() {
  for (const Listener& member : members_) member.observer->clear();
}

void Audience::hold(Tick from, Tick to) {
  for (const Listener& member : members_) {
    if (member.observer->next_wanted(from) < to) member.observer->hold(from, to);
  }
}

void Audience::finish() {
  for (const Listener& member : members_) member.observer->finish();
}

}  // namespace ensue
