// A sweep's table: a line for each run, with the varied parameters, the seed, the measures, the
// atoms' last values, the verdicts and the error, if any.
//
// Rows travel as this text, from threads, from other machines and from an earlier attempt. No cell
// holds a line break, so a row is a line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "experiment/study.hpp"

namespace ensue::experiment {

std::string header_of(const Study& study);

class RowWriter {
 public:
  explicit RowWriter(const Study& study) : study_(study), cells_(study.varied.size()) {}

  void append_rows(std::string& text, const Batch& batch, const Outcomes& outcomes);
  /// The cells that say which run it is, up to its seed.
  void append_key(std::string& text, const Batch& batch, std::size_t run);

 private:
  /// Most parameters stay the same from one row to the next.
  struct Cell {
    Value value;
    std::string text;
  };

  const Study& study_;
  std::vector<Cell> cells_;
};

/// Reads the end of a row, which is given without its line break. Returns the error as its cell
/// spells it, which is empty if there is none; or nothing, if this is no such row.
std::optional<std::string_view> read_verdicts(std::string_view row, std::span<Verdict> verdicts);

}  // namespace ensue::experiment
