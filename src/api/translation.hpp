// Between the types of the API, which own their text, and those within, which refer to a model.
#pragma once

#include "api/ensue.hpp"
#include "check/check.hpp"
#include "engine/simulate.hpp"
#include "trace/sink.hpp"

namespace ensue::api {

Overrides overrides_for(const Settings& settings);
ensue::RunOptions options_for(const RunOptions& options);

/// What has the type `real` is a double even where it is whole.
Value value_for(ensue::Value value, const Terms& terms, Type type = Type::any);
Report report_for(const Results& results, const ensue::Model& model, const Sources& sources);

/// Fills a trace from the rows of one run.
class SeriesSink final : public Sink {
 public:
  explicit SeriesSink(Trace& trace) : trace_(trace) {}

  void begin(std::span<const Heading> headings, bool has_named_runs) override;
  void begin_run(const RecordedRun& run) override;
  void add(const Row& row) override;
  void finish() override {}

 private:
  Trace& trace_;
  std::span<const Heading> headings_;
  RecordedRun run_{};
  bool is_first_row_ = true;
};

}  // namespace ensue::api
