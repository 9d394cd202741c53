#include "engine/native/llvm/threads.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace ensue::native {
namespace {

/// Handing over less than this costs more than it saves.
constexpr std::int64_t fewest_blocks_each = 2;

}  // namespace

struct Threads::Pool {
  tbb::task_arena arena;
};

Threads::Threads(unsigned most) : most_(most) {}
Threads::~Threads() = default;

void Threads::share(std::int64_t blocks,
                    const std::function<void(std::int64_t, std::int64_t)>& work) {
  if (most_ == 1 || blocks < 2 * fewest_blocks_each) return work(0, blocks);
  if (!pool_) {
    const unsigned cores = tbb::info::default_concurrency();
    pool_ = std::make_unique<Pool>();
    pool_->arena.initialize(static_cast<int>(most_ == 0 ? cores : std::min(most_, cores)));
  }
  // A static split gives a thread the same blocks in every pass, so they stay in its cache.
  pool_->arena.execute([&] {
    tbb::parallel_for(
        tbb::blocked_range<std::int64_t>(0, blocks, fewest_blocks_each),
        [&](const auto& range) { work(range.begin(), range.end()); }, tbb::static_partitioner());
  });
}

}  // namespace ensue::native
