// The dependency graph: states and clauses, with an edge from what is read to its reader and from
// a clause to what it sets. Boost.Graph stays behind this header.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "model/model.hpp"

namespace ensue {

class Graph {
 public:
  using VertexId = std::uint32_t;

  struct Vertex {
    enum class Kind : std::uint8_t { state, rule, definition, setting };

    Kind kind;
    std::uint32_t index;  ///< Into the model's list of that kind.
  };

  /// A clause reads a state in this expression node.
  struct Reading {
    VertexId reader;
    ExprId read;
  };

  /// Each pair once, however often a clause reads or sets a state.
  struct Edge {
    VertexId from;
    VertexId to;

    auto operator<=>(const Edge&) const = default;
  };

  explicit Graph(const Model& model);
  Graph(Graph&&) noexcept;
  ~Graph();

  /// States come first, so a state's vertex is its StateId.
  const std::vector<Vertex>& vertices() const { return vertices_; }
  std::vector<Edge> edges() const;
  /// Of a vertex that is no state.
  const Clause& clause(VertexId vertex) const;
  std::vector<Reading> readings(StateId state) const;
  bool is_set(StateId state) const;

  /// By vertex: whether it is one of these, or depends on one of them at any remove.
  std::vector<bool> downstream_of(const std::vector<VertexId>& sources) const;

  /// Definitions and settings, each after all that it reads at the same instant, and otherwise by
  /// name. Throws an Error that prints each cycle.
  std::vector<VertexId> same_time_order() const;

 private:
  struct Links;

  void add_clause(Vertex vertex, const std::vector<ExprId>& expressions);
  Diagnostic describe_cycle(const std::vector<VertexId>& cycle) const;

  const Model& model_;
  std::vector<Vertex> vertices_;
  std::unique_ptr<Links> links_;
};

}  // namespace ensue
