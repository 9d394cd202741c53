// Runs of a study that differ only in numbers and seeds. Their model is loaded once, and compiled
// once if that pays.
#pragma once

#include <optional>

#include "experiment/lanes.hpp"

namespace ensue::experiment {

/// What there is to gain.
struct Prospect {
  std::uint64_t runs;
  double nanoseconds_alone;  ///< For each.
};

class Family {
 public:
  /// The family of one run of a batch, whose members differ in the varied parameters at the places
  /// `free`, and perhaps in their seeds.
  Family(const Study& study, const Batch& batch, std::size_t run, std::span<const std::size_t> free,
         bool has_seeds);

  /// Null unless the native engine can make these runs, and sooner than they would be made alone.
  Lanes* lanes(const Prospect& prospect);
  /// With the values of this run. Null if its model has to be loaded.
  const Specimen* specimen(const Batch& batch, std::size_t run);
  bool is_large() const;

 private:
  const Study& study_;
  bool has_seeds_;
  std::uint64_t seed_;
  std::optional<Specimen> specimen_;  ///< Empty if the model is refused.
  bool may_lower_;
  std::optional<double> least_nanoseconds_;
  std::optional<Lanes> lanes_;
  bool is_adopted_ = false;
};

}  // namespace ensue::experiment
