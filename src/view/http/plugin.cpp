#include "view/http/plugin.hpp"

#include <httplib.h>

#include <cerrno>

namespace {

constexpr const char* loopback = "127.0.0.1";
/// A connection keeps its thread while it stays open, and a browser opens up to six.
constexpr std::size_t server_threads = 32;
constexpr std::size_t most_request_bytes = 1 << 20;

void send(ensue::view::Response answer, httplib::Response& response) {
  response.status = answer.status;
  response.set_header("Cache-Control", "no-store");
  response.set_header("X-Content-Type-Options", "nosniff");
  response.set_header("X-Frame-Options", "DENY");
  // What comes from a provider of known length is not compressed, which would take far longer than
  // the run.
  const std::size_t size = answer.body.size();
  if (size == 0) return;
  response.set_content_provider(size, answer.type,
                                [body = std::move(answer.body)](std::size_t from, std::size_t count,
                                                                httplib::DataSink& sink) {
                                  return from <= body.size() &&
                                         sink.write(body.data() + from,
                                                    std::min(count, body.size() - from));
                                });
}

}  // namespace

int ensue_serve(int port, const ensue::view::Site& site) {
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(server_threads); };
  server.set_tcp_nodelay(true).set_keep_alive_max_count(1000);
  server.set_payload_max_length(most_request_bytes);
  // The library's own choice, SO_REUSEPORT, would let two servers share a port without a word.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  const auto handle = [&](const httplib::Request& request, httplib::Response& response) {
    send(site.answer({request.method,
                      request.path,
                      request.get_header_value("Host"),
                      request.get_header_value("Origin"),
                      {request.params.begin(), request.params.end()},
                      request.remote_port}),
         response);
  };
  server.Get("/[a-z]{0,9}", handle).Post("/[a-z]{0,9}", handle);
  if (port == 0) {
    port = server.bind_to_any_port(loopback);
  } else if (!server.bind_to_port(loopback, port)) {
    port = -1;
  }
  if (port > 0) {
    site.listening(port);
    server.listen_after_bind();
  }
  return errno;
}
