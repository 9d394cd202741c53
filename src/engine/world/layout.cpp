#include "engine/world/layout.hpp"

#include <algorithm>
#include <numeric>

namespace ensue {
namespace {

// Rows of a network are short, and their order is a toss-up for any sort that branches.
void sort_row(std::span<std::uint64_t> row) {
  constexpr std::size_t few = 24;
  if (std::ranges::is_sorted(row)) return;
  if (row.size() > few) {
    std::ranges::sort(row);
    return;
  }
  for (std::size_t end = 1; end < row.size(); ++end) {
    std::uint64_t carried = row[end];
    for (std::size_t i = end; i > 0; --i) {
      row[i] = std::max(row[i - 1], carried);
      carried = std::min(row[i - 1], carried);
    }
    row[0] = carried;
  }
}

}  // namespace

Layout::Layout(const Model& model, StateId state)
    : count_(model.sorts.count(model.states[state].arguments)) {
  for (const SortId sort : model.states[state].arguments) sorts_.push_back(&model.sorts[sort]);
  stride_ = count_ == 0 || sorts_.empty() ? 1 : count_ / sorts_[0]->size;
}

void Layout::hold_only(std::span<const std::uint64_t> ranks) {
  // Each is put with those of its first argument, and each such row is then sorted.
  std::vector<std::uint32_t> starts(sorts_[0]->size + 1);
  for (const std::uint64_t rank : ranks) ++starts[rank / stride_];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  std::vector<std::uint32_t> ends = starts;
  std::vector<std::uint64_t> sorted(ranks.size());
  for (const std::uint64_t rank : ranks) sorted[ends[rank / stride_]++] = rank;
  std::uint32_t kept = 0;
  for (std::size_t first = 0; first < starts.size(); ++first) {
    const std::span row(sorted.begin() + starts[first], sorted.begin() + ends[first]);
    sort_row(row);
    starts[first] = kept;
    for (const std::uint64_t rank : row) {
      if (kept == 0 || sorted[kept - 1] != rank) sorted[kept++] = rank;
    }
  }
  sorted.resize(kept);
  const bool is_full = sorted.size() == count_;
  ranks_ = is_full ? std::vector<std::uint64_t>() : std::move(sorted);
  first_starts_ = is_full ? std::vector<std::uint32_t>() : std::move(starts);
}

std::int64_t Layout::position(std::int64_t rank) const {
  if (rank < 0 || !is_sparse()) return rank;
  const auto wanted = static_cast<std::uint64_t>(rank);
  const std::size_t first = wanted / stride_;
  const auto end = ranks_.begin() + first_starts_[first + 1];
  const auto found = std::lower_bound(ranks_.begin() + first_starts_[first], end, wanted);
  return found != end && *found == wanted ? found - ranks_.begin() : unheld;
}

}  // namespace ensue
