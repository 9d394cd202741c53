// Who is at the other end of a connection on loopback, which every user of a computer can reach.
#pragma once

#include <sys/types.h>

#include <vector>

namespace ensue::view {

/// The users whose sockets go from the one port to the other, as the kernel lists them.
std::vector<uid_t> users_connecting(int from_port, int to_port);

}  // namespace ensue::view
