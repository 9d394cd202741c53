// Many runs of one model, compiled once. The runs of a small model lie in the lanes of the vectors;
// those of a large one take turns. Each gives the same bits as it would alone.
#pragma once

#include <memory>

#include "engine/native/feeder.hpp"
#include "engine/native/kernel/program.hpp"

namespace ensue::native {

class Ensemble {
 public:
  /// The parameters must be numbers that shape neither the model nor its timetable. Unless the seed
  /// varies, it is `seed`. Throws an Obstacle, or an Error if the model fails before its first
  /// step.
  Ensemble(const Model& model, Variation variation, const Readings& readings, std::uint64_t seed,
           std::size_t most_lanes);

  const Clock& clock() const { return clock_; }
  std::size_t lanes() const { return lanes_; }
  const Kernel& kernel() const { return blueprint_.kernel; }

  /// With the values in the order of the variation's parameters.
  void prepare(std::size_t lane, Values values, std::uint64_t seed);
  /// Lanes past those that were prepared hold what they did before, or zeros.
  void start(unsigned threads);
  /// Goes on to the end of this step.
  void run_through(std::int64_t step);
  /// False if something may have gone wrong so far, in which case the run must be made alone.
  bool is_sound(std::size_t lane) const;
  /// In the latest step, by place among the summaries and then the atoms.
  Value read(std::size_t lane, std::size_t reading) const;

 private:
  const Model& model_;
  Variation variation_;
  Clock clock_;
  Blueprint blueprint_;
  std::size_t lanes_ = 1;
  Words prepared_;  ///< By lane, and then as Blueprint::varied.

  std::unique_ptr<Program> program_;
  std::optional<Memory> memory_;
  std::optional<Feeder> feeder_;
  std::int64_t next_step_ = 0;
  bool has_stopped_ = false;
};

/// By parameter: whether the time of an input depends on it.
std::vector<bool> timing_parameters(const Model& model);

}  // namespace ensue::native
