#include "experiment/sweep/ledger.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <thread>

#include "experiment/runner.hpp"
#include "experiment/sweep/rows.hpp"

namespace ensue::experiment {
namespace {

/// A batch should stay in the cache, and a kill should lose little.
constexpr std::uint64_t most_runs_in_batch = 2048;
constexpr double seconds_for_batch = 0.05;
/// Past this, workers wait for the slow one, so that memory stays flat.
constexpr std::size_t most_early_for_worker = 8;

void work_alone(const Study& study, const Design& design, unsigned threads, Exchange& exchange) {
  using std::chrono::steady_clock;
  Runner runner(study, threads);
  RowWriter writer(study);
  Batch batch;
  std::string rows;
  Request request{{}, runner.grain(), runner.grain()};
  while (!(request.done = exchange.trade(request, rows)).is_over) {
    const std::uint64_t count = request.done.count;
    rows.clear();
    if (count == 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      continue;
    }
    const steady_clock::time_point started = steady_clock::now();
    design.fill(request.done.first, count, batch);
    writer.append_rows(rows, batch, runner.run(batch));
    const std::chrono::duration<double> spent = steady_clock::now() - started;
    const double growth = std::min(seconds_for_batch / spent.count(), 8.0);
    request.grain = runner.grain();
    request.wanted = std::min(static_cast<std::uint64_t>(growth * static_cast<double>(count)),
                              most_runs_in_batch);
  }
}

}  // namespace

Ledger::Ledger(std::uint64_t runs, std::size_t workers, Output* output, Tally& tally,
               std::function<void(double)> progress)
    : runs_(runs),
      workers_(workers),
      output_(output),
      tally_(tally),
      progress_(std::move(progress)),
      first_(tally.runs()),
      next_(first_) {}

void Ledger::write(std::string_view rows) {
  if (output_ != nullptr) output_->write(rows);
  while (!rows.empty()) {
    const std::size_t end = rows.find('\n');
    tally_.add(rows.substr(0, end));
    rows.remove_prefix(end + 1);
  }
}

Share Ledger::trade(const Request& request, std::string_view rows) {
  const std::scoped_lock lock(mutex_);
  if (is_stopped_) return {.is_over = true};
  if (request.done.count > 0) {
    if (request.done.first == tally_.runs()) {
      write(rows);
    } else {
      early_.emplace(request.done.first, rows);
    }
    while (const auto waiting = early_.extract(tally_.runs())) write(waiting.mapped());
    finished_ += request.done.count;
    progress_(static_cast<double>(finished_) / static_cast<double>(runs_ - first_));
  }
  const std::uint64_t left = runs_ - next_;
  if (left == 0) return {.is_over = true};
  if (early_.size() >= most_early_for_worker * workers_) return {};
  // Shares shrink towards the end, so that all finish together.
  const std::uint64_t grains = std::min(request.wanted, left / workers_) / request.grain;
  const Share share{next_, std::min(std::max<std::uint64_t>(grains, 1) * request.grain, left)};
  next_ += share.count;
  return share;
}

void Ledger::stop() {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = true;
}

void work(const Study& study, const Design& design, unsigned threads, Exchange& exchange) {
  // With fewer runs than threads, the runs themselves get the rest.
  const auto workers = static_cast<unsigned>(std::min<std::uint64_t>(threads, design.runs()));
  const auto guarded = [&](const auto& task) {
    try {
      task();
    } catch (...) {
      exchange.stop();
      throw;
    }
  };
  const auto worker = [&] {
    guarded([&] { work_alone(study, design, threads / workers, exchange); });
  };
  std::vector<std::future<void>> others;
  guarded([&] {
    while (others.size() + 1 < workers) others.push_back(std::async(std::launch::async, worker));
  });
  worker();
  for (std::future<void>& other : others) other.get();
}

}  // namespace ensue::experiment
