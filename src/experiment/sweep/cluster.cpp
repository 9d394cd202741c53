#include "experiment/sweep/cluster.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <cstring>

#include "base/plugin.hpp"

namespace ensue::experiment {
namespace {

/// What stands before the text of a guest's message. All ranks run the same program.
struct Envelope {
  Hash fingerprint;
  Request request;
  bool is_leaving;
};

template <class Head>
std::string packed(const Head& head, std::string_view text = {}) {
  return std::string(reinterpret_cast<const char*>(&head), sizeof head).append(text);
}

template <class Head>
Head head_of(const std::string& message) {
  Head head;
  std::memcpy(&head, message.data(), sizeof head);
  return head;
}

}  // namespace

std::unique_ptr<Ranks> join_ranks() {
  const char* const count = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (count == nullptr || std::string_view(count) == "1") return nullptr;
  void* const entry = plugin_entry(ENSUE_MPI_PLUGIN, "ensue_join_ranks");
  return std::unique_ptr<Ranks>(reinterpret_cast<JoinRanks*>(entry)());
}

Host::~Host() {
  for (std::string message; guests_ > 0;) {
    const int rank = ranks_.receive(message);
    if (head_of<Envelope>(message).is_leaving) {
      --guests_;
    } else {
      ranks_.send(rank, packed(Share{.is_over = true}));
    }
  }
}

void Host::serve(Exchange& exchange, Hash fingerprint) {
  for (std::string message; guests_ > 0;) {
    const int rank = ranks_.receive(message);
    const auto envelope = head_of<Envelope>(message);
    const std::string_view text = std::string_view(message).substr(sizeof envelope);
    try {
      if (envelope.is_leaving) {
        --guests_;
        if (!text.empty()) throw Error({}, fmt::format("on rank {}: {}", rank, text));
      } else if (envelope.fingerprint != fingerprint) {
        throw Error({}, fmt::format("rank {} has another model, data or options", rank),
                    "every rank must run the same command on the same files");
      } else {
        ranks_.send(rank, packed(exchange.trade(envelope.request, text)));
      }
    } catch (...) {
      exchange.stop();
      if (!envelope.is_leaving) ranks_.send(rank, packed(Share{.is_over = true}));
      throw;
    }
  }
}

Share Guest::trade(const Request& request, std::string_view rows) {
  const std::scoped_lock lock(mutex_);
  if (is_stopped_) return {.is_over = true};
  std::string message = packed(Envelope{fingerprint_, request, false}, rows);
  ranks_.send(0, message);
  ranks_.receive(message);
  return head_of<Share>(message);
}

void Guest::stop() {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = true;
}

void Guest::leave(std::string_view complaint) {
  ranks_.send(0, packed(Envelope{fingerprint_, {}, true}, complaint));
}

}  // namespace ensue::experiment
