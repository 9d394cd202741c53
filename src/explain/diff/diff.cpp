#include "explain/diff/diff.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cmath>

#include "base/text.hpp"
#include "explain/diff/sheets.hpp"

namespace ensue::explain {
namespace {

using Way = Difference::Kind;

struct Side {
  const Sheets& file;
  std::size_t run;
  Tick scale = 1;  ///< Common ticks in one of its own.

  const Recording& recording() const { return file.runs[run]; }
  const Clock& clock() const { return recording().clock; }
  Tick common(Tick tick) const { return Clock{.ticks_per_unit = scale}.ticks(tick); }
  /// A table does not say how long its last row holds.
  bool is_table() const { return file.format == TraceFormat::csv; }
  Tick last_row() const {
    const std::vector<Tick>& rows = recording().steps;
    return common(rows.empty() ? clock().end - clock().step : rows.back());
  }
};

class RunComparer {
 public:
  RunComparer(std::array<Side, 2> sides, Terms& terms, const Leniency& leniency, Comparison& result)
      : sides_(sides), terms_(terms), leniency_(leniency), result_(result) {
    for (const Side& side : sides_) common_.admit(Time(1, side.clock().ticks_per_unit));
    common_.start = INT64_MIN;
    common_.end = never;
    for (Side& side : sides_) {
      side.scale = common_.ticks_per_unit / side.clock().ticks_per_unit;
      common_.start = std::max(common_.start, side.common(side.clock().start));
      common_.end = std::min(common_.end, side.common(side.clock().end));
    }
  }

  void compare() {
    compare_atoms();
    if (sides_[0].common(sides_[0].clock().start) != sides_[1].common(sides_[1].clock().start)) {
      add_bound(Way::start, &Clock::start);
    }
    if (ends_before(sides_[0], sides_[1]) || ends_before(sides_[1], sides_[0])) {
      add_bound(Way::end, &Clock::end);
    }
    if (leniency_.compares_parameters) compare_parameters();
    result_.from = time(common_.start);
    const bool are_tables = sides_[0].is_table() && sides_[1].is_table();
    result_.to =
        time(are_tables ? std::min(sides_[0].last_row(), sides_[1].last_row()) : common_.end);
  }

 private:
  struct Parting {
    Tick tick;
    Value atom;
    std::array<Value, 2> values;
  };

  Time time(Tick tick) const { return {tick, common_.ticks_per_unit}; }

  Difference& add(Difference difference) {
    if (const auto& name = sides_[0].recording().name) difference.run = terms_.text(*name);
    return result_.differences.emplace_back(std::move(difference));
  }

  void add_bound(Way way, Tick Clock::* bound) {
    Difference& difference = add({.kind = way, .time = time(common_.*bound)});
    for (const Side& side : sides_) {
      difference.values.emplace_back(terms_, time(side.common(side.clock().*bound)).value());
    }
  }

  static bool ends_before(const Side& a, const Side& b) {
    Tick end = a.common(a.clock().end);
    if (b.is_table()) return end <= b.last_row();
    if (a.is_table() && b.file.format == TraceFormat::json) {
      end = std::max(end, a.last_row() + b.common(b.clock().step));
    } else if (!a.recording().steps.empty()) {
      // Rows between the steps hide the step, which in a .tr file's own models is 1.
      end = std::max(end, a.last_row() + a.common(a.clock().ticks_per_unit));
    }
    return end < b.common(b.clock().end);
  }

  void compare_parameters() {
    const auto& theirs = sides_[1].recording().parameters;
    for (const auto& [name, value] : sides_[0].recording().parameters) {
      const auto other = std::ranges::find(theirs, name, &std::pair<Symbol, Value>::first);
      if (other == theirs.end() || other->second == value) continue;
      add({.kind = Way::parameter,
           .name = terms_.spelling(name),
           .values = {{terms_, value}, {terms_, other->second}}});
    }
  }

  // As a table would write it.
  Value plain(Value value) const {
    if (value.is(Kind::truth)) return Value::integer(value.is_true() ? 1 : 0);
    if (!value.is(Kind::term) || !terms_.arguments(value).empty()) return canonical(value);
    const std::string word = lower_case(terms_.spelling(terms_.functor(value)));
    return word == "true" || word == "false" ? Value::integer(word == "true" ? 1 : 0) : value;
  }

  // Beside a truth, a table's 1 or 0 is one too.
  Datum like(Value value, Value other) const {
    const bool is_bit = plain(value) == Value::integer(0) || plain(value) == Value::integer(1);
    return {terms_, other.is(Kind::truth) && is_bit
                        ? Value::truth(plain(value) == Value::integer(1))
                        : canonical(value)};
  }

  bool agree(Value a, Value b) {
    if (a == b || plain(a) == plain(b)) return true;
    if (!a.is_number() || !b.is_number()) return false;
    const double gap = std::abs(a.as_real() - b.as_real());
    const double size = std::max(std::abs(a.as_real()), std::abs(b.as_real()));
    const double allowed = leniency_.absolute + (leniency_.relative * size);
    // Large integers can differ although their doubles do not.
    if (allowed == 0 || gap > allowed) return false;
    result_.largest_gap = std::max(result_.largest_gap, gap);
    return true;
  }

  std::optional<Parting> part(std::array<const Column*, 2> columns) {
    std::array<std::size_t, 2> entries{};
    const auto next = [&](std::size_t i) {
      const bool is_last = entries[i] + 1 == columns[i]->size();
      return is_last ? never : columns[i]->time(entries[i] + 1) * sides_[i].scale;
    };
    for (Tick tick = common_.start; tick < common_.end; tick = std::min(next(0), next(1))) {
      for (const std::size_t i : {0, 1}) {
        while (next(i) <= tick) ++entries[i];
      }
      const std::array values{columns[0]->value(entries[0]), columns[1]->value(entries[1])};
      if (!agree(values[0], values[1])) return Parting{tick, columns[0]->atom(), values};
    }
    return std::nullopt;
  }

  // What a file that lists no column for an atom may still say of it.
  std::optional<Column> implied(const Side& side, const Column& other) const {
    if (side.file.format != TraceFormat::tr) return std::nullopt;
    const bool is_closed = side.file.histories[side.run].is_closed(other.atom()) &&
                           !has_value_place(other.atom(), terms_);
    bool is_truth = false;
    for (std::size_t entry = 0; entry < other.size(); ++entry) {
      is_truth |= plain(other.value(entry)) == Value::integer(0);
    }
    return Column(other.atom(), is_closed && is_truth ? Value::truth(false) : Value());
  }

  bool is_fact(const Side& side, const Column& column) const {
    return side.file.has_facts && column.size() == 2 && column.time(1) == side.clock().start &&
           !states_[&side == sides_.data() ? 1 : 0].contains(terms_.functor(column.atom()));
  }

  void compare_atoms() {
    absl::flat_hash_map<Value, std::array<const Column*, 2>, ValueHash> pairs;
    for (const std::size_t i : {0, 1}) {
      for (const auto& series : sides_[i].recording().series) {
        pairs[series.column.atom()][i] = &series.column;
        states_[i].insert(terms_.functor(series.column.atom()));
      }
    }
    std::vector<Parting> partings;
    std::array<std::vector<Value>, 2> missing;
    std::size_t atoms = 0;
    for (auto [atom, columns] : pairs) {
      const std::size_t lacking = columns[0] == nullptr ? 0 : 1;
      std::optional<Column> stand_in;
      if (columns[lacking] == nullptr) {
        if (leniency_.only_common) continue;
        stand_in = implied(sides_[lacking], *columns[1 - lacking]);
        if (!stand_in && is_fact(sides_[1 - lacking], *columns[1 - lacking])) {
          ++result_.facts;
        } else if (!stand_in) {
          missing[lacking].push_back(atom);
        }
        if (!stand_in) continue;
        columns[lacking] = &*stand_in;
      }
      ++atoms;
      if (const std::optional<Parting> parting = part(columns)) partings.push_back(*parting);
    }
    result_.atoms = std::max(result_.atoms, atoms);
    const auto is_before = [&](Value a, Value b) { return terms_.compare(a, b) < 0; };
    if (!partings.empty()) {
      const auto [tick, atom, values] =
          std::ranges::min(partings, [&](const Parting& a, const Parting& b) {
            return a.tick != b.tick ? a.tick < b.tick : is_before(a.atom, b.atom);
          });
      add({.kind = Way::value,
           .name = terms_.text(atom),
           .time = time(tick),
           .values = {like(values[0], values[1]), like(values[1], values[0])},
           .others = partings.size() - 1});
    }
    for (const std::size_t i : {0, 1}) {
      if (missing[i].empty()) continue;
      add({.kind = Way::missing_atom,
           .name = terms_.text(std::ranges::min(missing[i], is_before)),
           .lacking = i,
           .others = missing[i].size() - 1});
    }
  }

  std::array<Side, 2> sides_;
  Terms& terms_;
  const Leniency& leniency_;
  Comparison& result_;
  Clock common_;
  std::array<absl::flat_hash_set<Symbol>, 2> states_;
};

}  // namespace

Comparison compare_traces(Sources& sources, const std::array<std::string, 2>& paths,
                          const Leniency& leniency) {
  const Model blank;
  const std::array<Sheets, 2> files = read_sheets(sources, paths, blank);
  const auto name_of = [&](const Recording& run) {
    return run.name ? blank.terms.text(canonical_term(*run.name, blank.terms)) : "";
  };
  const bool are_single = files[0].runs.size() == 1 && files[1].runs.size() == 1;
  Comparison result;
  for (const std::size_t side : {0, 1}) {
    const std::vector<Recording>& others = files[1 - side].runs;
    for (std::size_t run = 0; run < files[side].runs.size(); ++run) {
      const std::string name = name_of(files[side].runs[run]);
      const std::size_t partner =
          are_single ? 0 : std::ranges::find(others, name, name_of) - others.begin();
      if (partner == others.size()) {
        result.differences.push_back({.kind = Way::missing_run, .run = name, .lacking = 1 - side});
      } else if (side == 0) {
        RunComparer({Side{files[0], run}, Side{files[1], partner}}, blank.terms, leniency, result)
            .compare();
      }
    }
  }
  if (result.atoms == 0 && leniency.only_common && result.differences.empty()) {
    throw Error({}, "the two traces have no atom in common");
  }
  return result;
}

}  // namespace ensue::explain
