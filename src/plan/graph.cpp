#include "plan/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/range/iterator_range.hpp>
#include <numeric>
#include <set>

#include "plan/uses.hpp"

namespace ensue {

struct GraphLink {
  ExprId read = none;  ///< `none` where a clause sets a state.
};

namespace {

using Digraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS,
                                      boost::no_property, GraphLink>;
using VertexKind = Graph::Vertex::Kind;

auto links_from(const Digraph& graph, std::size_t vertex) {
  return boost::make_iterator_range(boost::out_edges(vertex, graph));
}

auto links_to(const Digraph& graph, std::size_t vertex) {
  return boost::make_iterator_range(boost::in_edges(vertex, graph));
}

// Constants tell the cases of a definition apart, so that one case may read another.
bool may_match(const Model& model, std::span<const ExprId> a, std::span<const ExprId> b) {
  return std::ranges::equal(a, b, [&](ExprId x, ExprId y) {
    return model[x].op != Op::constant || model[y].op != Op::constant ||
           model[x].constant == model[y].constant;
  });
}

// The shortest way from a vertex on a cycle back to itself.
std::vector<Graph::VertexId> cycle_through(const Digraph& graph, std::size_t start) {
  std::vector<std::size_t> earlier(boost::num_vertices(graph), start);
  std::vector<std::size_t> distance(earlier.size(), earlier.size());
  distance[start] = 0;
  boost::breadth_first_search(
      graph, start,
      boost::visitor(boost::make_bfs_visitor(
          std::pair(boost::record_predecessors(earlier.data(), boost::on_tree_edge()),
                    boost::record_distances(distance.data(), boost::on_tree_edge())))));
  std::size_t last = boost::source(links_to(graph, start).front(), graph);
  for (const auto link : links_to(graph, start)) {
    if (distance[boost::source(link, graph)] < distance[last]) last = boost::source(link, graph);
  }
  std::vector<Graph::VertexId> cycle{static_cast<Graph::VertexId>(start)};
  for (; last != start; last = earlier[last]) cycle.push_back(last);
  return cycle;
}

}  // namespace

struct Graph::Links : Digraph {};

Graph::Graph(const Model& model) : model_(model), links_(std::make_unique<Links>()) {
  for (StateId state = 0; state < model.states.size(); ++state) {
    vertices_.push_back({VertexKind::state, state});
    boost::add_vertex(*links_);
  }
  const auto add_all = [&](VertexKind kind, const auto& clauses) {
    for (std::uint32_t i = 0; i < clauses.size(); ++i) {
      add_clause({kind, i}, expressions_of(clauses[i]));
    }
  };
  add_all(VertexKind::rule, model.rules);
  add_all(VertexKind::definition, model.definitions);
  add_all(VertexKind::setting, model.settings);
}

Graph::Graph(Graph&&) noexcept = default;
Graph::~Graph() = default;

void Graph::add_clause(Vertex vertex, const std::vector<ExprId>& expressions) {
  const VertexId id = boost::add_vertex(*links_);
  vertices_.push_back(vertex);
  std::set<ExprId> reads;
  for (const ExprId expression : expressions) {
    walk(model_, expression, [&](ExprId node) {
      if (reads_state(model_[node].op)) reads.insert(node);
    });
  }
  for (const ExprId read : reads) boost::add_edge(model_[read].ref, id, {read}, *links_);
  std::set<StateId> targets;
  for (const Effect& effect : clause(id).effects) targets.insert(effect.state);
  for (const StateId target : targets) boost::add_edge(id, target, *links_);
}

const Clause& Graph::clause(VertexId vertex) const {
  const auto [kind, index] = vertices_[vertex];
  if (kind == VertexKind::rule) return model_.rules[index];
  if (kind == VertexKind::definition) return model_.definitions[index];
  return model_.settings[index];
}

std::vector<Graph::Edge> Graph::edges() const {
  std::set<Edge> all;
  for (const auto link : boost::make_iterator_range(boost::edges(*links_))) {
    all.insert({static_cast<VertexId>(boost::source(link, *links_)),
                static_cast<VertexId>(boost::target(link, *links_))});
  }
  return {all.begin(), all.end()};
}

std::vector<Graph::Reading> Graph::readings(StateId state) const {
  std::vector<Reading> all;
  for (const auto link : links_from(*links_, state)) {
    all.push_back({static_cast<VertexId>(boost::target(link, *links_)), (*links_)[link].read});
  }
  return all;
}

bool Graph::is_set(StateId state) const { return boost::in_degree(state, *links_) > 0; }

std::vector<bool> Graph::downstream_of(const std::vector<VertexId>& sources) const {
  std::vector<boost::default_color_type> colours(vertices_.size(), boost::white_color);
  boost::queue<std::size_t> queue;
  boost::breadth_first_visit(static_cast<const Digraph&>(*links_), sources.begin(), sources.end(),
                             queue, boost::default_bfs_visitor(), colours.data());
  std::vector<bool> reached(colours.size());
  for (std::size_t i = 0; i < colours.size(); ++i) reached[i] = colours[i] != boost::white_color;
  return reached;
}

std::vector<Graph::VertexId> Graph::same_time_order() const {
  // Rules and memories take time, so they break every cycle that they are on.
  Digraph instant(vertices_.size());
  for (StateId state = 0; state < model_.states.size(); ++state) {
    const State::Role role = model_.states[state].role;
    if (role == State::Role::memory) continue;
    const std::vector<Reading> readers = readings(state);
    for (const auto link : links_to(*links_, state)) {
      const VertexId writer = boost::source(link, *links_);
      if (vertices_[writer].kind == VertexKind::setting) boost::add_edge(writer, state, instant);
      if (vertices_[writer].kind != VertexKind::definition) continue;
      for (const auto [reader, read] : readers) {
        if (may_match(model_, clause(writer).effects[0].arguments, arguments_of(model_[read]))) {
          boost::add_edge(writer, reader, instant);
        }
      }
    }
    if (role != State::Role::declared) continue;
    for (const Reading& reading : readers) boost::add_edge(state, reading.reader, instant);
  }

  // Tarjan's algorithm numbers the components in reverse order of dependence.
  std::vector<std::size_t> component(vertices_.size());
  std::vector<bool> is_reported(boost::strong_components(instant, component.data()));
  Diagnostics cycles;
  for (VertexId vertex = model_.states.size(); vertex < vertices_.size(); ++vertex) {
    const bool is_on_cycle = std::ranges::any_of(links_from(instant, vertex), [&](auto link) {
      return component[boost::target(link, instant)] == component[vertex];
    });
    if (!is_on_cycle || is_reported[component[vertex]]) continue;
    is_reported[component[vertex]] = true;
    cycles.push_back(describe_cycle(cycle_through(instant, vertex)));
  }
  throw_if_errors(cycles);

  std::vector<VertexId> order(vertices_.size());
  for (VertexId vertex = 0; vertex < order.size(); ++vertex) {
    order[order.size() - 1 - component[vertex]] = vertex;
  }
  std::vector<std::size_t> level(order.size());
  for (const VertexId vertex : order) {
    for (const auto link : links_to(instant, vertex)) {
      level[vertex] = std::max(level[vertex], level[boost::source(link, instant)] + 1);
    }
  }
  std::erase_if(order, [&](VertexId vertex) { return vertices_[vertex].kind <= VertexKind::rule; });
  std::ranges::stable_sort(order, [&](VertexId a, VertexId b) {
    return std::tie(level[a], clause(a).name) < std::tie(level[b], clause(b).name);
  });
  return order;
}

Diagnostic Graph::describe_cycle(const std::vector<VertexId>& cycle) const {
  std::vector<std::string> names;
  std::vector<Note> notes;
  for (const VertexId vertex : cycle) {
    const auto [kind, index] = vertices_[vertex];
    if (kind == VertexKind::state) continue;
    names.push_back(model_.name_of(clause(vertex).effects.front().state));
    if (vertex == cycle.front()) continue;
    notes.push_back({clause(vertex).span, fmt::format("`{}` is on the cycle", names.back())});
  }
  return {clause(cycle.front()).span,
          fmt::format("`{0}` depends on itself at the same instant: {1} -> {0}", names.front(),
                      fmt::join(names, " -> ")),
          "break the cycle with `prev(...)`, or with a state and a rule", std::move(notes)};
}

}  // namespace ensue
