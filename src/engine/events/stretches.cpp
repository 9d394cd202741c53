#include "engine/events/stretches.hpp"

#include <fmt/core.h>

#include "base/limits.hpp"

namespace ensue {
namespace {

std::vector<VariableId> as_list(const VariableSet& variables) {
  return {variables.begin(), variables.end()};
}

}  // namespace

Stretches::Stretches(const Context& context, const Rule& rule, const Seeds& seeds)
    : context_(context),
      rule_(rule),
      key_(as_list(key_variables(context.world.plan(), rule))),
      e_(context.clock.ticks(rule.timing.e)),
      f_(context.clock.ticks(rule.timing.f)),
      g_(context.clock.ticks(rule.timing.g)),
      h_(context.clock.ticks(rule.timing.h)),
      effects_vary_(key_.size() < rule.variables.size()),
      rows_(rows_for(context.world.model(), VariableSet(key_))) {
  if (!rule.timing.is_pure_delay()) {
    carried_ = as_list(VariableSet(rule.variables).without(VariableSet(key_)));
  }
  for (const ExprId expression : expressions_of(rule)) {
    if (expression != rule.condition && !is_pure(context.world.model(), expression)) {
      effects_vary_ = true;
    }
  }
  for (const Seeds::Group& group : seeds.groups()) {
    Index& index = indexes_.emplace_back();
    for (const VariableId variable : group.variables) {
      index.columns.push_back(std::ranges::find(key_, variable) - key_.begin());
    }
  }
}

void Stretches::look(std::uint32_t group, Values seed, Join& join, Tick now, FirstError& error) {
  World& world = context_.world;
  ++round_;
  world.solve(rule_, join, [&](Value status) {
    if (status.is_true()) return hold(now);
    error.offer(failure_in(world, rule_, status, context_.clock.text(now)));
  });

  // What agrees with the seed but was not found has stopped holding.
  const auto is_stale = [&](RowId row) { return stretches_[row].seen != round_; };
  const Index& index = indexes_[group];
  if (seed.empty()) {
    for (std::size_t place = live_.size(); place-- > 0;) {
      if (is_stale(live_[place])) remove(live_[place], now);
    }
  } else if (!is_partial(index)) {
    const RowId row = rows_.find(seed);
    if (row != none && is_stale(row)) remove(row, now);
  } else {
    for (RowId next = index.buckets.find(hash_of(seed)).first; next != none;) {
      const RowId row = std::exchange(next, index.buckets.next(next));
      const auto column = [&](std::uint32_t number) { return rows_[row][number]; };
      if (is_stale(row) && std::ranges::equal(index.columns, seed, {}, column)) remove(row, now);
    }
  }
}

void Stretches::hold(Tick now) {
  World& world = context_.world;
  const Tuple key = world.values_of(key_);
  RowId row = rows_.find(key);
  bool is_new = row == none;
  if (is_new) row = add(key);
  Stretch& stretch = stretches_[row];
  stretch.seen = round_;
  if (!carried_.empty()) {
    Tuple carried = world.values_of(carried_);
    if (!is_new && carried != stretch.carried) {
      end(stretch, now);
      is_new = true;
    }
    stretch.carried = std::move(carried);
  }
  if (is_new) begin(stretch, now);
  if (is_new || effects_vary_) follow(stretch, now, is_new);
}

void Stretches::begin(Stretch& stretch, Tick now) {
  World& world = context_.world;
  stretch.firing = context_.agenda.open(rule_, key_);
  stretch.start = now;
  stretch.delay = e_;
  if (e_ == f_) return;
  world.enter_stretch(context_.clock, now);
  const double draw = world.draw_for_stretch(world.drawer(hash_text(rule_.name), rule_.variables));
  stretch.delay += (f_ - e_) / delay_spacings * static_cast<Tick>(draw * (delay_spacings + 1));
}

// A failure travels with the event: it is an error only if the result comes to be stored.
void Stretches::follow(Stretch& stretch, Tick now, bool is_new) {
  World& world = context_.world;
  const Tick arrival = now + g_ + stretch.delay;
  world.enter_stretch(context_.clock, stretch.start);
  scratch_.clear();
  std::unique_ptr<Diagnostic> failure;
  for (const Effect& effect : rule_.effects) {
    const Value value = world.outcome(effect, arguments_);
    if (value.is_definite()) {
      scratch_.push_back({context_.claims.atom(effect.state, arguments_), value});
    } else if (value.is_failure() && !failure) {
      failure =
          std::make_unique<Diagnostic>(failure_in(world, rule_, value, context_.clock.text(now)));
      failure->notes.push_back(
          {{}, fmt::format("the result was due at time {}", context_.clock.text(arrival))});
    }
  }
  if (!is_new && !failure && !stretch.has_failed && scratch_ == stretch.claims) return;
  stretch.has_failed = failure != nullptr;
  stretch.claims = scratch_;
  context_.agenda.schedule(arrival, stretch.firing, scratch_, std::move(failure));
}

void Stretches::end(const Stretch& stretch, Tick now) {
  if (now - stretch.start < g_) {
    context_.agenda.close(stretch.firing);
  } else {
    context_.agenda.schedule_end(now + stretch.delay + h_, stretch.firing);
  }
}

Hash Stretches::hash_in(const Index& index, RowId row) const {
  Hash hash = 0;
  for (const std::uint32_t column : index.columns) hash = rows_[row][column].hash(hash);
  return hash;
}

RowId Stretches::add(Values key) {
  if (live_.size() >= limits::atoms) {
    throw Error(rule_.span, fmt::format("this rule has more than the limit of {} instances at "
                                        "one time",
                                        limits::atoms));
  }
  const RowId row = rows_.add(key);
  stretches_.resize(rows_.capacity());
  stretches_[row].place = live_.size();
  live_.push_back(row);
  for (Index& index : indexes_) {
    if (is_partial(index)) index.buckets.insert(hash_in(index, row), row);
  }
  return row;
}

void Stretches::remove(RowId row, Tick now) {
  end(stretches_[row], now);
  for (Index& index : indexes_) {
    if (is_partial(index)) index.buckets.remove(hash_in(index, row), row);
  }
  const std::uint32_t place = stretches_[row].place;
  live_[place] = live_.back();
  stretches_[live_[place]].place = place;
  live_.pop_back();
  rows_.remove(row);
}

}  // namespace ensue
