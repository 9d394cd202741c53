// The plug-in that speaks HTTP. Debian's cpp-httplib brings OpenSSL with it.
#pragma once

#include <functional>
#include <map>
#include <string>

namespace ensue::view {

struct Request {
  std::string method;
  std::string path;
  std::string host;
  std::string origin = {};                         ///< Empty if the header is absent.
  std::map<std::string, std::string> fields = {};  ///< Of a posted form.
  int client_port = 0;

  /// Empty if there is none.
  std::string field(const std::string& name) const {
    const auto found = fields.find(name);
    return found == fields.end() ? "" : found->second;
  }
};

struct Response {
  int status = 200;
  std::string body = {};
  std::string type = "text/html; charset=utf-8";
};

struct Site {
  /// Called once, when connections are accepted.
  std::function<void(int port)> listening;
  /// Called on several threads at once.
  std::function<Response(const Request&)> answer;
};

}  // namespace ensue::view

/// Serves on 127.0.0.1 until the process ends; port 0 is any free one. It returns only if it cannot
/// listen, with the `errno`.
extern "C" int ensue_serve(int port, const ensue::view::Site& site);
