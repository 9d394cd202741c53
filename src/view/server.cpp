#include "view/server.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/plugin.hpp"
#include "base/text.hpp"
#include "picture/report.hpp"
#include "view/peer.hpp"

namespace ensue::view {
namespace {

/// No std::exception, so that nothing on the way takes it for an error to report.
struct Cancelled {};

constexpr int no_content = 204;
constexpr int forbidden = 403;
constexpr int not_found = 404;
constexpr const char* plain_text = "text/plain; charset=utf-8";

// Editors save in place, or put another file in its place.
Hash look_of_file(const std::string& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return 1;
  return combine(combine(combine(file.st_ino, file.st_size), file.st_ctim.tv_sec),
                 file.st_ctim.tv_nsec);
}

std::uint64_t serial_of(const Request& request) {
  return std::strtoull(request.field("serial").c_str(), nullptr, 10);
}

// Any page in the user's browser can send requests to loopback: under its own origin, or under a
// host name of its own that it has pointed there.
bool is_addressed_to(const Request& request, int port) {
  const std::string host = lower_case(request.host);
  const auto names = [&](const std::string& name) {
    return host == fmt::format("{}:{}", name, port) || (port == 80 && host == name);
  };
  return (names("127.0.0.1") || names("localhost")) &&
         (request.origin.empty() || lower_case(request.origin) == "http://" + host);
}

}  // namespace

Server::Server(const std::string& model_path, Work work)
    : page_(picture::live_page(model_path)),
      work_(std::move(work)),
      watched_{{model_path, look_of_file(model_path)}} {}

void Server::serve(int port, const std::function<void(const std::string& address)>& listening) {
  auto* const serve_site =
      reinterpret_cast<decltype(ensue_serve)*>(plugin_entry("libensue_http.so", "ensue_serve"));
  const auto announce = [&](int chosen) {
    port = chosen;
    listening(fmt::format("http://127.0.0.1:{}/", port));
  };
  const int cause =
      serve_site(port, {announce, [&](const Request& request) { return answer(request, port); }});
  throw Error({}, fmt::format("cannot listen on port {}: {}", port, std::strerror(cause)),
              "without `--port`, a free one is taken");
}

Response Server::answer(const Request& request, int port) {
  if (!is_addressed_to(request, port)) {
    return {forbidden,
            fmt::format("This server answers only its own page, http://127.0.0.1:{}/\n", port),
            plain_text};
  }
  // Root can read the model anyway, and owns whatever socket has just been closed.
  const auto is_stranger = [](uid_t user) { return user != geteuid() && user != 0; };
  if (std::ranges::any_of(users_connecting(request.client_port, port), is_stranger)) {
    return {forbidden, "This server answers only the user who started it.\n", plain_text};
  }
  if (request.method != "POST") {
    if (request.path == "/") return {.body = page_};
  } else if (request.path == "/status") {
    return status(request);
  } else if (request.path == "/run" || request.path == "/why") {
    return work_on(request, request.path.substr(1));
  } else if (request.path == "/cancel") {
    const std::scoped_lock lock(mutex_);
    supersede(request, request.field("job"));
    return {no_content};
  }
  return {not_found, "There is no such page.\n", plain_text};
}

bool Server::supersede(const Request& request, const std::string& job) {
  const auto found = tickets_.find({request.field("page"), job});
  if (found == tickets_.end()) return true;
  if (found->second->serial > serial_of(request)) return false;
  found->second->is_cancelled = true;
  tickets_.erase(found);
  return true;
}

Response Server::work_on(const Request& request, const std::string& job) {
  const auto ticket = std::make_shared<Ticket>();
  ticket->serial = serial_of(request);
  const std::pair key(request.field("page"), job);
  {
    const std::scoped_lock lock(mutex_);
    if (!supersede(request, job)) return {no_content};
    tickets_[key] = ticket;
  }
  const auto started = std::filesystem::file_time_type::clock::now();
  Sources sources;
  std::once_flag loaded;
  const auto progress = [&](double share) {
    // A slow run should not hide that one of its files was saved.
    std::call_once(loaded, [&] { watch(sources, started); });
    ticket->share = share;
    if (ticket->is_cancelled) throw Cancelled();
  };
  Response response;
  try {
    response.body = (job == "run" ? work_.run : work_.why)({request, sources, progress});
  } catch (const Cancelled&) {
    response.status = no_content;
  }
  watch(sources, started);
  const std::scoped_lock lock(mutex_);
  if (!ticket->is_cancelled) tickets_.erase(key);
  return response;
}

void Server::watch(const Sources& sources, std::filesystem::file_time_type read_after) {
  const std::scoped_lock lock(mutex_);
  for (const SourceFile& file : sources) {
    if (watched_.contains(file.path)) continue;
    // A file that was saved since may have been read as it was before.
    std::error_code ignored;
    const bool is_newer = std::filesystem::last_write_time(file.path, ignored) > read_after;
    watched_[file.path] = is_newer ? 0 : look_of_file(file.path);
  }
}

Response Server::status(const Request& request) {
  const std::scoped_lock lock(mutex_);
  for (auto& [path, look] : watched_) {
    const Hash now = look_of_file(path);
    if (std::exchange(look, now) != now) ++saves_;
  }
  const auto run = tickets_.find({request.field("page"), "run"});
  return {.body = fmt::format(R"({{"stamp":{},"progress":{:.3f}}})", saves_,
                              run == tickets_.end() ? 0 : run->second->share.load()),
          .type = "application/json"};
}

}  // namespace ensue::view
