#include "view/peer.hpp"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

namespace ensue::view {

std::vector<uid_t> users_connecting(int from_port, int to_port) {
  const std::string from = fmt::format(":{:04X}", from_port);
  const std::string to = fmt::format(":{:04X}", to_port);
  std::vector<uid_t> users;
  // An IPv6 socket can reach 127.0.0.1 too.
  for (const char* path : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream table(path);
    for (std::string line; std::getline(table, line);) {
      std::string local;
      std::string remote;
      std::string skipped;
      uid_t user = 0;
      std::istringstream(line) >> skipped >> local >> remote >> skipped >> skipped >> skipped >>
          skipped >> user;
      if (local.ends_with(from) && remote.ends_with(to)) users.push_back(user);
    }
  }
  return users;
}

}  // namespace ensue::view
