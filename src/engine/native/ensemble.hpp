// Many runs of one model, compiled once. The runs of a small model lie in the lanes of the vectors;
// those of a large one take turns. Each gives the same bits as it would alone.
#pragma once

#include <memory>

#include "engine/native/kernel/memory.hpp"
#include "engine/native/kernel/program.hpp"
#include "engine/native/lower/blueprint.hpp"

namespace ensue::native {

class Ensemble {
 public:
  /// The parameters must be numbers that shape neither the model nor its timetable. Unless the seed
  /// varies, it is `seed`. Throws an Obstacle, or an Error if this model fails before its first
  /// step.
  Ensemble(const Model& model, Variation variation, std::uint64_t seed, std::size_t most_lanes,
           unsigned threads);

  std::size_t lanes() const { return lanes_; }
  /// With the values in the order of the variation's parameters.
  void prepare(std::size_t lane, Values values, std::uint64_t seed);
  /// Lanes past those that were prepared hold what they did before, or zeros.
  void run();
  /// Gives a lane's measures, and then its properties as truths. Returns false if something may
  /// have gone wrong, in which case the run must be made alone.
  bool read(std::size_t lane, std::span<Value> results) const;

 private:
  const Model& model_;
  Variation variation_;
  Blueprint blueprint_;
  std::size_t lanes_ = 1;
  std::unique_ptr<Program> program_;
  std::vector<Word> prepared_;  ///< By lane, and then as Blueprint::varied.
  std::optional<Memory> memory_;
  bool has_stopped_ = false;
};

/// By parameter: whether the time of an input depends on it.
std::vector<bool> timing_parameters(const Model& model);

}  // namespace ensue::native
