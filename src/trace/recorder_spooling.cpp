// Records runs whose columns are known only afterwards. While they go on, it spools the changes and
// notes which series occur. Then it lays out the table, and plays the changes into it.
//
// A series is one atom or, where curves are made, all atoms with one stem. Only the atoms that the
// engine still knows are kept in memory.
#include <absl/container/flat_hash_map.h>

#include <utility>

#include "trace/recorder_method.hpp"
#include "trace/rewriting.hpp"
#include "trace/row_feed.hpp"
#include "trace/spool.hpp"

namespace ensue {
namespace {

/// A series, and the number that picks one of its atoms.
struct Member {
  std::uint32_t series;
  Value number;

  bool operator==(const Member&) const = default;
};

struct MemberHash {
  std::size_t operator()(const Member& member) const { return member.number.hash(member.series); }
};

template <class T>
using ByMember = absl::flat_hash_map<Member, T, MemberHash>;

struct Series {
  Candidate candidate;
  bool occurs = false;
  bool was_true = false;
  bool is_crowded = false;  ///< Two of its atoms were true in one row.
  std::uint32_t true_now = 0;

  bool is_one_column() const { return !candidate.is_curve || (was_true && !is_crowded); }
};

struct SpoolEntry {
  enum class Is : std::uint8_t { run, change, member_change, row_from, row_to };

  Is is = Is::run;
  /// A member is true, false or unknown, and falls back on one of the last two.
  bool is_known = false;
  bool is_true = false;
  bool is_closed = false;
  std::uint32_t series = 0;
  Value value = {};  ///< What the atom holds, the number of a member, or a tick.
};

class SpoolingMethod final : public Recorder::Method {
 public:
  using Method::Method;

  void begin(const Clock& clock) override {
    run_.clock = clock;
    runs_.push_back(run_);
    spool_.add({});
    for (const auto [state, term] : take_->selection.listed()) {
      const Values parts = run_.model->terms.arguments(term);
      series_[member_of(state, std::vector(parts.begin(), parts.end())).series].occurs = true;
    }
  }

  ColumnId column(StateId state, Values arguments) override {
    if (!take_->selection.takes(state, arguments)) return none;
    const Member member = member_of(state, arguments);
    const auto [entry, is_new] = id_of_.try_emplace(member, atoms_.size());
    if (!is_new) return entry->second;
    if (free_.empty()) {
      atoms_.emplace_back();
    } else {
      entry->second = free_.back();
      free_.pop_back();
    }
    const Value fallback = run_.model->fallback(state, arguments);
    atoms_[entry->second] = {member, fallback, fallback, fallback,
                             atoms_[entry->second].is_touched};
    return entry->second;
  }

  void forget(ColumnId column) override {
    Atom& atom = atoms_[column];
    atom.value = atom.fallback;
    spool(atom);
    id_of_.erase(atom.member);
    free_.push_back(column);
  }

  void set(ColumnId column, Value value) override {
    Atom& atom = atoms_[column];
    atom.value = canonical(value);
    if (!std::exchange(atom.is_touched, true)) changed_.push_back(column);
  }

  void clear() override {
    for (ColumnId id = 0; id < atoms_.size(); ++id) set(id, atoms_[id].fallback);
  }

  void hold(Tick from, Tick to) override {
    for (const ColumnId id : changed_) spool(atoms_[id]);
    for (const ColumnId id : changed_) {
      atoms_[id].is_touched = false;
      Series& series = series_[atoms_[id].member.series];
      if (series.true_now > 1) series.is_crowded = true;
    }
    changed_.clear();
    spool_.add({.is = SpoolEntry::Is::row_from, .value = Value::integer(next_wanted(from))});
    spool_.add({.is = SpoolEntry::Is::row_to, .value = Value::integer(to)});
  }

  void finish() override {
    for (const Atom& atom : atoms_) series_[atom.member.series].true_now = 0;
    atoms_.clear();
    id_of_.clear();
    free_.clear();
    changed_.clear();
  }

  void close() override {
    RowFeed feed(lay_out(), home(), sinks_, !run_.name.empty());
    play(feed);
    feed.finish();
  }

 private:
  struct Atom {
    Member member;
    Value fallback;
    Value spooled;
    Value value;
    bool is_touched = false;  ///< Whether its id is in `changed_`.
  };

  /// Each run has terms of its own, and the series use those of the first.
  Terms& home() const { return runs_.front().model->terms; }

  Member member_of(StateId state, Values arguments) {
    Terms& terms = run_.model->terms;
    const Symbol name = run_.model->states[state].name;
    CutAtom cut = take_->makes_curves ? cut_number(terms, name, arguments, take_->number_places)
                                      : CutAtom{terms.make(name, arguments), {}};
    if (cut.number.is_definite() && take_->selection.names(state, arguments)) {
      cut = {terms.make(name, arguments), {}};
    }
    const Value stem = carried_over(cut.stem, terms, home());
    const auto [entry, is_new] = series_of_.try_emplace(stem.as_term(), series_.size());
    if (is_new) {
      series_.push_back({candidate_for(take_->selection, state, arguments, stem)});
      series_.back().candidate.is_curve = cut.number.is_definite();
    }
    return {entry->second, cut.number};
  }

  void spool(Atom& atom) {
    if (atom.value == atom.spooled) return;
    Series& series = series_[atom.member.series];
    series.occurs = true;
    if (series.candidate.is_curve) {
      if (atom.spooled.is_true()) --series.true_now;
      if (atom.value.is_true()) ++series.true_now;
      series.was_true |= atom.value.is_true();
      spool_.add({SpoolEntry::Is::member_change, atom.value.is_definite(), atom.value.is_true(),
                  atom.fallback.is_false(), atom.member.series, atom.member.number});
    } else {
      spool_.add({.is = SpoolEntry::Is::change, .series = atom.member.series, .value = atom.value});
    }
    atom.spooled = atom.value;
  }

  std::vector<Candidate> lay_out() {
    std::vector<Candidate> candidates;
    candidate_of_series_.assign(series_.size(), none);
    bool has_split_series = false;
    for (std::size_t i = 0; i < series_.size(); ++i) {
      if (!series_[i].occurs) continue;
      has_split_series |= !series_[i].is_one_column();
      if (!series_[i].is_one_column()) continue;
      candidate_of_series_[i] = static_cast<std::uint32_t>(candidates.size());
      Candidate& added = candidates.emplace_back(series_[i].candidate);
      if (!added.is_curve) continue;
      added.type = Type::any;
      added.fallback = {};
    }
    if (has_split_series) spool_.for_each([&](const auto& entry) { split_off(entry, candidates); });
    return candidates;
  }

  // An atom of a series that is no curve after all gets its own column.
  void split_off(const SpoolEntry& entry, std::vector<Candidate>& candidates) {
    if (entry.is != SpoolEntry::Is::member_change || series_[entry.series].is_one_column()) return;
    const Member member{entry.series, entry.value};
    if (!candidate_of_member_.try_emplace(member, candidates.size()).second) return;
    const Candidate& whole = series_[entry.series].candidate;
    candidates.push_back({whole.rank, with_hole_filled(home(), whole.term, entry.value),
                          Type::truth, entry.is_closed ? Value::truth(false) : Value()});
  }

  void play(RowFeed& feed) const {
    std::size_t next_run = 0;
    Tick from = 0;
    spool_.for_each([&](const SpoolEntry& entry) {
      switch (entry.is) {
        case SpoolEntry::Is::run:
          if (next_run > 0) feed.end_run();
          feed.begin_run(runs_[next_run++]);
          break;
        case SpoolEntry::Is::row_from: from = entry.value.as_integer(); break;
        case SpoolEntry::Is::row_to: feed.send(from, entry.value.as_integer()); break;
        default: play_change(feed, entry);
      }
    });
    feed.end_run();
  }

  void play_change(RowFeed& feed, const SpoolEntry& entry) const {
    const std::uint32_t whole = candidate_of_series_[entry.series];
    const ColumnId column = feed.column_of(
        whole != none ? whole : candidate_of_member_.at({entry.series, entry.value}));
    if (column == none) return;
    if (whole == none) {
      feed.set(column, entry.is_known ? Value::truth(entry.is_true) : Value());
    } else if (entry.is == SpoolEntry::Is::change || entry.is_true) {
      feed.set(column, entry.value);
    } else if (feed[column] == entry.value) {
      feed.set(column, {});
    }
  }

  Spool<SpoolEntry> spool_;
  std::vector<RecordedRun> runs_;
  std::vector<Series> series_;
  absl::flat_hash_map<TermId, std::uint32_t> series_of_;

  std::vector<Atom> atoms_;
  ByMember<ColumnId> id_of_;
  std::vector<ColumnId> free_;
  std::vector<ColumnId> changed_;

  std::vector<std::uint32_t> candidate_of_series_;
  ByMember<std::uint32_t> candidate_of_member_;
};

}  // namespace

std::unique_ptr<Recorder::Method> make_spooling_method(Sampling sampling,
                                                       std::vector<Sink*> sinks) {
  return std::make_unique<SpoolingMethod>(sampling, std::move(sinks));
}

}  // namespace ensue
