#include "model/loaded_rows.hpp"

#include <algorithm>

namespace ensue {

std::optional<std::size_t> LoadedRows::line_that_sets(const Sorts& sorts, Values arguments,
                                                      Value given, Time time) const {
  const Value cell =
      given.is(Kind::truth) ? Value::integer(given.is_true() ? 1 : 0) : canonical(given);
  const auto sets = [&](std::size_t row) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (at(sorts, row, i) != arguments[i]) return false;
    }
    return (!value || at(sorts, row, *value) == cell) &&
           (!from || Time::of(at(sorts, row, *from)) <= time) &&
           (!to || time < Time::of(at(sorts, row, *to)));
  };
  for (std::size_t row = 0; row < size; ++row) {
    if (!sets(row)) continue;
    const Stretch& stretch =
        *std::prev(std::ranges::upper_bound(stretches, row, {}, &Stretch::row));
    return stretch.line + (row - stretch.row);
  }
  return std::nullopt;
}

}  // namespace ensue
