#include "explain/diff/sheets.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <utility>

#include "base/output.hpp"
#include "legacy/tr/trace_file.hpp"
#include "trace/curves.hpp"

namespace ensue::explain {
namespace {

using legacy::History;
using AtomSet = absl::flat_hash_set<Value, ValueHash>;

class AllColumns : public ColumnChooser {
 public:
  AllColumns(Terms& terms, TraceFormat format) : terms_(terms), format_(format) {}

  std::vector<std::string> names() const override { return {}; }
  std::vector<std::optional<Reading>> choose(std::span<const ColumnHeading> headings,
                                             Span /*header*/) override {
    const bool is_table = format_ == TraceFormat::csv;
    std::vector<std::optional<Reading>> readings(
        headings.size(), Reading{is_table ? Reading::Cells::elements : Reading::Cells::alike});
    if (!is_table) return readings;
    // The reader has no name but this for the time.
    for (std::size_t i = 0; i < headings.size(); ++i) {
      if (headings[i].atom != terms_.name("column " + std::to_string(i + 1))) continue;
      readings[i].reset();
      break;
    }
    has_skipped_run = skips_run && headings.size() > 1 && headings[1].atom == terms_.name("run");
    if (has_skipped_run) readings[1].reset();
    return readings;
  }

  bool skips_run = true;
  bool has_skipped_run = false;

 private:
  Terms& terms_;
  TraceFormat format_;
};

Sheets read_file(Sources& sources, const std::string& path, const Model& model) {
  Sheets sheets{path, trace_format(path)};
  if (sheets.format == TraceFormat::tr) {
    legacy::TraceFile file = legacy::read_tr(sources, path, model.terms);
    sheets.histories = std::move(file.traces);
    sheets.has_facts = ending_of(file.source) == ".ens";
    return sheets;
  }
  AllColumns chooser(model.terms, sheets.format);
  const auto read = sheets.format == TraceFormat::csv ? read_csv : read_json;
  sheets.runs = read(sources, path, {}, model, chooser);
  // The column `run` has turned out to be an atom.
  if (chooser.has_skipped_run && !sheets.runs.front().name) {
    chooser.skips_run = false;
    sheets.runs = read(sources, path, {}, model, chooser);
  }
  return sheets;
}

struct Piece {
  Tick from;
  Tick to;
  Value value;
};

/// What is to become a column.
struct Pieces {
  Value gap = {};
  std::vector<Piece> pieces = {};

  /// Sorts them, and unites those that say the same, as `p(1)` and `p(1.0)` do.
  void tidy() {
    std::ranges::sort(pieces, {}, &Piece::from);
    std::vector<Piece> united;
    for (const Piece& piece : pieces) {
      if (united.empty() || united.back().value != piece.value || united.back().to < piece.from) {
        united.push_back(piece);
      }
      united.back().to = std::max(united.back().to, piece.to);
    }
    pieces = std::move(united);
  }
  bool overlap() const {
    const auto clash = [](const Piece& a, const Piece& b) { return a.to > b.from; };
    return std::ranges::adjacent_find(pieces, clash) != pieces.end();
  }
};

using PiecesByName = absl::flat_hash_map<Value, Pieces, ValueHash>;

/// The column that an atom goes into, and the value that it has there; unknown for a truth.
struct Cell {
  Value column;
  Value value = {};
};

// Tries each part of an atom as its value, the last first.
void for_each_cut(Terms& terms, Value term, absl::FunctionRef<void(Value, Value)> visit) {
  if (!term.is(Kind::term)) return;
  std::vector<Value> parts(terms.arguments(term).begin(), terms.arguments(term).end());
  for (std::size_t i = parts.size(); i-- > 0;) {
    const Value part = parts[i];
    const auto visit_with = [&](Value stem, Value value) {
      parts[i] = stem;
      visit(terms.make(terms.functor(term), parts), value);
    };
    visit_with({}, part);
    for_each_cut(terms, part, visit_with);
    parts[i] = part;
  }
}

Cell cell_like_table(Terms& terms, Value atom, const AtomSet& columns) {
  std::optional<Cell> cell;
  if (columns.contains(atom)) return {atom};
  for_each_cut(terms, atom, [&](Value stem, Value value) {
    if (cell) return;
    for (const Value name :
         {with_hole_filled(terms, stem, terms.name(value_place)), without_hole(terms, stem)}) {
      if (!cell && columns.contains(name)) cell = {name, value};
    }
  });
  return cell.value_or(Cell{atom});
}

Cell cell_of_curve(Terms& terms, Value atom) {
  const auto [stem, number] = cut_number(terms, terms.functor(atom), terms.arguments(atom), {});
  if (!number.is_definite()) return {atom};
  return {with_hole_filled(terms, stem, terms.name(value_place)), number};
}

PiecesByName pieces_of(const History& history, absl::FunctionRef<Cell(Value)> cell_of) {
  PiecesByName columns;
  for (const History::Atom& atom : history.atoms()) {
    const Cell cell = cell_of(canonical_term(atom.term, history.terms()));
    const bool is_truth = !cell.value.is_definite();
    Pieces& column = columns[cell.column];
    if (is_truth && history.is_closed(atom.term)) column.gap = Value::truth(false);
    history.for_each_range(atom, [&](const History::Range& range) {
      if (is_truth ? range.truth.is_definite() : range.truth.is_true()) {
        column.pieces.push_back({range.from, range.to, is_truth ? range.truth : cell.value});
      }
    });
  }
  for (auto& [name, column] : columns) column.tidy();
  return columns;
}

// A column of numbers cannot say that two hold at once, or that one is explicitly false.
void add_unfit_curves(const History& history, AtomSet& unfit) {
  Terms& terms = history.terms();
  const auto cell_of = [&](Value atom) { return cell_of_curve(terms, atom); };
  for (const auto& [name, column] : pieces_of(history, cell_of)) {
    if (column.overlap()) unfit.insert(name);
  }
  for (const History::Atom& atom : history.atoms()) {
    history.for_each_range(atom, [&](const History::Range& range) {
      if (range.truth.is_false() && !history.is_closed(atom.term)) {
        unfit.insert(cell_of(canonical_term(atom.term, terms)).column);
      }
    });
  }
}

Recording recording_of(const History& history, absl::FunctionRef<Cell(Value)> cell_of) {
  Recording recording{.clock = history.clock};
  if (history.name) recording.name = legacy::value_of(*history.name, history.terms());
  const Value several = history.terms().name("several values");
  for (const auto& [name, source] : pieces_of(history, cell_of)) {
    Column& column =
        recording.series.emplace_back(Recording::Series{{}, {name, source.gap}}).column;
    Tick covered = INT64_MIN;
    for (const auto& [from, to, value] : source.pieces) {
      if (covered != INT64_MIN && covered < from) column.set(covered, source.gap);
      column.set(from, from < covered ? several : value);
      covered = std::max(covered, to);
    }
    if (covered != INT64_MIN && covered < history.clock.end) column.set(covered, source.gap);
  }
  return recording;
}

}  // namespace

std::array<Sheets, 2> read_sheets(Sources& sources, const std::array<std::string, 2>& paths,
                                  const Model& model) {
  std::array<Sheets, 2> both;
  for (const std::size_t side : {0, 1}) both[side] = read_file(sources, paths[side], model);
  Terms& terms = model.terms;
  const auto table =
      std::ranges::find_if(both, [](const Sheets& one) { return one.format != TraceFormat::tr; });
  AtomSet columns;
  AtomSet unfit;
  if (table != both.end()) {
    for (const auto& series : table->runs.front().series) columns.insert(series.column.atom());
  }
  for (const Sheets& sheets : both) {
    for (const History& history : sheets.histories) {
      if (table == both.end()) add_unfit_curves(history, unfit);
    }
  }
  const auto cell_of = [&](Value atom) {
    if (table != both.end()) return cell_like_table(terms, atom, columns);
    const Cell cell = cell_of_curve(terms, atom);
    return unfit.contains(cell.column) ? Cell{atom} : cell;
  };
  for (Sheets& sheets : both) {
    for (const History& history : sheets.histories) {
      sheets.runs.push_back(recording_of(history, cell_of));
    }
  }
  return both;
}

}  // namespace ensue::explain
