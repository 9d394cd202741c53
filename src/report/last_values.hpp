// What each atom holds in the last recorded row, as text or as JSON.
#pragma once

#include <string>
#include <vector>

#include "trace/sink.hpp"

namespace ensue {

class LastValues final : public Sink {
 public:
  void begin(std::span<const Heading> headings, bool has_named_runs) override;
  void begin_run(const RecordedRun& run) override;
  void add(const Row& row) override;
  void finish() override {}

  /// A table of names and values for each run.
  std::string text() const;
  /// The members `parameters`, `time` and `final`; for named runs, `runs` with an object for each.
  std::string json_members() const;

 private:
  struct Ending {
    RecordedRun run;
    Tick time;
    std::vector<Value> values;
  };

  std::vector<Heading> headings_;
  bool has_named_runs_ = false;
  std::vector<Ending> endings_;
};

}  // namespace ensue
