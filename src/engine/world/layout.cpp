#include "engine/world/layout.hpp"

#include <algorithm>
#include <numeric>

#include "plan/uses.hpp"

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

std::size_t leading_argument(const Model& model, StateId state) {
  std::vector<int> votes(model.states[state].arguments.size());
  if (votes.size() < 2) return 0;
  const auto count_within = [&](ExprId binder) {
    if (!binds_locals(model[binder].op)) return;
    const VariableSet locals(model[binder].locals);
    walk(model, binder, [&](ExprId id) {
      if (!reads_state(model[id].op) || model[id].ref != state) return;
      for (std::size_t i = 0; i < votes.size(); ++i) {
        const VariableSet variables = free_variables(model, model[id].operands[i]);
        if (!variables.empty()) votes[i] += variables.within(locals).empty() ? 1 : -1;
      }
    });
  };
  const auto count_in = [&](const Clause& clause) {
    for (const ExprId expression : expressions_of(clause)) walk(model, expression, count_within);
  };
  std::ranges::for_each(model.rules, count_in);
  std::ranges::for_each(model.definitions, count_in);
  return std::ranges::max_element(votes) - votes.begin();
}

Layout::Layout(const Model& model, StateId state, std::size_t leading)
    : leading_(leading), count_(model.sorts.count(model.states[state].arguments)) {
  for (const SortId sort : model.states[state].arguments) sorts_.push_back(&model.sorts[sort]);
  stride_ = count_ == 0 || sorts_.empty() ? 1 : count_ / sorts_[leading_]->size;
}

void Layout::hold_only(std::span<const std::uint64_t> ranks) {
  // Each is put with those of its leading argument, and each such row is then sorted.
  std::vector<std::uint32_t> starts(sorts_[leading_]->size + 1);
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
  std::size_t found = first_starts_[first];
  std::size_t left = first_starts_[first + 1] - found;
  if (left == 0) return unheld;
  // Halving without a branch on the ranks, for the same reason as in `sort_row`.
  for (; left > 1; left -= left / 2) found += ranks_[found + (left / 2)] <= wanted ? left / 2 : 0;
  return ranks_[found] == wanted ? static_cast<std::int64_t>(found) : unheld;
}

}  // namespace ensue
