// The real program in a process of its own, for signals, limits and launchers.
#pragma once

#include <sys/types.h>

#include <functional>

#include "support/program.hpp"

namespace ensue::testing {

/// Its standard error goes into a pipe. After a minute, it is ended.
class Process {
 public:
  /// `set_up` runs in the new process. A `launcher` is a command that is put in front.
  explicit Process(
      const std::vector<std::string>& arguments, const std::function<void()>& set_up = [] {},
      std::vector<std::string> launcher = {});

  void send(int signal) const;
  /// A death by a signal has the status that a shell gives it.
  Reply wait() const;

 private:
  pid_t id_;
  int errors_;
};

}  // namespace ensue::testing
