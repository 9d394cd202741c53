#include "experiment/equilibria/stability.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace ensue::experiment {
namespace {

constexpr std::size_t most_numbers_under_way = 2'000;

using Complex = std::complex<double>;

// Atoms that nothing in a loop reads have no say, however long their delays.
std::vector<std::size_t> rows_in_loops(const Slopes& slopes) {
  std::vector<std::size_t> rows(slopes.atoms.size());
  std::iota(rows.begin(), rows.end(), 0);
  for (std::vector<std::size_t> before; rows != before;) {
    before = rows;
    std::erase_if(rows, [&](std::size_t column) {
      return std::ranges::all_of(before, [&](std::size_t row) {
        return slopes.above(row, column) == 0 && slopes.below(row, column) == 0;
      });
    });
  }
  return rows;
}

bool has_corner(const Matrix& above, const Matrix& below) {
  for (std::size_t row = 0; row < above.size(); ++row) {
    double gap = 0;
    double size = 0;
    for (std::size_t column = 0; column < above.size(); ++column) {
      gap = std::max(gap, std::abs(above(row, column) - below(row, column)));
      size = std::max(size, std::abs(above(row, column) - (row == column ? 1 : 0)));
    }
    if (gap > (size / 100) + Newton::noise) return true;
  }
  return false;
}

// The eigenvalue of largest size, leaving out the `dimension` nearest to 1.
std::optional<Complex> dominant(const Matrix& slopes, const std::vector<std::size_t>& lags,
                                std::size_t dimension) {
  if (lags.empty()) return 0;
  // The first of an atom's numbers holds now, and the last has just been computed.
  std::vector<std::size_t> firsts(lags.size());
  std::exclusive_scan(lags.begin(), lags.end(), firsts.begin(), std::size_t{0});
  Matrix step(firsts.back() + lags.back());
  for (std::size_t row = 0; row < lags.size(); ++row) {
    const std::size_t last = firsts[row] + lags[row] - 1;
    for (std::size_t i = firsts[row]; i < last; ++i) step(i, i + 1) = 1;
    for (std::size_t column = 0; column < lags.size(); ++column) {
      step(last, firsts[column]) = slopes(row, column);
    }
  }
  std::vector<Complex> values = eigenvalues(step);
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values, std::greater(), [](Complex value) { return std::abs(value - 1.0); });
  values.resize(values.size() - std::min(dimension, values.size()));
  if (values.empty()) return 0;
  return std::ranges::max(values, {}, [](Complex value) { return std::abs(value); });
}

Judgement judgement_by(std::optional<Complex> eigenvalue, std::size_t dimension) {
  if (!eigenvalue) return {.remark = "its eigenvalues could not be computed"};
  const double growth = std::abs(*eigenvalue);
  // The eigenvalue of a slow disturbance is known better than that of one that swings.
  const double margin = Newton::noise + (1e-11 * std::min(std::abs(*eigenvalue - 1.0), 1.0));
  if (std::abs(growth - 1) <= margin) return {Stability::neutral, 1};
  if (growth > 1) return {Stability::unstable, growth};
  return {dimension == 0 ? Stability::stable : Stability::neutral, growth};
}

// A disturbance that grows on one side proves something only if it stays on that side.
Judgement judgement_at_corner(std::optional<Complex> above, std::optional<Complex> below) {
  if (!above || !below) return judgement_by({}, 0);
  if (std::abs(*below) > std::abs(*above)) std::swap(above, below);
  Judgement worse = judgement_by(above, 0);
  const bool changes_side = above->imag() != 0 || above->real() < 0;
  if (changes_side && worse.stability != judgement_by(below, 0).stability) worse = {};
  worse.remark = "the rules respond differently above and below it, and both sides were judged";
  return worse;
}

}  // namespace

std::string_view name_of(Stability stability) {
  constexpr std::array names{"stable", "neutral", "unstable", "undetermined"};
  return names[static_cast<std::size_t>(stability)];
}

Judgement judge_stability(const StepMap& map, const Slopes& slopes, std::size_t dimension) {
  if (std::ranges::none_of(map.atoms(), [](const StepMap::Atom& atom) {
        return atom.is_driven && atom.type == Type::real;
      })) {
    return {.remark = "no rule sets a real value, so no disturbance is small"};
  }
  const std::vector<std::size_t> rows = rows_in_loops(slopes);
  std::vector<std::size_t> lags;
  std::size_t under_way = 0;
  for (const std::size_t row : rows) {
    const Rule* rule = map.atoms()[slopes.atoms[row]].setter;
    const Time step = map.model().step;
    if (rule != nullptr && (rule->timing.g != rule->timing.h || rule->timing.g > step)) {
      return {.remark = fmt::format("the timing of `{}` is more than a delay", rule->name)};
    }
    lags.push_back(rule == nullptr ? 1 : ((rule->timing.e + rule->timing.g) / step).numerator());
    under_way += lags.back();
    if (under_way <= most_numbers_under_way) continue;
    return {.remark = fmt::format("its loops' delays add up to more than the limit of {} steps",
                                  most_numbers_under_way)};
  }
  const Matrix above = slopes.above.part(rows);
  const Matrix below = slopes.below.part(rows);
  if (dimension == 0 && has_corner(above, below)) {
    return judgement_at_corner(dominant(above, lags, 0), dominant(below, lags, 0));
  }
  return judgement_by(dominant(slopes.mean().part(rows), lags, dimension), dimension);
}

}  // namespace ensue::experiment
