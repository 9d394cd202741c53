// A run as the original LEADSTO sees it: ground atoms, each true or false over ranges of time.
// Nothing has a value here. `level(0.5)` and `level(0.6)` are two atoms, so a numeric model has a
// new atom at every step, and an atom must cost next to nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "base/huge_pages.hpp"
#include "legacy/prolog/term.hpp"
#include "trace/observer.hpp"

namespace ensue::legacy {

class History {
 public:
  struct Range {
    Tick from;
    Tick to;
    Value truth;  ///< True, false or unknown.
  };
  struct Atom {
    Value term;
    Tick first;  ///< Where its first range begins.
    std::uint32_t latest = none;
  };

  /// The atoms are terms of `terms`, which must outlive the history.
  explicit History(Terms& terms) : terms_(&terms) {}

  /// An atom's ranges come in order and do not overlap. Those that touch are kept apart.
  void add(Value atom, Tick from, Tick to, Value truth);
  /// From now on, atoms that match are false wherever they are not true.
  void close(const Term& pattern);

  Terms& terms() const { return *terms_; }
  const std::vector<Atom>& atoms() const { return atoms_; }
  const std::vector<Term>& closed() const { return closed_; }
  bool is_closed(Value atom) const;

  /// Visits the ranges that were added for an atom, latest first.
  template <class Visit>
  void for_each_range(const Atom& atom, const Visit& visit) const {
    for (std::uint32_t i = atom.latest; i != none; i = ranges_[i].earlier) {
      const Link& link = ranges_[i];
      visit(Range{link.from, link.to, link.is_known ? Value::truth(link.is_true) : Value()});
    }
  }

  /// The same, but from the end of the run to its start without gaps, under the closed world, and
  /// with neighbours of the same truth united.
  template <class Visit>
  void for_each_stretch(const Atom& atom, const Visit& visit) const {
    const Value gap = is_closed(atom.term) ? Value::truth(false) : Value();
    Range stretch{clock.end, clock.end, gap};
    const auto extend = [&](Tick from, Value truth) {
      if (from == stretch.from) return;
      if (truth != stretch.truth) {
        if (stretch.from < stretch.to) visit(stretch);
        stretch.to = stretch.from;
      }
      stretch = {from, stretch.to, truth};
    };
    for_each_range(atom, [&](const Range& range) {
      extend(range.to, gap);
      extend(range.from, range.truth.is_definite() ? range.truth : gap);
    });
    extend(clock.start, gap);
    visit(stretch);
  }

  std::optional<Term> name;  ///< In a file with several traces.
  Clock clock;

 private:
  struct Link {
    Tick from;
    Tick to;
    std::uint32_t earlier;  ///< The same atom's range before this one.
    bool is_known;
    bool is_true;
  };

  Terms* terms_;
  std::vector<Atom> atoms_;
  std::vector<Link, HugePages<Link>> ranges_;
  std::vector<std::uint32_t> atom_of_term_;
  std::vector<Term> closed_;
  std::vector<Pattern> closed_patterns_;
};

/// Fills a history from a run of any model. A valued state gives atoms with the value last.
class Chronicler : public Observer {
 public:
  /// With patterns, it keeps only the atoms that one of them matches.
  Chronicler(const Model& model, History& history, std::vector<Pattern> wanted = {})
      : model_(model), history_(history), wanted_(std::move(wanted)) {}

  void begin(const Clock& clock) override;
  bool follows(StateId state) const override;
  ColumnId column(StateId state, Values arguments) override;
  void forget(ColumnId column) override;
  Tick next_wanted(Tick now) const override { return now; }
  void set(ColumnId column, Value value) override;
  void clear() override;
  void hold(Tick from, Tick to) override;
  void finish() override;

 private:
  struct Column {
    Value atom;  ///< Without its value.
    StateId state;
    Value fallback;
    Value held;
    Tick since;
    Value next;
  };

  void end_range(const Column& column, Tick end);

  const Model& model_;
  History& history_;
  std::vector<Pattern> wanted_;
  std::vector<Column> columns_;
  std::vector<ColumnId> column_of_term_;
  std::vector<ColumnId> free_;
  std::vector<ColumnId> changed_;
};

/// For each state of which a history lists all that is true, the pattern of its atoms.
std::vector<Term> closed_states(const Model& model);

}  // namespace ensue::legacy
