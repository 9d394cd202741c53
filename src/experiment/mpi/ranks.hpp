// The processes that an MPI launcher started, and messages between them. MPI is in a plug-in, so
// that nothing else pays for loading it.
#pragma once

#include <string>
#include <string_view>

namespace ensue::experiment {

/// One thread at a time may use it. Its destructor waits for the other ranks'.
class Ranks {
 public:
  virtual ~Ranks() = default;

  virtual int own() const = 0;
  virtual int count() const = 0;
  virtual void send(int rank, std::string_view message) = 0;
  /// Waits for a message from any rank, and returns its sender.
  virtual int receive(std::string& message) = 0;
};

/// The plug-in's `ensue_join_ranks`. The caller owns the result.
using JoinRanks = Ranks*();

}  // namespace ensue::experiment
