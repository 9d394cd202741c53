// Runs of a study that differ only in numbers and seeds, and so can share their machine code.
#pragma once

#include <optional>

#include "engine/native/ensemble.hpp"
#include "experiment/study.hpp"

namespace ensue::experiment {

/// What there is to gain.
struct Prospect {
  std::uint64_t runs;
  double nanoseconds_alone;  ///< For each.
};

/// False if not even the simplest model would be worth compiling.
bool may_pay(const Study& study, const Prospect& prospect);

class Family {
 public:
  /// The family of one run of a batch, whose members differ in the varied parameters at the places
  /// `free`, and perhaps in their seeds.
  Family(const Study& study, const Batch& batch, std::size_t run, std::vector<std::size_t> free,
         bool has_seeds);

  /// Whether the native engine can make these runs, and sooner than they would be made alone.
  bool pays(const Prospect& prospect);
  bool is_large() const;
  std::size_t lanes() const { return ensemble_->lanes(); }
  /// Only if it pays. Returns the runs that are left to be made alone.
  std::vector<std::size_t> run(const Batch& batch, std::span<const std::size_t> runs,
                               unsigned threads, Outcomes& outcomes);

 private:
  void lower(std::uint64_t runs);
  bool prepare(std::size_t lane, const Batch& batch, std::size_t run);
  bool read_summaries(std::size_t lane, std::size_t run, Outcomes& outcomes) const;
  bool read_atoms(std::size_t lane, Value* samples, Words& words) const;

  const Study& study_;
  std::vector<std::size_t> free_;
  native::Variation variation_;
  std::uint64_t seed_;
  /// Empty if the native engine cannot take it.
  std::optional<Model> model_;
  double least_nanoseconds_ = 0;
  std::optional<native::Ensemble> ensemble_;
  bool is_adopted_ = false;
  std::vector<Value> values_;
};

inline Values values_of(const Study& study, const Batch& batch, std::size_t run) {
  return Values(batch.values).subspan(run * study.varied.size(), study.varied.size());
}
/// A place in Model::parameters, or their number.
std::size_t parameter_named(const Model& model, const std::string& name);

}  // namespace ensue::experiment
