// Runs of one family side by side, in machine code that is compiled once.
//
// That code also computes measures and properties, if all are of the present. Otherwise the atoms
// that they read are taken down at every step, and each run's trace goes to the checker.
#pragma once

#include "engine/native/ensemble.hpp"
#include "experiment/specimen.hpp"
#include "trace/trace.hpp"

namespace ensue::experiment {

class Lanes {
 public:
  /// Throws an Obstacle or an Error if the native engine cannot make these runs, of which there
  /// will be about `runs`. The seed counts only if the runs share it.
  Lanes(const Study& study, Specimen& specimen, bool has_seeds, std::uint64_t seed,
        std::uint64_t runs);

  std::size_t size() const { return size_; }
  const native::Kernel& kernel() const { return ensemble_->kernel(); }
  double nanoseconds_for_run() const;
  /// Returns the runs that are left to be made alone, as something may have gone wrong in them.
  std::vector<std::size_t> run(const Batch& batch, std::span<const std::size_t> runs,
                               unsigned threads, Outcomes& outcomes);

 private:
  struct Lane {
    std::size_t run;
    bool is_sound = true;
    std::optional<Trace> trace = {};
    std::vector<Column*> columns = {};  ///< Of the traced atoms.
  };

  void list_traced_atoms();
  void admit(std::size_t run, std::uint64_t seed);
  void go_through(std::int64_t step);
  void sample(std::size_t row, std::int64_t step, Outcomes& outcomes);
  bool read_summaries(std::size_t lane, Outcomes& outcomes) const;
  bool check_trace(const Lane& lane, const Batch& batch, unsigned threads, Outcomes& outcomes);

  const Study& study_;
  Specimen& specimen_;
  std::optional<native::Ensemble> ensemble_;
  std::size_t size_ = 0;
  /// The readings are the summaries, then the study's atoms, and then the traced atoms.
  std::size_t summaries_ = 0;
  std::vector<native::Readings::Atom> traced_;
  std::optional<std::vector<bool>> traced_states_;  ///< Only if the checker is needed.
  std::vector<Lane> lanes_;
  std::int64_t next_step_ = 0;
};

}  // namespace ensue::experiment
