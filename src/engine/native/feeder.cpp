#include "engine/native/feeder.hpp"

namespace ensue::native {

Feeder::Feeder(const Blueprint& blueprint, Memory& memory)
    : blueprint_(blueprint), memory_(memory) {
  for (const Socket& socket : blueprint.sockets) {
    speakers_.emplace_back(socket.size);
    for (std::size_t i = 0; i < socket.size; ++i) memory.set(socket.value, i, socket.idle);
  }
  for (std::uint32_t id = 0; id < blueprint.feeds.size(); ++id) {
    const Feed& feed = blueprint.feeds[id];
    const std::int64_t past = feed.to <= 0 ? ((-feed.to / feed.period) + 1) * feed.period : 0;
    edges_.push({feed.from + past, true, id});
  }
}

bool Feeder::advance(std::int64_t step) {
  while (next_change() <= step) {
    const Edge edge = edges_.top();
    edges_.pop();
    const Feed& feed = blueprint_.feeds[edge.feed];
    for (const auto& [id, position, value] : feed.plugs) {
      const Socket& socket = blueprint_.sockets[id];
      std::uint32_t& speakers = speakers_[id][position];
      if (edge.begins && speakers++ > 0 && memory_.get(socket.value, position) != value)
        return false;
      if (!edge.begins && (--speakers > 0 || socket.keeps)) continue;
      memory_.set(socket.on, position, edge.begins ? 1 : 0);
      memory_.set(socket.value, position, edge.begins ? value : socket.idle);
    }
    const std::int64_t length = feed.to - feed.from;
    if (edge.begins) {
      edges_.push({edge.step + length, false, edge.feed});
    } else if (feed.period != 0) {
      edges_.push({edge.step - length + feed.period, true, edge.feed});
    }
  }
  return true;
}

}  // namespace ensue::native
