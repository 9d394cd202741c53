#include "engine/world/layout.hpp"

#include <absl/numeric/int128.h>

#include <algorithm>
#include <numeric>
#include <utility>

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

void Layout::hold_only(Ranks ranks) {
  // This is `rank / stride_`, without the wait for a division.
  const auto row_of = [stride = stride_, inverse = UINT64_MAX / stride_](std::uint64_t rank) {
    const std::uint64_t row = absl::Uint128High64(absl::uint128(rank) * inverse);
    return row + (rank - (row * stride) >= stride ? 1 : 0);
  };
  // Each is put with those of its leading argument, and each such row is then sorted.
  std::vector<std::uint32_t> starts(sorts_[leading_]->size + 1);
  for (const std::uint64_t rank : ranks) ++starts[row_of(rank)];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  if (std::ranges::adjacent_find(ranks, std::greater_equal()) != ranks.end()) {
    std::vector<std::uint32_t> ends = starts;
    Ranks grouped(ranks.size());
    for (const std::uint64_t rank : ranks) grouped[ends[row_of(rank)]++] = rank;
    std::uint32_t kept = 0;
    std::uint64_t last = UINT64_MAX;
    for (std::size_t first = 0; first < starts.size(); ++first) {
      const std::span row(grouped.begin() + starts[first], grouped.begin() + ends[first]);
      sort_row(row);
      starts[first] = kept;
      for (const std::uint64_t rank : row) {
        grouped[kept] = rank;
        kept += std::exchange(last, rank) != rank ? 1 : 0;
      }
    }
    ranks = std::move(grouped);
    ranks.resize(kept);
  }
  const bool is_full = ranks.size() == count_;
  ranks_ = is_full ? Ranks() : std::move(ranks);
  first_starts_ = is_full ? std::vector<std::uint32_t>() : std::move(starts);
}

Ranks Layout::ranks_of(
    absl::FunctionRef<std::span<const std::uint32_t>(std::size_t)> places) const {
  const std::span first = places(leading_);
  Ranks ranks(first.begin(), first.end());
  for (std::size_t turn = 1; turn < sorts_.size(); ++turn) {
    const std::size_t size = sorts_[argument(turn)]->size;
    std::ranges::transform(
        ranks, places(argument(turn)), ranks.begin(),
        [=](std::uint64_t rank, std::uint32_t place) { return (rank * size) + place; });
  }
  return ranks;
}

Ranks Layout::ranks_of(const AtomList& atoms) const {
  return ranks_of([&](std::size_t i) { return std::span(atoms.arguments[i]); });
}

// Atoms usually come in the layout's own order, so the next position is tried first.
Ranks Layout::positions(Ranks ranks) const {
  if (!is_sparse()) return ranks;
  std::size_t next = 0;
  for (std::uint64_t& rank : ranks) {
    if (next < ranks_.size() && ranks_[next] == rank) {
      rank = next++;
      continue;
    }
    rank = position(static_cast<std::int64_t>(rank));
    if (is_position(rank)) next = rank + 1;
  }
  return ranks;
}

Places Layout::places(std::size_t of_argument) const {
  std::size_t run = 1;
  for (std::size_t turn = sorts_.size() - 1; argument(turn) != of_argument; --turn) {
    run *= sorts_[argument(turn)]->size;
  }
  Places found(size());
  const std::size_t rows = found.empty() ? 0 : sorts_[leading_]->size;
  const std::size_t stride = stride_;
  const std::uint64_t* const ranks = is_sparse() ? ranks_.data() : nullptr;
  const std::size_t leading = leading_;
  const bool is_last_of_two = sorts_.size() == 2;
  // Marking where rows begin, and counting the marks, spares a branch at the end of each row.
  for (std::size_t first = 1; first < rows && first_with(first) < found.size(); ++first) {
    ++found[first_with(first)];
  }
  std::size_t first = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    first += found[i];
    const std::size_t rest = (ranks != nullptr ? ranks[i] : i) - (first * stride);
    found[i] = of_argument == leading ? first
               : is_last_of_two       ? rest
                                      : rest / run % sorts_[of_argument]->size;
  }
  return found;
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
