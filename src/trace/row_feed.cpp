#include "trace/row_feed.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>

#include "trace/curves.hpp"

namespace ensue {
namespace {

Heading heading_of(const Candidate& candidate, Terms& terms) {
  Heading heading{
      .state = candidate.rank.state, .type = candidate.type, .fallback = candidate.fallback};
  if (candidate.is_curve) {
    heading.name = terms.text(without_hole(terms, candidate.term));
    heading.form = terms.text(with_hole_filled(terms, candidate.term, terms.name("_")));
    return heading;
  }
  heading.name = heading.form = terms.text(candidate.term);
  if (candidate.type == Type::truth) return heading;
  if (terms.arguments(candidate.term).empty()) {
    heading.form += "(_)";
  } else {
    std::vector<Value> parts(terms.arguments(candidate.term).begin(),
                             terms.arguments(candidate.term).end());
    parts.push_back(terms.name("_"));
    heading.form = terms.text(terms.functor(candidate.term), parts);
  }
  return heading;
}

// Leaving a number out can make two names one, or the name of a table's own column.
void tell_apart(std::vector<Heading>& headings, bool has_named_runs) {
  absl::flat_hash_map<std::string, std::size_t> uses{{"time", 1}, {"run", has_named_runs ? 1 : 0}};
  for (const Heading& heading : headings) ++uses[heading.name];
  for (Heading& heading : headings) {
    if (uses[heading.name] == 1) continue;
    const bool is_reserved = heading.form == "time" || heading.form == "run";
    heading.name = is_reserved ? '`' + heading.form + '`' : heading.form;
  }
}

}  // namespace

Candidate candidate_for(const Selection& selection, StateId state, Values arguments, Value term) {
  const Model& model = selection.model();
  return {selection.rank(state, arguments), term, model.states[state].type,
          model.fallback(state, arguments)};
}

RowFeed::RowFeed(const std::vector<Candidate>& candidates, Terms& terms, std::vector<Sink*> sinks,
                 bool has_named_runs)
    : sinks_(std::move(sinks)), columns_(candidates.size(), none) {
  std::vector<std::size_t> order(candidates.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t i, std::size_t j) {
    const Candidate& a = candidates[i];
    const Candidate& b = candidates[j];
    return a.rank == b.rank ? terms.compare(a.term, b.term) < 0 : a.rank < b.rank;
  });
  headings_.reserve(order.size());
  for (const std::size_t i : order) headings_.push_back(heading_of(candidates[i], terms));
  tell_apart(headings_, has_named_runs);
  for (Sink* sink : sinks_) sink->begin(headings_, has_named_runs);
  for (ColumnId id = 0; id < order.size(); ++id) {
    if (std::ranges::none_of(sinks_, [&](const Sink* sink) { return sink->wants(id); })) continue;
    columns_[order[id]] = id;
    wanted_.push_back(id);
  }
}

void RowFeed::begin_run(const RecordedRun& run) {
  values_.clear();
  for (const Heading& heading : headings_) values_.push_back(heading.fallback);
  sent_ = values_;
  is_touched_.assign(headings_.size(), 0);
  touched_.clear();
  for (Sink* sink : sinks_) sink->begin_run(run);
}

void RowFeed::clear() {
  for (const ColumnId id : wanted_) set(id, headings_[id].fallback);
}

void RowFeed::send(Tick from, Tick to) {
  std::erase_if(touched_, [&](ColumnId column) {
    is_touched_[column] = 0;
    return std::exchange(sent_[column], values_[column]) == values_[column];
  });
  for (Sink* sink : sinks_) sink->add({from, to, values_, touched_});
  touched_.clear();
}

void RowFeed::end_run() {
  for (Sink* sink : sinks_) sink->end_run();
}

void RowFeed::finish() {
  for (Sink* sink : sinks_) sink->finish();
}

}  // namespace ensue
