// A trace as CSV: a row for each recorded step, and for each change between steps.
#pragma once

#include <string>
#include <vector>

#include "base/output.hpp"
#include "trace/sink.hpp"

namespace ensue {

/// The text of a term as a field: quoted where it must be, and never a spreadsheet's formula.
std::string csv_field(std::string term);

class CsvWriter final : public Sink {
 public:
  explicit CsvWriter(Output& output) : output_(output) {}

  void begin(std::span<const Heading> headings, bool has_named_runs) override;
  void begin_run(const RecordedRun& run) override;
  void add(const Row& row) override;
  void finish() override;

 private:
  void spell(ColumnId column, Value value);
  void write_row(Tick tick);

  Output& output_;
  std::span<const Heading> headings_;
  RecordedRun run_{};
  std::string run_field_;
  /// Each with its comma. Spelling numbers is most of the work, so it is done only for changes.
  std::vector<std::string> cells_;
  Tick next_step_ = 0;
  std::string text_;
};

}  // namespace ensue
