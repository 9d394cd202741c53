// Draws the rows of a sweep as they come in, those of an earlier attempt too.
#pragma once

#include "base/output.hpp"
#include "experiment/sweep/sweep.hpp"
#include "picture/sweep.hpp"
#include "table/row.hpp"

namespace ensue::cli {

class SweepChart {
 public:
  /// Throws an Error if there is nothing to draw, or too much.
  SweepChart(const experiment::Sweep& sweep, Output& output);

  void add(std::uint64_t set, std::string_view row);
  void finish() { output_.write(picture_.svg()); }

 private:
  Output& output_;
  std::size_t numbers_;  ///< Of the outcomes. The rest are verdicts.
  std::vector<double> outcomes_;
  picture::SweepPicture picture_;
  TableRow row_;
};

}  // namespace ensue::cli
