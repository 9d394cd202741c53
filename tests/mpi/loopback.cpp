// Open MPI's launcher listens on every interface, whichever it is told to use. The tests preload
// this into it, so that it listens on loopback only.
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): those of libc are reserved.
extern "C" int bind(int socket, const sockaddr* address, socklen_t size) noexcept {
  sockaddr_storage own{};
  std::memcpy(&own, address, std::min<std::size_t>(size, sizeof own));
  if (own.ss_family == AF_INET) {
    reinterpret_cast<sockaddr_in&>(own).sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  } else if (own.ss_family == AF_INET6) {
    reinterpret_cast<sockaddr_in6&>(own).sin6_addr = in6addr_loopback;
  }
  return static_cast<int>(syscall(SYS_bind, socket, &own, size));
}
