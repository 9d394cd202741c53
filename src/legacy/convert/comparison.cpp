#include "legacy/convert/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "legacy/prolog/text.hpp"
#include "trace/rewriting.hpp"

namespace ensue::legacy::convert {
namespace {

// A range of an atom begins or ends in one of the two runs.
struct Edge {
  Time time;
  TermId atom;
  bool truth;
  bool is_start;
  bool is_original;
};

void add_edges(const History& history, bool is_original, Terms& shared, std::vector<Edge>& edges) {
  for (const History::Atom& atom : history.atoms()) {
    const TermId id = rewritten(atom.term, history.terms(), shared, canonical).as_term();
    history.for_each_range(atom, [&](const History::Range& range) {
      const Tick unit = history.clock.ticks_per_unit;
      edges.push_back({Time(range.from, unit), id, range.truth.is_true(), true, is_original});
      edges.push_back({Time(range.to, unit), id, range.truth.is_true(), false, is_original});
    });
  }
}

}  // namespace

std::optional<Difference> first_difference(const History& original, const History& converted) {
  Terms terms;
  std::vector<Edge> edges;
  add_edges(original, true, terms, edges);
  add_edges(converted, false, terms, edges);
  const auto key = [](const Edge& edge) { return std::tie(edge.time, edge.atom, edge.truth); };
  std::ranges::sort(edges, {}, key);
  // Until the runs part, an atom has as many ranges open in one as in the other.
  for (auto edge = edges.begin(); edge != edges.end();) {
    const Edge& first = *edge;
    int surplus = 0;
    for (; edge != edges.end() && key(*edge) == key(first); ++edge) {
      surplus += edge->is_start == edge->is_original ? 1 : -1;
    }
    if (surplus == 0) continue;
    Term atom = term_of(Value::term(first.atom), terms);
    std::string account =
        surplus > 0
            ? fmt::format("at time {}, the new model would lose a case of `{}` being {}",
                          first.time.text(), text_of(atom), first.truth)
            : fmt::format("at time {}, the new model would make `{}` {}, and this one does not",
                          first.time.text(), text_of(atom), first.truth);
    return Difference{std::move(atom), std::move(account)};
  }
  return std::nullopt;
}

}  // namespace ensue::legacy::convert
