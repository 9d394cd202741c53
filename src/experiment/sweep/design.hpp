// Which runs a sweep makes, and in what order: every combination of a point of each axis and a
// seed. The seed changes fastest, and then the last axis. A run is computed from its number, so a
// grid takes no memory.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "experiment/study.hpp"

namespace ensue::experiment {

/// The numbers (first + i * step) * 10^exponent. Each is rounded once, from its exact decimal.
struct Range {
  std::int64_t first;
  std::int64_t step;
  int exponent;

  Value operator[](std::uint64_t i) const;
};

/// Parameters that change together: one for a `--vary`, several for a table.
struct Axis {
  std::vector<std::string> names;
  std::uint64_t size = 0;
  std::optional<Range> range = {};
  std::vector<Value> listed = {};         ///< Otherwise: by point, and then by name.
  std::vector<std::uint64_t> seeds = {};  ///< By point, if a table gives them.
  std::vector<std::size_t> lines = {};    ///< By point, in a table.

  Value at(std::uint64_t point, std::size_t name) const {
    return range ? (*range)[point] : listed[(point * names.size()) + name];
  }
};

/// Reads `NAME=START:STEP:STOP` or `NAME=A,B,C`. Throws an Error that quotes the option.
Axis axis_from_option(std::string_view text, Words& words);

/// A row is a point. Its columns are parameters, in any letter case, and perhaps `seed`.
Axis axis_from_table(Sources& sources, const std::string& path,
                     std::span<const Parameter> parameters, Words& words);

class Design {
 public:
  /// Throws an Error if a parameter is varied twice, or the runs are too many to count.
  Design(std::vector<Axis> axes, std::uint64_t first_seed, std::uint64_t seeds);

  const std::vector<Axis>& axes() const { return axes_; }
  const std::vector<std::string>& names() const { return names_; }
  std::uint64_t seeds() const { return seeds_; }
  std::uint64_t runs() const { return runs_; }

  void fill(std::uint64_t first, std::size_t count, Batch& batch) const;
  /// Differs for designs with other runs, given the same words.
  Hash hash(const Words& words) const;

 private:
  std::vector<Axis> axes_;
  std::vector<std::string> names_;
  std::uint64_t first_seed_;
  std::uint64_t seeds_;
  std::uint64_t runs_;
};

}  // namespace ensue::experiment
