// A progress bar on standard error. It appears only on a terminal, and only once a run is slow.
#pragma once

#include <chrono>

#include "cli/command.hpp"

namespace ensue::cli {

class ProgressBar {
 public:
  using Clock = std::chrono::steady_clock;

  explicit ProgressBar(const Stream& stream,
                       Clock::duration patience = std::chrono::milliseconds(500))
      : stream_(stream), next_drawing_(started_ + patience) {}
  ProgressBar(const ProgressBar&) = delete;
  /// Takes the bar away.
  ~ProgressBar();

  /// `share` is from 0 to 1.
  void show(double share);

 private:
  const Stream& stream_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point next_drawing_;
  bool is_drawn_ = false;
};

}  // namespace ensue::cli
