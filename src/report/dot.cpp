#include "report/dot.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"

namespace ensue {
namespace {

constexpr std::size_t widest_label = 48;
/// Graphviz refuses a very long string.
constexpr std::size_t widest_tooltip = 1'000;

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

std::string label_for(std::string_view name) { return dot_escaped(shortened(name, widest_label)); }

std::string timing_label(const Timing& timing, Time step) {
  const auto& [e, f, g, h] = timing;
  if (timing.is_pure_delay()) return e == step ? "" : fmt::format("\\n[{}]", e.text());
  return fmt::format("\\n[{}, {}, {}, {}]", e.text(), f.text(), g.text(), h.text());
}

std::string node_attributes(std::string_view label, std::string_view look,
                            const std::string& description) {
  std::string text = fmt::format("label=\"{}\", {}", label, look);
  if (!description.empty())
    text += fmt::format(", tooltip=\"{}\"", dot_escaped(cut_short(description, widest_tooltip)));
  return text;
}

// A definition is one node with the state that it defines, however many cases it has.
Graph::VertexId node_of(const Plan& plan, Graph::VertexId id) {
  const bool is_definition = plan.graph.vertices()[id].kind == Graph::Vertex::Kind::definition;
  return is_definition ? plan.graph.clause(id).effects.front().state : id;
}

std::string vertex_attributes(const Plan& plan, Graph::VertexId id) {
  const Model& model = plan.model;
  const auto [kind, index] = plan.graph.vertices()[id];
  using Is = Graph::Vertex::Kind;
  if (kind == Is::state) {
    const State& state = model.states[index];
    std::string look = state.role == State::Role::defined ? "shape=hexagon, " : "";
    look += state.role == State::Role::memory ? "style=dashed"
            : plan.fixed[index]               ? "style=filled, fillcolor=gray90"
                                              : "style=solid";
    return node_attributes(label_for(model.name_of(index)), look, state.description);
  }
  const Clause& clause = plan.graph.clause(id);
  std::string label = label_for(clause.name);
  if (kind == Is::rule) label += timing_label(model.rules[index].timing, model.step);
  const char* look = kind == Is::rule ? "shape=box, style=filled, fillcolor=\"#dcecf8\""
                                      : "shape=note, fontsize=10";
  return node_attributes(label, look, clause.description);
}

}  // namespace

Dot dot_of(const Plan& plan) {
  Dot dot{
      "digraph model {\n  rankdir=LR;\n  ranksep=0.35;\n  node [fontname=Helvetica];\n"
      "  edge [color=gray35, arrowsize=0.7];\n"};
  for (Graph::VertexId id = 0; id < plan.graph.vertices().size(); ++id) {
    if (node_of(plan, id) != id) continue;
    dot.text += fmt::format("  n{} [{}];\n", id, vertex_attributes(plan, id));
    ++dot.parts;
  }
  std::set<Graph::Edge> edges;
  for (const auto [from, to] : plan.graph.edges()) {
    if (node_of(plan, from) == from) edges.insert({from, node_of(plan, to)});
  }
  for (const auto [from, to] : edges) dot.text += fmt::format("  n{} -> n{};\n", from, to);
  dot.parts += edges.size();
  dot.text += "}\n";
  return dot;
}

}  // namespace ensue
