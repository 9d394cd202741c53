// Shares out the runs of a sweep, and writes their rows in the order of the runs, whoever makes
// them and whenever. A worker hands in the rows of one share and gets the next.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "base/output.hpp"
#include "experiment/sweep/tally.hpp"

namespace ensue::experiment {

/// Consecutive runs. With none, a worker asks again soon, unless the sweep is over.
struct Share {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  bool is_over = false;
};

struct Request {
  Share done;
  std::uint64_t wanted;  ///< How many runs the worker would like next.
  std::uint64_t grain;   ///< The fewest that are worth its while.
};

/// Where a worker gets its work. Any thread may call it.
class Exchange {
 public:
  virtual ~Exchange() = default;
  virtual Share trade(const Request& request, std::string_view rows) = 0;
  /// After a failure, so that no worker waits for rows that will never come.
  virtual void stop() = 0;
};

class Ledger final : public Exchange {
 public:
  /// It begins after the rows that the tally has. `progress` gets the share of the rest that is in.
  Ledger(std::uint64_t runs, std::size_t workers, Output* output, Tally& tally,
         std::function<void(double)> progress);

  Share trade(const Request& request, std::string_view rows) override;
  void stop() override;

 private:
  void write(std::string_view rows);

  std::uint64_t runs_;
  std::size_t workers_;
  Output* output_;  ///< Null if only the tally is wanted.
  Tally& tally_;
  std::function<void(double)> progress_;
  std::uint64_t first_;

  std::mutex mutex_;
  std::uint64_t next_;
  std::uint64_t finished_ = 0;
  bool is_stopped_ = false;
  std::map<std::uint64_t, std::string> early_;  ///< Rows that wait for those before them.
};

/// Makes runs on so many threads, until the exchange has no more.
void work(const Study& study, const Design& design, unsigned threads, Exchange& exchange);

}  // namespace ensue::experiment
