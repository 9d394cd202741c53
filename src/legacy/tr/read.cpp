#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "legacy/lt/specification.hpp"
#include "legacy/prolog/reader.hpp"
#include "legacy/prolog/text.hpp"
#include "legacy/tr/trace_file.hpp"

namespace ensue::legacy {
namespace {

// Entries come in any order, so times stay plain numbers until the span is known.
struct Draft {
  struct Range {
    TermId atom;
    double from;
    double to;
    Value truth;
    Span span;
  };

  std::optional<Term> name;
  Span first_entry;
  std::optional<Range> times = {};
  std::vector<Range> ranges = {};
  std::vector<Term> closed = {};
};

double time_in(const Term& term) {
  if (term.is_number()) return term.number.as_real();
  if (term.is("mininf", 0)) return -HUGE_VAL;
  if (term.is("maxinf", 0)) return HUGE_VAL;
  throw Error(term.span, fmt::format("`{}` is not a time", text_of(term)));
}

Value truth_in(const Term& term) {
  if (term.is("true", 0) || term.is("false", 0)) return Value::truth(term.is("true"));
  if (term.is("unknown", 0)) return {};
  throw Error(term.span,
              fmt::format("expected `true`, `false` or `unknown`, not `{}`", text_of(term)));
}

class Reader {
 public:
  explicit Reader(Terms& terms) : terms_(terms) {}

  TraceFile read(Sources& sources, const std::string& path) {
    const FileId id = sources.read(path);
    read_entries(sources, id, leadsto_operators(), diagnostics_,
                 [&](Term entry) { add(std::move(entry)); });
    throw_if_errors(diagnostics_);
    if (drafts_.empty()) throw Error({id}, "this file holds no trace: it has no `times` entry");
    for (Draft& draft : drafts_) {
      attempt(draft.first_entry, diagnostics_, [&] { file_.traces.push_back(finish(draft)); });
    }
    throw_if_errors(diagnostics_);
    return std::move(file_);
  }

 private:
  void add(Term entry) {
    if (entry.is("atom_trace")) {
      Draft& draft = draft_of(entry, 3);
      add_ranges(draft, entry[entry.arguments.size() - 2], entry.arguments.back());
    } else if (entry.is("cwa")) {
      Draft& draft = draft_of(entry, 1);
      draft.closed.push_back(closed_pattern(entry.arguments.back()));
    } else if (entry.is("times")) {
      add_times(draft_of(entry, 3), entry);
    } else if (entry.is("trace", 1)) {
      draft_of(entry, 0);
    } else if (entry.is("model", 2)) {
      file_.family = entry[0];
    } else if (entry.is("d", 2) || entry.is("dnr", 4)) {
      entry.name = entry.is("d") ? "display" : "display_number_range";
      file_.hints.push_back(std::move(entry));
    } else if (entry.is("content", 1) && entry[0].is("type", 1) &&
               entry[0][0].is("savedtrace", 1)) {
      file_.source = entry[0][0][0].name;
    }
  }

  // One argument more than `arity` is the name of a trace.
  Draft& draft_of(const Term& entry, std::size_t arity) {
    const bool has_name = entry.arguments.size() == arity + 1;
    if (!has_name && entry.arguments.size() != arity) {
      throw Error(entry.span, fmt::format("`{}` takes {} arguments, or {} with the name of a trace",
                                          entry.name, arity, arity + 1));
    }
    if (!drafts_.empty() && drafts_.front().name.has_value() != has_name) {
      throw Error(entry.span, "either all entries of a trace file name their trace, or none does");
    }
    const auto [known, is_new] =
        positions_.try_emplace(has_name ? text_of(entry[0]) : "", drafts_.size());
    if (is_new) drafts_.push_back({has_name ? std::optional(entry[0]) : std::nullopt, entry.span});
    return drafts_[known->second];
  }

  void add_ranges(Draft& draft, const Term& atom, const Term& list) {
    if (atom.is_number()) throw Error(atom.span, "a number is not an atom");
    if (!list.is_list()) throw Error(list.span, "expected a list of ranges");
    const TermId id = value_of(atom, terms_).as_term();
    for (const Term& range : list.arguments) {
      if (!range.is("range", 3)) throw Error(range.span, "expected `range(From, To, Truth)`");
      draft.ranges.push_back(
          {id, time_in(range[0]), time_in(range[1]), truth_in(range[2]), range.span});
      if (draft.ranges.back().from > draft.ranges.back().to) {
        throw Error(range.span, "this range ends before it begins");
      }
    }
  }

  static void add_times(Draft& draft, const Term& entry) {
    if (draft.times) throw Error(entry.span, "this trace has its `times` already");
    const std::span ends = std::span(entry.arguments).last(3);
    draft.times = {none, time_in(ends[0]), time_in(ends[2]), {}, entry.span};
    if (!std::isfinite(draft.times->to - draft.times->from) ||
        draft.times->from >= draft.times->to) {
      throw Error(entry.span, "a trace must start and end at a number, and end after it starts");
    }
  }

  History finish(Draft& draft) const {
    if (!draft.times) throw Error({}, "this trace has no `times(Start, Handled, End)` entry");
    const double start = draft.times->from;
    const double end = draft.times->to;
    absl::flat_hash_map<double, Time> exact;
    History history(terms_);
    const auto admit = [&](double& time) {
      time = std::clamp(time, start, end);
      const auto [entry, is_new] = exact.try_emplace(time);
      if (is_new) history.clock.admit(entry->second = Time::of(Value::real(time)));
    };
    admit(draft.times->from);
    admit(draft.times->to);
    for (Draft::Range& range : draft.ranges) {
      admit(range.from);
      admit(range.to);
    }
    const auto tick = [&](double time) { return history.clock.ticks(exact.at(time)); };
    history.name = draft.name;
    history.clock = {history.clock.ticks_per_unit, tick(start), tick(end), history.clock.ticks(1)};
    for (const Term& pattern : draft.closed) history.close(pattern);

    std::ranges::stable_sort(draft.ranges, {},
                             [](const auto& r) { return std::pair(r.atom, r.from); });
    const Draft::Range* previous = nullptr;
    for (const Draft::Range& range : draft.ranges) {
      const bool follows = previous != nullptr && previous->atom == range.atom;
      const Tick covered = follows ? tick(previous->to) : history.clock.start;
      const Tick from = tick(range.from);
      const Tick to = tick(range.to);
      if (from < std::min(covered, to) && previous->truth != range.truth) {
        throw Error(Diagnostic{range.span,
                               "this range overlaps one with another truth value",
                               {},
                               {{previous->span, "this is the other"}}});
      }
      if (to <= std::max(from, covered)) continue;
      history.add(Value::term(range.atom), std::max(from, covered), to, range.truth);
      previous = &range;
    }
    return history;
  }

  Terms& terms_;
  Diagnostics diagnostics_;
  TraceFile file_;
  std::vector<Draft> drafts_;
  std::map<std::string, std::size_t> positions_;
};

}  // namespace

TraceFile read_tr(Sources& sources, const std::string& path, Terms& terms) {
  return Reader(terms).read(sources, path);
}

}  // namespace ensue::legacy
