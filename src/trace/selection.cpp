#include "trace/selection.hpp"

#include <algorithm>

#include "base/limits.hpp"

namespace ensue {
namespace {

/// A larger relation without a default is taken to be sparse.
constexpr std::size_t most_listed_of_relation = 10'000;

/// The one term that a pattern matches, or unknown.
Value only_match(const Pattern& pattern, Terms& terms) {
  if (pattern.shape != Pattern::Shape::compound) return pattern.constant;
  std::vector<Value> parts;
  for (const Pattern& part : pattern.arguments) {
    parts.push_back(only_match(part, terms));
    if (!parts.back().is_definite()) return {};
  }
  return terms.make(pattern.functor, parts);
}

bool may_match_state(const Pattern& pattern, const State& state) {
  if (pattern.shape == Pattern::Shape::wildcard) return true;
  return pattern.functor == state.name && (pattern.shape == Pattern::Shape::functor ||
                                           pattern.arguments.size() == state.arguments.size());
}

}  // namespace

Selection::Selection(const Plan& plan, std::vector<Pattern> wanted, std::vector<Pattern> hidden,
                     std::size_t most_listed)
    : model_(&plan.model),
      wanted_(std::move(wanted)),
      hidden_(std::move(hidden)),
      followed_(plan.model.states.size()) {
  const bool takes_facts = !wanted_.empty();
  if (wanted_.empty()) wanted_.emplace_back();
  for (const Pattern& pattern : wanted_) named_.push_back(only_match(pattern, model_->terms));
  for (StateId id = 0; id < followed_.size(); ++id) {
    const State& state = model_->states[id];
    const bool is_hidden = state.role == State::Role::memory || state.is_borrowed;
    if (is_hidden || (plan.fixed[id] && !takes_facts)) continue;
    for (const Pattern& pattern : wanted_) {
      if (!may_match_state(pattern, state)) continue;
      followed_[id] = true;
      list(id, pattern, most_listed);
    }
  }
}

void Selection::list(StateId id, const Pattern& pattern, std::size_t most) {
  const State& state = model_->states[id];
  // An argument is fixed by the pattern, or runs through its sort.
  std::vector<Value> arguments(state.arguments.size());
  std::vector<std::size_t> open;
  std::vector<SortId> sorts;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!pattern.arguments.empty()) arguments[i] = only_match(pattern.arguments[i], model_->terms);
    if (arguments[i].is_definite()) continue;
    open.push_back(i);
    sorts.push_back(state.arguments[i]);
  }
  const std::size_t count = model_->sorts.count(sorts);
  const bool is_dense = open.size() <= 1 || state.role == State::Role::defined ||
                        (state.type != Type::truth && state.fallback.is_definite());
  if (count > (is_dense ? limits::atoms : most_listed_of_relation)) {
    is_all_listed_ = false;
    return;
  }
  const std::size_t before = listed_.size();
  for (std::size_t position = 0; position < count && listed_.size() - before < most; ++position) {
    const std::vector<Value> tuple = model_->sorts.tuple(sorts, position);
    for (std::size_t i = 0; i < open.size(); ++i) arguments[open[i]] = tuple[i];
    if (takes(id, arguments)) listed_.push_back({id, model_->terms.make(state.name, arguments)});
  }
}

std::uint32_t Selection::first_match(StateId state, Values arguments) const {
  const auto matches = [&](const Pattern& pattern) {
    return pattern.matches(model_->terms, model_->states[state].name, arguments);
  };
  const auto found = std::ranges::find_if(wanted_, matches);
  if (!followed_[state] || found == wanted_.end() || std::ranges::any_of(hidden_, matches)) {
    return none;
  }
  return static_cast<std::uint32_t>(found - wanted_.begin());
}

bool Selection::names(StateId state, Values arguments) const {
  const Terms& terms = model_->terms;
  return std::ranges::any_of(named_, [&](Value term) {
    return terms.has_form(term, model_->states[state].name, arguments.size()) &&
           std::ranges::equal(terms.arguments(term), arguments);
  });
}

Selection::Rank Selection::rank(StateId state, Values arguments) const {
  Rank rank{first_match(state, arguments), {}};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Sort& sort = model_->sorts[model_->states[state].arguments[i]];
    rank.positions.push_back(sort.is_finite() ? sort.position(arguments[i]) : none);
  }
  return rank;
}

}  // namespace ensue
