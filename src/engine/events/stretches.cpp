#include "engine/events/stretches.hpp"

#include <fmt/core.h>

#include "base/limits.hpp"

namespace ensue {
namespace {

// A rule with no more instances than this, which were found with no more effort than that, is
// quicker to search afresh than to follow through seeds.
constexpr std::size_t few_stretches = 2;
constexpr std::size_t little_effort = 32;

std::vector<VariableId> as_list(const VariableSet& variables) {
  return {variables.begin(), variables.end()};
}

}  // namespace

Tick delay_of(World& world, const Clock& clock, const Rule& rule, Tick start) {
  const Tick least = clock.ticks(rule.timing.e);
  const Tick spacing = (clock.ticks(rule.timing.f) - least) / delay_spacings;
  world.enter_stretch(clock, start);
  const double draw = world.draw_for_stretch(world.drawer(hash_text(rule.name), rule.variables));
  return least + (spacing * static_cast<Tick>(draw * (delay_spacings + 1)));
}

Stretches::Stretches(Context& context, const Rule& rule, Seeds& seeds)
    : context_(context),
      rule_(rule),
      seeds_(seeds),
      e_(context.clock.ticks(rule.timing.e)),
      f_(context.clock.ticks(rule.timing.f)),
      g_(context.clock.ticks(rule.timing.g)),
      h_(context.clock.ticks(rule.timing.h)),
      is_ground_(rule.variables.empty()),
      fixed_atoms_(rule.effects.size()),
      key_(as_list(key_variables(context.world.plan(), rule))),
      rows_(rows_for(context.world.model(), VariableSet(key_))) {
  effects_vary_ = key_.size() < rule.variables.size();
  has_one_instance_ = std::ranges::all_of(
      key_, [&](VariableId id) { return context.world.model().sort_of(id).size == 1; });
  if (!rule.timing.is_pure_delay()) {
    carried_ = as_list(VariableSet(rule.variables).without(VariableSet(key_)));
  }
  for (const ExprId expression : expressions_of(rule)) {
    if (expression != rule.condition && !is_pure(context.world.model(), expression)) {
      effects_vary_ = true;
    }
  }
}

std::size_t Stretches::update(Tick now, FirstError& error) {
  World& world = context_.world;
  const std::size_t before = world.effort();
  seeds_.drain(world, [&](std::uint32_t group, Values seed, Join& join) {
    look(join, now, error);
    if (group != 0) return end_unseen(group, seed, now);
    for (std::size_t place = live_.size(); place-- > 0;) {
      if (stretches_[live_[place]].seen != round_) remove(live_[place], now);
    }
    seeds_.is_cheap = live_.size() <= few_stretches && world.effort() - before <= little_effort;
  });
  return world.effort() - before;
}

void Stretches::prefetch(Layer layer) const {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t most_tests = 4;
  asm volatile("");  // GCC drops the calls of a function that only prefetches.
  const auto fetch_range = [](const void* first, const void* end) {
    for (const auto* at = static_cast<const char*>(first); at < end; at += cache_line)
      __builtin_prefetch(at);
  };
  const auto fetch = [&](const auto* thing) {
    if (thing != nullptr) fetch_range(thing, thing + 1);
  };
  if (layer == Layer::own) return fetch_range(this, &key_);
  const Join* const join = seeds_.join_for_all();
  if (layer == Layer::parts) {
    fetch(join);
    return fetch(&rule_.effects);
  }
  if (join == nullptr) return;
  const Model& model = context_.world.model();
  for (const Step& step : std::span(join->steps).first(std::min(join->opening_tests, most_tests))) {
    if (layer == Layer::steps) {
      fetch(&step.literal);
    } else if (const Expr& test = model[step.literal.formula]; layer == Layer::expressions) {
      fetch(&test);
    } else if (!test.operands.empty()) {
      fetch(&model[test.operands[0]]);
    }
  }
  if (layer == Layer::steps) return fetch(rule_.effects.data());
  if (layer == Layer::expressions && !rule_.effects.empty() && rule_.effects[0].value != none)
    fetch(&model[rule_.effects[0].value]);
}

inline void Stretches::look(Join& join, Tick now, FirstError& error) {
  World& world = context_.world;
  ++round_;
  world.solve(rule_, join, [&](Value status) {
    if (status.is_true()) return hold(now);
    error.offer(failure_in(world, rule_, status, context_.clock.text(now)));
  });
}

// What agrees with the seed but was not found has stopped holding.
void Stretches::end_unseen(std::uint32_t group, Values seed, Tick now) {
  if (live_.empty()) return;
  const auto is_stale = [&](RowId row) { return stretches_[row].seen != round_; };
  if (seed.size() == key_.size()) {
    const RowId row = rows_.find(seed);
    if (row != none && is_stale(row)) remove(row, now);
    return;
  }
  const Index& index = index_for(group);
  for (RowId next = index.buckets.find(hash_of(seed)).first; next != none;) {
    const RowId row = std::exchange(next, index.buckets.next(next));
    const auto column = [&](std::uint32_t number) { return rows_[row][number]; };
    if (is_stale(row) && std::ranges::equal(index.columns, seed, {}, column)) remove(row, now);
  }
}

void Stretches::hold(Tick now) {
  World& world = context_.world;
  RowId row = 0;
  bool is_new = false;
  if (!has_one_instance_ || stretches_.empty()) {
    Tuple& key = context_.arguments;
    key.resize(key_.size());
    for (std::size_t i = 0; i < key_.size(); ++i) key[i] = world[key_[i]];
    std::tie(row, is_new) = rows_.insert(key);
  }
  if (has_one_instance_) is_new = live_.empty();
  if (is_new) add(row);
  Stretch& stretch = stretches_[row];
  stretch.seen = round_;
  if (effects_vary_ && !carried_.empty()) {
    Tuple carried = world.values_of(carried_);
    if (!is_new && carried != carried_values_[row]) {
      end(stretch, now);
      is_new = true;
    }
    carried_values_[row] = std::move(carried);
  }
  if (is_new) begin(row, now);
  if (is_new || effects_vary_) follow(row, now, is_new);
}

void Stretches::begin(RowId row, Tick now) {
  World& world = context_.world;
  Stretch& stretch = stretches_[row];
  stretch.firing = context_.agenda.open(rule_, is_ground_ ? Values() : rows_[row]);
  stretch.start = now;
  stretch.delay = e_ == f_ ? e_ : delay_of(world, context_.clock, rule_, now);
}

inline void Stretches::follow(RowId row, Tick now, bool is_new) {
  World& world = context_.world;
  const Stretch& stretch = stretches_[row];
  std::vector<Assignment>& results = context_.results;
  world.enter_stretch(context_.clock, stretch.start);
  results.clear();
  Value failure;
  AtomId* fixed = fixed_atoms_.data();
  for (const Effect& effect : rule_.effects) {
    AtomId atom = *fixed++;
    const Value value =
        atom.row == none ? world.outcome(effect, context_.arguments) : world.value_given(effect);
    if (!value.is_definite()) {
      if (!failure.is_failure()) failure = value;
      continue;
    }
    if (atom.row == none) {
      atom = context_.claims.atom(effect.state, context_.arguments);
      if (effect.guard == none && world.never_vary(effect.state, effect.arguments)) {
        context_.claims.pin(atom);  // For good, so that it need never be looked up again.
        fixed[-1] = atom;
      }
    }
    results.push_back({atom, value});
  }
  if (failure.is_failure()) fail(stretch, failure, now);
  if (effects_vary_) {
    if (!is_new && std::ranges::equal(results, scheduled_[row])) return;
    overwrite(scheduled_[row], std::span<const Assignment>(results));
  }
  context_.agenda.schedule(now + g_ + stretch.delay, stretch.firing, results);
}

// A failure is an error only if the result comes to be stored.
void Stretches::fail(const Stretch& stretch, Value failure, Tick now) {
  const Clock& clock = context_.clock;
  const Tick arrival = now + g_ + stretch.delay;
  Diagnostic error = failure_in(context_.world, rule_, failure, clock.text(now));
  error.notes.push_back({{}, fmt::format("the result was due at time {}", clock.text(arrival))});
  context_.agenda.schedule_failure(arrival, stretch.firing, std::move(error));
}

void Stretches::end(const Stretch& stretch, Tick now) {
  if (now - stretch.start < g_) {
    context_.agenda.close(stretch.firing);
  } else {
    context_.agenda.schedule_end(now + stretch.delay + h_, stretch.firing);
  }
}

const Stretches::Index& Stretches::index_for(std::uint32_t group) {
  const auto known = std::ranges::find(indexes_, group, &Index::group);
  if (known != indexes_.end()) return *known;
  Index& index = indexes_.emplace_back(Index{group});
  for (const VariableId variable : seeds_.variables_of(group)) {
    index.columns.push_back(std::ranges::find(key_, variable) - key_.begin());
  }
  for (const RowId row : live_) file(row, index);
  return index;
}

void Stretches::file(RowId row, Index& index) {
  Hash hash = 0;
  for (const std::uint32_t column : index.columns) hash = mix(hash, rows_[row][column]);
  index.buckets.insert(hash, row);
}

void Stretches::add(RowId row) {
  if (row >= limits::atoms) {
    throw Error(rule_.span, fmt::format("this rule has more than the limit of {} instances at "
                                        "one time",
                                        limits::atoms));
  }
  if (row == stretches_.size()) {
    stretches_.emplace_back();
    if (effects_vary_) scheduled_.emplace_back();
    if (!carried_.empty()) carried_values_.emplace_back();
  }
  stretches_[row].place = live_.size();
  live_.push_back(row);
  if (is_ground_) return;
  for (Index& index : indexes_) file(row, index);
}

void Stretches::remove(RowId row, Tick now) {
  end(stretches_[row], now);
  const std::uint32_t place = stretches_[row].place;
  live_[place] = live_.back();
  stretches_[live_[place]].place = place;
  live_.pop_back();
  if (is_ground_) return;
  for (Index& index : indexes_) index.buckets.remove(row);
  if (!has_one_instance_) rows_.remove(row);
}

}  // namespace ensue
