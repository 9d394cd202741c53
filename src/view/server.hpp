// What stands behind the live page. A page posts to
//
//   /status  for a stamp that changes when a file of the model is saved, and its run's progress;
//   /run     for its sections, given its sliders;
//   /why     for an explanation, given the same;
//   /cancel  to stop its run or its question.
//
// Each request loads the model afresh, so none shares anything with another.
#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "base/hash.hpp"
#include "base/source.hpp"
#include "view/http/plugin.hpp"

namespace ensue::view {

struct Job {
  const Request& request;
  Sources& sources;  ///< The files that come to be in here are watched from then on.
  /// To be called now and then. It throws if the job was cancelled.
  std::function<void(double share)> progress;
};

/// Each gives a piece of HTML.
struct Work {
  std::function<std::string(const Job&)> run;
  std::function<std::string(const Job&)> why;
};

class Server {
 public:
  Server(const std::string& model_path, Work work);

  /// Until the process ends. Throws an Error if it cannot listen.
  void serve(int port, const std::function<void(const std::string& address)>& listening);
  /// As the server on that port. It refuses what was not addressed to it, or comes from another
  /// site or user.
  Response answer(const Request& request, int port);

 private:
  struct Ticket {
    std::uint64_t serial = 0;  ///< A page counts its requests, which may overtake each other.
    std::atomic<bool> is_cancelled = false;
    std::atomic<double> share = 0;
  };

  /// With the mutex held, cancels the page's earlier job of this kind. False if a later one has
  /// come already.
  bool supersede(const Request& request, const std::string& job);
  Response work_on(const Request& request, const std::string& job);
  Response status(const Request& request);
  void watch(const Sources& sources, std::filesystem::file_time_type read_after);

  std::string page_;
  Work work_;
  std::mutex mutex_;
  /// Of the jobs under way, by page and kind.
  std::map<std::pair<std::string, std::string>, std::shared_ptr<Ticket>> tickets_;
  std::map<std::string, Hash> watched_;  ///< By path: how the file last looked.
  std::uint64_t saves_ = 0;
};

}  // namespace ensue::view
