#include "check/table.hpp"

#include <cmath>
#include <numeric>
#include <tuple>

#include "trace/gallop.hpp"

namespace ensue::checking {

Table::Sort Table::sort_of(Value value, bool must_be_number) {
  if (is_pending(value)) return Sort::pending;
  if (value.is_failure()) return value.is(Kind::fault) ? Sort::fault : Sort::absent;
  if (!value.is_number()) {
    return must_be_number || !value.is_definite() ? Sort::irregular : Sort::ordinary;
  }
  // Beyond this, doubles cannot tell all integers apart.
  constexpr double exact_integers = 0x1p53;
  const double size = std::abs(value.as_real());
  const bool is_plain = value.is(Kind::real) ? std::isfinite(size) : size < exact_integers;
  return is_plain || (!must_be_number && value.is(Kind::integer)) ? Sort::ordinary
                                                                  : Sort::irregular;
}

void Table::arrange(const Level& level) {
  const auto rack = [](const Row& row) {
    return std::tuple(mirror(row.grade), row.joined, row.extreme);
  };
  const auto key = [&](const Row& row) { return std::tuple(rack(row), row.group, row.from); };
  if (!std::ranges::is_sorted(rows, {}, key)) {
    std::vector<std::pair<Row, double>> paired;
    paired.reserve(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      paired.emplace_back(rows[i], extremes.empty() ? 0 : extremes[i]);
    }
    std::ranges::sort(paired, {}, [&](const auto& pair) { return key(pair.first); });
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i] = paired[i].first;
      if (!extremes.empty()) extremes[i] = paired[i].second;
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i == 0 || rack(rows[i]) != rack(rows[i - 1])) racks_.push_back({i, i});
    ++racks_.back().to;
  }
  highest_ = Maxima<double>(extremes);
  lowest_ = Maxima<double, std::greater<>>(extremes);
  margins.resize(level.margins.size());
  std::size_t place = level.variables.size() - 1;
  for (auto& [by_row, widest] : margins) {
    for (const Row& row : rows) by_row.push_back(values[row.values + place].as_real());
    widest = Maxima<double>(by_row);
    ++place;
  }
}

Table::Shelf Table::shelf(Shelf rack, Hash group) const {
  // Hashes are spread evenly, so their size says roughly where they are.
  const double share = static_cast<double>(group) * 0x1p-64;
  const auto guess = static_cast<std::size_t>(share * static_cast<double>(rack.to - rack.from));
  const std::size_t from = gallop(rack.from, rack.to, rack.from + guess,
                                  [&](std::size_t i) { return rows[i].group >= group; });
  return {from, gallop(from, rack.to, from, [&](std::size_t i) { return rows[i].group > group; })};
}

Table::Shelf Table::overlap(Shelf shelf, std::int64_t from, std::int64_t to) const {
  latest_.from =
      gallop(shelf.from, shelf.to, latest_.from, [&](std::size_t i) { return rows[i].to > from; });
  latest_.to =
      gallop(latest_.from, shelf.to, latest_.to, [&](std::size_t i) { return rows[i].from >= to; });
  return latest_;
}

}  // namespace ensue::checking
