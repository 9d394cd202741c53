#include "picture/graph.hpp"

#include <fmt/core.h>

#include <mutex>

#include "base/plugin.hpp"
#include "picture/graphviz/plugin.hpp"
#include "report/dot.hpp"

namespace ensue::picture {

std::string draw_graph(const Plan& plan, std::size_t most_parts) {
  auto [dot, parts] = dot_of(plan);
  if (parts > most_parts) {
    throw Error({},
                fmt::format("the graph has {} nodes and edges, and at most {} are laid out", parts,
                            most_parts),
                "`ensue graph MODEL -o FILE.dot` writes it for Graphviz's `sfdp`");
  }
  // A live page asks for the same graph at every move of a slider.
  static std::mutex mutex;
  static std::string last_dot;
  static std::string last_svg;
  const std::scoped_lock lock(mutex);
  if (dot == last_dot) return last_svg;
  static auto* const lay_out = reinterpret_cast<decltype(ensue_lay_out)*>(
      plugin_entry("libensue_graphviz.so", "ensue_lay_out"));
  std::string svg;
  if (!lay_out(dot, svg)) throw Error({}, "Graphviz cannot lay out the graph: " + svg);
  last_dot = std::move(dot);
  return last_svg = svg.substr(svg.find("<svg"));
}

}  // namespace ensue::picture
