// Shares the blocks of a pass among threads. A block's results never depend on who computes it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace ensue::native {

class Threads {
 public:
  /// At most this many; 0 for all cores. None is started until there is enough to share.
  explicit Threads(unsigned most);
  ~Threads();

  /// Calls `work(first, end)` on ranges that together cover [0, blocks).
  void share(std::int64_t blocks, const std::function<void(std::int64_t, std::int64_t)>& work);

 private:
  struct Pool;

  unsigned most_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace ensue::native
