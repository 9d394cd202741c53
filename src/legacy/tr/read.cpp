#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "legacy/lt/specification.hpp"
#include "legacy/prolog/reader.hpp"
#include "legacy/prolog/text.hpp"
#include "legacy/tr/trace_file.hpp"

namespace ensue::legacy {
namespace {

using Truth = std::optional<bool>;

// Entries come in any order, so times stay plain numbers until the span is known.
struct Draft {
  struct Range {
    double from;
    double to;
    Span span;
    Truth truth;
  };
  /// The ranges [first, last) are those of one entry.
  struct Listing {
    TermId atom;
    std::uint32_t first;
    std::uint32_t last;
  };

  std::optional<Term> name;
  Span first_entry;
  std::optional<Range> times = {};
  std::vector<Listing> listings = {};
  std::deque<Range> ranges = {};
  std::vector<Term> closed = {};
};

double time_in(const Term& term) {
  if (term.is_number()) return term.number.as_real();
  if (term.is("mininf", 0)) return -HUGE_VAL;
  if (term.is("maxinf", 0)) return HUGE_VAL;
  throw Error(term.span, fmt::format("`{}` is not a time", text_of(term)));
}

Truth truth_in(const Term& term) {
  if (term.is("false", 0)) return false;
  if (term.is("true", 0)) return true;
  if (term.is("unknown", 0)) return {};
  throw Error(term.span,
              fmt::format("expected `true`, `false` or `unknown`, not `{}`", text_of(term)));
}

// Finding the fraction that a number stands for is slow, and nearly all are whole ticks already.
Tick admitted(double time, Clock& clock) {
  const double ticks = std::rint(time * static_cast<double>(clock.ticks_per_unit));
  if (std::abs(ticks) < 0x1p40 && clock.real(static_cast<Tick>(ticks)) == time) {
    return static_cast<Tick>(ticks);
  }
  const Time exact = Time::of(Value::real(time));
  clock.admit(exact);
  return clock.ticks(exact);
}

// Adds the ranges of one atom, which may overlap where they agree.
void add_atom(Value atom, std::vector<Draft::Range>& ranges, History& history) {
  std::ranges::sort(ranges, {},
                    [](const auto& range) { return std::pair(range.from, range.span); });
  Tick covered = history.clock.start;
  const Draft::Range* previous = nullptr;
  for (const Draft::Range& range : ranges) {
    const Tick from = admitted(range.from, history.clock);
    const Tick to = admitted(range.to, history.clock);
    if (previous != nullptr && from < std::min(covered, to) && previous->truth != range.truth) {
      throw Error(Diagnostic{range.span,
                             "this range overlaps one with another truth value",
                             {},
                             {{previous->span, "this is the other"}}});
    }
    if (to <= std::max(from, covered)) continue;
    history.add(atom, std::max(from, covered), to,
                range.truth ? Value::truth(*range.truth) : Value());
    covered = to;
    previous = &range;
  }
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
    if (!has_name && !drafts_.empty()) return drafts_.front();
    const auto [known, is_new] =
        positions_.try_emplace(has_name ? text_of(entry[0]) : "", drafts_.size());
    if (is_new) drafts_.push_back({has_name ? std::optional(entry[0]) : std::nullopt, entry.span});
    return drafts_[known->second];
  }

  void add_ranges(Draft& draft, const Term& atom, const Term& list) {
    if (atom.is_number()) throw Error(atom.span, "a number is not an atom");
    if (!list.is_list()) throw Error(list.span, "expected a list of ranges");
    const TermId id = value_of(atom, terms_).as_term();
    const auto first = static_cast<std::uint32_t>(draft.ranges.size());
    draft.listings.push_back(
        {id, first, first + static_cast<std::uint32_t>(list.arguments.size())});
    for (const Term& range : list.arguments) {
      if (!range.is("range", 3)) throw Error(range.span, "expected `range(From, To, Truth)`");
      draft.ranges.push_back(
          {time_in(range[0]), time_in(range[1]), range.span, truth_in(range[2])});
      if (draft.ranges.back().from > draft.ranges.back().to) {
        throw Error(range.span, "this range ends before it begins");
      }
    }
  }

  static void add_times(Draft& draft, const Term& entry) {
    if (draft.times) throw Error(entry.span, "this trace has its `times` already");
    const std::span ends = std::span(entry.arguments).last(3);
    draft.times = {time_in(ends[0]), time_in(ends[2]), entry.span, {}};
    if (!std::isfinite(draft.times->to - draft.times->from) ||
        draft.times->from >= draft.times->to) {
      throw Error(entry.span, "a trace must start and end at a number, and end after it starts");
    }
  }

  History finish(Draft& draft) const {
    if (!draft.times) throw Error({}, "this trace has no `times(Start, Handled, End)` entry");
    const double start = draft.times->from;
    const double end = draft.times->to;
    History history(terms_);
    Clock& clock = history.clock;
    const auto admit = [&](Draft::Range& range) {
      for (double* time : {&range.from, &range.to})
        admitted(*time = std::clamp(*time, start, end), clock);
    };
    // A time that passed for coarse ticks may be worked out in full for finer ones.
    for (Tick before = 0; std::exchange(before, clock.ticks_per_unit) != clock.ticks_per_unit;) {
      admit(*draft.times);
      std::ranges::for_each(draft.ranges, admit);
    }
    clock = {clock.ticks_per_unit, admitted(start, clock), admitted(end, clock), clock.ticks(1)};
    history.name = draft.name;
    for (const Term& pattern : draft.closed) history.close(pattern);

    std::ranges::stable_sort(draft.listings, {}, &Draft::Listing::atom);
    std::vector<Draft::Range> ranges;
    for (auto next = draft.listings.begin(); next != draft.listings.end(); ranges.clear()) {
      const TermId atom = next->atom;
      for (; next != draft.listings.end() && next->atom == atom; ++next) {
        for (std::uint32_t i = next->last; i-- > next->first;) ranges.push_back(draft.ranges[i]);
      }
      add_atom(Value::term(atom), ranges, history);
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
