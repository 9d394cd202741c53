#include "trace/row_feed.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>

#include "trace/curves.hpp"

namespace ensue {
namespace {

bool comes_before(const Candidate& a, const Candidate& b, const Terms& terms) {
  if (a.rank.pattern != b.rank.pattern) return a.rank.pattern < b.rank.pattern;
  if (terms.functor(a.term) == terms.functor(b.term) && a.rank.positions != b.rank.positions) {
    return a.rank.positions < b.rank.positions;
  }
  return terms.compare(a.term, b.term) < 0;
}

Heading heading_of(const Candidate& candidate, Terms& terms) {
  const auto& [rank, term, type, fallback, is_curve] = candidate;
  Heading heading{.state = terms.spelling(terms.functor(term)), .type = type, .fallback = fallback};
  heading.name = terms.text(is_curve ? without_hole(terms, term) : term);
  if (is_curve) {
    heading.form = terms.text(with_hole_filled(terms, term, terms.name("_")));
  } else if (type == Type::truth) {
    heading.form = heading.name;
  } else if (terms.arguments(term).empty()) {
    heading.form = heading.name + "(_)";
  } else {
    heading.form = heading.name + "_)";
    heading.form[heading.name.size() - 1] = ',';
  }
  return heading;
}

// Leaving a number out can make two names one.
void tell_curves_apart(std::vector<Heading>& headings) {
  absl::flat_hash_map<std::string, std::size_t> uses;
  for (const Heading& heading : headings) ++uses[heading.name];
  for (Heading& heading : headings) {
    if (uses[heading.name] > 1) heading.name = heading.form;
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
  const auto in_order = [&](std::size_t i, std::size_t j) {
    return comes_before(candidates[i], candidates[j], terms);
  };
  std::ranges::stable_sort(order, in_order);
  headings_.reserve(order.size());
  for (const std::size_t i : order) headings_.push_back(heading_of(candidates[i], terms));
  if (std::ranges::any_of(candidates, &Candidate::is_curve)) tell_curves_apart(headings_);
  for (Heading& heading : headings_) {
    const bool is_reserved = heading.name == "time" || (has_named_runs && heading.name == "run");
    if (is_reserved) heading.name = '`' + heading.name + '`';
  }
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
