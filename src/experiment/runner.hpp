// Makes the runs of a study, a batch at a time. Each gives the same bits as `run_alone`.
//
// Runs that agree on whatever shapes the model are a family, which is compiled once if that pays.
// The runs of any other, and any run in which something may have gone wrong, are made alone.
#pragma once

#include <absl/container/node_hash_map.h>

#include <memory>

#include "engine/world/rows.hpp"
#include "experiment/family.hpp"

namespace ensue::experiment {

/// Makes one run of a batch on its own: it loads the model unless that is given, simulates it and
/// checks it. An error in the model becomes the run's failure.
void run_alone(const Study& study, const Batch& batch, std::size_t run, unsigned threads,
               Outcomes& outcomes, const Specimen* loaded = nullptr);

/// One for each thread.
class Runner {
 public:
  /// One run may itself use up to `threads`.
  Runner(const Study& study, unsigned threads) : study_(study), threads_(threads) {}

  /// So many runs take no longer than one, so batches are best a multiple of it.
  std::size_t grain() const { return grain_; }
  /// The result is valid until the next call.
  const Outcomes& run(const Batch& batch);
  /// Of the runs so far.
  std::uint64_t made_alone() const { return made_alone_; }

 private:
  /// What a varied parameter has to do with the family of a run.
  enum class Part : std::uint8_t {
    shapes,
    is_real,
    is_number,  ///< Whole numbers are integers, and so of another family than the rest.
  };
  using Key = std::vector<Value>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const { return hash_of(key); }
  };
  struct Entry {
    std::uint64_t runs = 0;                 ///< So far.
    std::vector<std::size_t> pending = {};  ///< In this batch.
    std::unique_ptr<Family> family = {};
  };

  void survey(const Batch& batch);
  void find_key(const Batch& batch, std::size_t run, Key& key) const;
  /// Gives the entries that have runs pending.
  std::vector<Entry*> sort_out(const Batch& batch, std::size_t first);
  void run_family(Entry& entry, const Batch& batch);
  void make_alone(const Batch& batch, std::size_t run, Family* family = nullptr);

  const Study& study_;
  unsigned threads_;
  bool is_surveyed_ = false;
  bool seed_shapes_ = false;
  std::vector<Part> parts_;
  absl::node_hash_map<Key, Entry, KeyHash> entries_;
  std::size_t grain_ = 1;
  std::uint64_t made_alone_ = 0;
  double nanoseconds_alone_ = 0;
  Outcomes outcomes_;
};

}  // namespace ensue::experiment
