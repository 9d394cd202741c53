#include "report/dot.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace ensue {
namespace {

// Within quotes, Graphviz still gives a meaning to backslashes and to entities.
std::string dot_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
    if (c == '&') escaped += "amp;";
  }
  return escaped;
}

std::string timing_label(const Timing& timing, Time step) {
  const auto& [e, f, g, h] = timing;
  if (timing.is_pure_delay()) return e == step ? "" : fmt::format("\\n[{}]", e.text());
  return fmt::format("\\n[{}, {}, {}, {}]", e.text(), f.text(), g.text(), h.text());
}

std::string node_attributes(std::string_view label, std::string_view look,
                            const std::string& description) {
  std::string text = fmt::format("label=\"{}\", {}", label, look);
  if (!description.empty()) text += fmt::format(", tooltip=\"{}\"", dot_escaped(description));
  return text;
}

std::string vertex_attributes(const Plan& plan, Graph::VertexId id) {
  const Model& model = plan.model;
  const auto [kind, index] = plan.graph.vertices()[id];
  using Is = Graph::Vertex::Kind;
  if (kind == Is::state) {
    const State& state = model.states[index];
    const char* look = state.role == State::Role::memory ? "style=dashed"
                       : plan.fixed[index]               ? "style=filled, fillcolor=gray90"
                                                         : "style=solid";
    return node_attributes(dot_escaped(model.name_of(index)), look, state.description);
  }
  const Clause& clause = plan.graph.clause(id);
  std::string label = dot_escaped(clause.name);
  if (kind == Is::rule) label += timing_label(model.rules[index].timing, model.step);
  const char* look = kind == Is::rule         ? "shape=box, style=filled, fillcolor=\"#dcecf8\""
                     : kind == Is::definition ? "shape=hexagon"
                                              : "shape=note, fontsize=10";
  return node_attributes(label, look, clause.description);
}

}  // namespace

std::string dot_text(const Plan& plan) {
  std::string text = "digraph model {\n  rankdir=LR;\n  node [fontname=Helvetica];\n";
  for (Graph::VertexId id = 0; id < plan.graph.vertices().size(); ++id) {
    text += fmt::format("  n{} [{}];\n", id, vertex_attributes(plan, id));
  }
  for (const auto [from, to] : plan.graph.edges()) text += fmt::format("  n{} -> n{};\n", from, to);
  return text + "}\n";
}

}  // namespace ensue
