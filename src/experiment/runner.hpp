// Makes the runs of a study, a batch at a time. Each gives the same bits as `run_alone`.
#pragma once

#include "experiment/study.hpp"

namespace ensue::experiment {

/// One for each thread.
class Runner {
 public:
  /// One run may itself use up to `threads`.
  Runner(const Study& study, unsigned threads) : study_(study), threads_(threads) {}

  /// So many runs take no longer than one, so batches are best a multiple of it.
  std::size_t grain() const { return 1; }
  /// The result is valid until the next call.
  const Outcomes& run(const Batch& batch);

 private:
  const Study& study_;
  unsigned threads_;
  Outcomes outcomes_;
};

}  // namespace ensue::experiment
