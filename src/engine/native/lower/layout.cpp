#include "engine/native/lower/layout.hpp"

#include <algorithm>
#include <numeric>

namespace ensue::native {

Layout::Layout(const Model& model, StateId state)
    : count_(model.sorts.count(model.states[state].arguments)) {
  for (const SortId sort : model.states[state].arguments) sorts_.push_back(&model.sorts[sort]);
}

void Layout::hold_only(std::vector<std::uint64_t> ranks) {
  if (!std::ranges::is_sorted(ranks)) std::ranges::sort(ranks);
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  ranks_ = std::move(ranks);
  first_starts_.assign(sorts_[0]->size + 1, 0);
  for (const std::uint64_t rank : ranks_) ++first_starts_[(rank / (count_ / sorts_[0]->size)) + 1];
  std::partial_sum(first_starts_.begin(), first_starts_.end(), first_starts_.begin());
}

bool Layout::follows(const Sort& sort) const {
  if (sorts_.size() != 1) return false;
  const Sort& own = *sorts_[0];
  return &own == &sort || (own.shape == sort.shape && own.first == sort.first &&
                           own.size == sort.size && own.elements == sort.elements);
}

std::int64_t Layout::rank(Values arguments) const {
  std::size_t rank = 0;
  for (std::size_t i = 0; i < sorts_.size(); ++i) {
    const std::uint32_t place = sorts_[i]->position(arguments[i]);
    if (place == none) return outside;
    rank = (rank * sorts_[i]->size) + place;
  }
  return static_cast<std::int64_t>(rank);
}

std::int64_t Layout::position(Values arguments) const {
  const std::int64_t wanted = rank(arguments);
  if (wanted == outside || !is_sparse()) return wanted;
  const std::uint32_t first = sorts_[0]->position(arguments[0]);
  const auto end = ranks_.begin() + first_starts_[first + 1];
  const auto found = std::lower_bound(ranks_.begin() + first_starts_[first], end, wanted);
  return found != end && *found == static_cast<std::uint64_t>(wanted) ? found - ranks_.begin()
                                                                      : unheld;
}

Tuple Layout::atom(std::size_t position) const {
  std::size_t rank = is_sparse() ? ranks_[position] : position;
  Tuple arguments(sorts_.size());
  for (std::size_t i = sorts_.size(); i-- > 1; rank /= sorts_[i]->size) {
    arguments[i] = (*sorts_[i])[rank % sorts_[i]->size];
  }
  if (!sorts_.empty()) arguments[0] = (*sorts_[0])[rank];
  return arguments;
}

}  // namespace ensue::native
