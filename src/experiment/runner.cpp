#include "experiment/runner.hpp"

namespace ensue::experiment {

const Outcomes& Runner::run(const Batch& batch) {
  outcomes_.reset(study_, batch.size());
  for (std::size_t run = 0; run < batch.size(); ++run) {
    run_alone(study_, batch, run, threads_, outcomes_);
  }
  return outcomes_;
}

}  // namespace ensue::experiment
