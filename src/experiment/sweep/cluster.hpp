// A sweep over several processes. The first rank keeps the ledger and the file, and works too. The
// others trade with it by message, just as its own threads do by call.
#pragma once

#include <memory>
#include <mutex>

#include "experiment/mpi/ranks.hpp"
#include "experiment/sweep/ledger.hpp"

namespace ensue::experiment {

/// Null unless `mpirun` started this process together with others.
std::unique_ptr<Ranks> join_ranks();

/// The first rank's side.
class Host {
 public:
  explicit Host(Ranks& ranks) : ranks_(ranks), guests_(ranks.count() - 1) {}
  Host(const Host&) = delete;
  /// Sends away those that are still there, as when the sweep was refused.
  ~Host();

  /// Returns when the other ranks have left. Throws an Error if one failed, or has another sweep.
  void serve(Exchange& exchange, Hash fingerprint);

 private:
  Ranks& ranks_;
  int guests_;
};

/// The side of any other rank.
class Guest final : public Exchange {
 public:
  explicit Guest(Ranks& ranks) : ranks_(ranks) {}

  void introduce(Hash fingerprint) { fingerprint_ = fingerprint; }
  Share trade(const Request& request, std::string_view rows) override;
  void stop() override;
  /// The last call, with what went wrong, if anything did.
  void leave(std::string_view complaint);

 private:
  Ranks& ranks_;
  Hash fingerprint_ = 0;
  std::mutex mutex_;
  bool is_stopped_ = false;
};

}  // namespace ensue::experiment
