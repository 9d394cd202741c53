#include "report/csv.hpp"

#include <algorithm>

#include "report/cells.hpp"

namespace ensue {

std::string csv_field(std::string term) {
  // Brackets leave a term what it is.
  if (std::string_view(term).substr(0, 1).find_first_of("=+-@") == 0) term = '(' + term + ')';
  const auto needs_quotes = [](unsigned char c) {
    return c == ',' || c == ';' || c == '"' || c < ' ';
  };
  if (std::ranges::none_of(term, needs_quotes)) return term;
  std::string quoted = "\"";
  for (const char c : term) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

void CsvWriter::begin(std::span<const Heading> headings, bool has_named_runs) {
  headings_ = headings;
  cells_.resize(headings.size());
  text_ = has_named_runs ? "time,run" : "time";
  for (const Heading& heading : headings) {
    // Bare, it would be taken for the column that names the runs.
    text_.append(",").append(heading.name == "run" ? "`run`" : csv_field(heading.name));
  }
  text_ += '\n';
}

void CsvWriter::begin_run(const RecordedRun& run) {
  run_ = run;
  run_field_ = run.name.empty() ? "" : ',' + csv_field(run.name);
  next_step_ = run.sampling.next_step(run.clock, run.clock.start);
  for (ColumnId id = 0; id < headings_.size(); ++id) spell(id, headings_[id].fallback);
}

void CsvWriter::spell(ColumnId column, Value value) {
  std::string& cell = cells_[column];
  cell.clear();
  cell += ',';
  if (value.is_number()) {
    append_number(cell, value, headings_[column].type);
  } else if (value.is(Kind::truth)) {
    cell += value.is_true() ? '1' : '0';
  } else if (value.is(Kind::term)) {
    cell += csv_field(run_.model->terms.text(value));
  }
}

void CsvWriter::add(const Row& row) {
  for (const ColumnId id : row.changed) spell(id, row.values[id]);
  if (row.from < next_step_ && !row.changed.empty()) write_row(row.from);
  while (next_step_ < row.to) {
    write_row(next_step_);
    next_step_ = run_.sampling.next_step(run_.clock, next_step_ + 1);
  }
}

void CsvWriter::write_row(Tick tick) {
  append_time(text_, run_.clock, tick);
  text_ += run_field_;
  for (const std::string& cell : cells_) text_ += cell;
  text_ += '\n';
  output_.write_if_large(text_);
}

void CsvWriter::finish() { output_.write(text_); }

}  // namespace ensue
