#include "base/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "base/text.hpp"

namespace ensue {
namespace {

// Comparing two words takes the product of their lengths.
constexpr std::size_t longest_word = 100;

// Insertions, deletions, replacements and swaps of neighbours.
std::size_t slips(std::string_view a, std::string_view b) {
  std::vector<std::size_t> earlier(b.size() + 1);
  std::vector<std::size_t> above(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    earlier.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], earlier[j - 2] + 1);
      }
    }
  }
  return row.back();
}

// Lower is closer: first the kind of likeness, then the size of the difference.
using Distance = std::pair<int, std::size_t>;

std::optional<Distance> distance(const std::string& a, const std::string& b) {
  const std::string& shorter = a.size() <= b.size() ? a : b;
  const std::string& longer = a.size() <= b.size() ? b : a;
  const std::size_t extra = longer.size() - shorter.size();
  const std::size_t allowed = std::min({std::size_t{3}, longer.size() / 3, shorter.size()});
  const std::size_t count = extra <= allowed ? slips(a, b) : extra;
  if (count <= std::min<std::size_t>(allowed, 2)) return Distance{0, count};
  if (shorter.size() < 3) return std::nullopt;
  if (longer.starts_with(shorter)) return Distance{longer[shorter.size()] == '_' ? 1 : 3, extra};
  if (('_' + longer + '_').find('_' + shorter + '_') != std::string::npos) {
    return Distance{2, extra};
  }
  if (count <= allowed) return Distance{4, count};
  return std::nullopt;
}

}  // namespace

std::string suggest(std::string_view word, const std::vector<std::string>& candidates) {
  if (word.size() > longest_word) return {};
  const std::string wanted = lower_case(word);
  std::optional<std::pair<Distance, std::string_view>> best;
  for (const std::string& candidate : candidates) {
    if (candidate == word || candidate.size() > longest_word) continue;
    const auto found = distance(wanted, lower_case(candidate));
    if (!found) continue;
    const std::pair<Distance, std::string_view> ranked{*found, candidate};
    if (!best || ranked < *best) best = ranked;
  }
  return best ? fmt::format("did you mean `{}`?", best->second) : std::string();
}

}  // namespace ensue
