#include "stored/provenance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

namespace ensue {
namespace {

using Json = nlohmann::json;

// The changes may be huge, and what is wanted stands before them.
Json head_of_trace(const Sources& sources, const std::string& path) {
  struct HasAll {};
  Json head = Json::object();
  std::string key;
  const auto keep = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth == 1 && event == Json::parse_event_t::key) key = parsed;
    if (key != "model" && key != "seed" && key != "options") return depth == 0;
    const bool is_whole =
        event == Json::parse_event_t::value || event == Json::parse_event_t::object_end;
    if (depth == 1 && is_whole) head[key] = parsed;
    if (head.size() == 3) throw HasAll();
    return true;
  };
  const auto known = std::ranges::find(sources, path, &SourceFile::path);
  try {
    // Whatever is wrong with the rest is for the reader of traces to say.
    std::ignore = known != sources.end() ? Json::parse(known->text, keep, false)
                                         : Json::parse(std::ifstream(path), keep, false);
  } catch (const HasAll&) {
    return head;
  }
  return head;
}

}  // namespace

std::optional<Provenance> read_provenance(const Sources& sources, const std::string& path) {
  const Json head = head_of_trace(sources, path);
  if (!head.contains("model")) return std::nullopt;
  try {
    const Json options = head.value("options", Json::object());
    Provenance read{head["model"].at("path"),
                    std::strtoull(head["model"].value("hash", "").c_str(), nullptr, 16),
                    head.value("seed", std::uint64_t{0})};
    for (const auto& [name, value] : options.value("set", std::map<std::string, std::string>())) {
      read.overrides.parameters.push_back({name, value});
    }
    if (options.contains("end")) read.overrides.end = options["end"].get<std::string>();
    read.recorded = options.value("record", std::vector<std::string>());
    read.sampling = {
        std::clamp<std::int64_t>(options.value("every", std::int64_t{0}), 0, largest_tick),
        options.value("final", false)};
    return read;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw Error({}, fmt::format("{} does not say how its run was made: {}", path,
                                message.substr(message.find(' ') + 1)));
  }
}

}  // namespace ensue
