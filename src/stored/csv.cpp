// Reads a table with a `time` column as a trace: Ensue's own, or measurements from anywhere.
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "stored/recording.hpp"
#include "stored/row_times.hpp"
#include "table/table.hpp"
#include "table/term_text.hpp"

namespace ensue {
namespace {

// `Time (s)`, `time_ms` and `timestamp` do too, and so does `t`.
std::size_t time_column(const Table& table) {
  if (const auto column = table.find("time")) return *column;
  const std::vector<std::string>& names = table.names();
  const auto is_time = [](const std::string& name) {
    const std::string text = lower_case(name);
    return text == "t" || text == "timestamp" || text.starts_with("time ") ||
           text.starts_with("time[") || text.starts_with("time(") ||
           (text.starts_with("time_") && text.size() <= std::string_view("time_sec").size());
  };
  if (std::ranges::count_if(names, is_time) == 1) {
    return static_cast<std::size_t>(std::ranges::find_if(names, is_time) - names.begin());
  }
  const std::string near = suggest("time", names);
  throw Error(table.header_span(), "this trace has no column `time`",
              near.empty() ? "give that name to the column with the time of each row" : near);
}

// Gives names the letter case in which a chooser knows them.
class Respeller {
 public:
  Respeller(const std::vector<std::string>& names, Terms& terms) : terms_(terms) {
    for (const std::string& name : names) {
      known_.insert(terms.symbol(name));
      by_letters_.try_emplace(lower_case(name), terms.symbol(name));
    }
  }

  Value respelt(Value term) {
    if (!term.is(Kind::term)) return term;
    std::vector<Value> parts(terms_.arguments(term).begin(), terms_.arguments(term).end());
    for (Value& part : parts) part = respelt(part);
    const Symbol name = terms_.functor(term);
    const auto alike = by_letters_.find(lower_case(terms_.spelling(name)));
    return terms_.make(known_.contains(name) || alike == by_letters_.end() ? name : alike->second,
                       parts);
  }

 private:
  Terms& terms_;
  absl::flat_hash_set<Symbol> known_;
  absl::flat_hash_map<std::string, Symbol> by_letters_;
};

// The value may belong after the last argument of the name, or of any term within it.
std::vector<Value> with_value_places(Value term, Terms& terms) {
  if (!term.is(Kind::term)) return {};
  std::vector<Value> parts(terms.arguments(term).begin(), terms.arguments(term).end());
  const Symbol functor = terms.functor(term);
  parts.push_back(terms.name(value_place));
  std::vector<Value> forms{terms.make(functor, parts)};
  parts.pop_back();
  for (Value& part : parts) {
    const Value whole = part;
    for (const Value form : with_value_places(whole, terms)) {
      part = form;
      forms.push_back(terms.make(functor, parts));
    }
    part = whole;
  }
  return forms;
}

// A name in another encoding names no state, so its column is passed over like any other.
Value term_if_readable(std::string_view name, Terms& terms, Numbers numbers = Numbers::canonical) {
  try {
    return term_from_text(name, terms, numbers);
  } catch (const Error&) {
    return {};
  }
}

class CsvReader {
 public:
  CsvReader(Sources& sources, const std::string& path, Span named_at, const Model& model)
      : table_(sources, path, named_at, {.least_columns = 2, .names = {"time"}}),
        model_(model),
        time_(time_column(table_)) {}

  std::vector<Recording> read(ColumnChooser& chooser) {
    choose_columns(chooser);
    std::size_t rows = table_.next_batch();
    if (rows == 0) throw Error(table_.header_span(), "this trace has a header, but no rows");
    // The traces of an .lt file follow one another, each under its name.
    const bool has_runs = table_.names().size() > 1 && table_.names()[1] == "run" && time_ == 0 &&
                          std::ranges::count(columns_, 1) == 0 && !table_.cell(1).empty() &&
                          !looks_numeric(table_.cell(1));
    std::vector<Recording> recordings;
    std::optional<RowTimes> times;
    std::string run;
    for (; rows > 0; rows = table_.next_batch()) {
      const Table::Cells runs = table_.cells_of(has_runs ? 1 : time_);
      for (std::size_t first = 0, last = 0; first < rows; first = last) {
        if (!times || (has_runs && runs[first] != run)) {
          if (times) times->finish(model_);
          table_.select(first);
          run = runs[first];
          recordings.push_back(
              {.name = has_runs ? new_run(recordings) : std::nullopt, .series = blank_});
          times.emplace(table_, time_, recordings.back());
        }
        while (last < rows && (!has_runs || runs[last] == run)) last = has_runs ? last + 1 : rows;
        read_rows(first, last, *times, recordings.back());
        if (!has_runs) reserve(times->rows(), recordings.back());
      }
    }
    times->finish(model_);
    for (Recording& recording : recordings)
      unite_twins(recording, model_.terms, table_.header_span());
    return recordings;
  }

 private:
  std::optional<Value> new_run(const std::vector<Recording>& earlier) {
    const Value name = term_from_text(table_.cell(1), model_.terms);
    if (std::ranges::count(earlier, name, &Recording::name) > 0) {
      throw table_.error(1, "this run has rows further up", "keep the rows of a run together");
    }
    return name;
  }

  std::vector<ColumnHeading> headings(const ColumnChooser& chooser) {
    Terms& terms = model_.terms;
    std::vector<ColumnHeading> all;
    absl::flat_hash_set<Value, ValueHash> written;
    for (std::size_t i = 0; i < table_.names().size(); ++i) {
      Value atom = term_if_readable(table_.names()[i], terms);
      if (i == time_ || !atom.is(Kind::term)) atom = terms.name(fmt::format("column {}", i + 1));
      all.push_back({atom, {}, table_.header_span(i)});
      written.insert(atom);
    }
    Respeller respeller(chooser.names(), terms);
    for (ColumnHeading& heading : all) {
      const Value respelt = respeller.respelt(heading.atom);
      if (!written.contains(respelt)) heading.atom = respelt;
      if (!has_value_place(heading.atom, terms)) {
        heading.forms = with_value_places(heading.atom, terms);
      }
      heading.forms.push_back(heading.atom);
    }
    return all;
  }

  void choose_columns(ColumnChooser& chooser) {
    const std::vector<ColumnHeading> all = headings(chooser);
    const auto readings = chooser.choose(all, table_.header_span());
    absl::flat_hash_set<Value, ValueHash> chosen;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!readings[i]) continue;
      const Value written = term_if_readable(table_.names()[i], model_.terms, Numbers::as_written);
      if (!chosen.insert(written == canonical_term(written, model_.terms) ? all[i].atom : written)
               .second) {
        throw Error(all[i].span, fmt::format("two columns are named `{}`", table_.names()[i]));
      }
      columns_.push_back(i);
      blank_.push_back({*readings[i], Column(all[i].atom, readings[i]->gap)});
    }
    firsts_.resize(columns_.size());
  }

  void read_rows(std::size_t first, std::size_t last, RowTimes& times, Recording& recording) {
    const Tick* const ticks = times.next(first, last);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      auto& [reading, column] = recording.series[i];
      const Table::Cells cells = table_.cells_of(columns_[i]);
      if (reading.cells == Reading::Cells::truths && read_bits(cells, first, last, ticks, column)) {
        continue;
      }
      for (std::size_t row = first; row < last; ++row) {
        if (reading.sort == Sorts::numbers) {
          reals_.resize(std::max(reals_.size(), last));
          const std::size_t count = cells.reals(row, std::span(reals_).first(last - row));
          column.set(std::span(ticks + row, count), reals_.data());
          row += count;
          if (row == last) break;
        }
        table_.select(row);
        const Value value = cell(i, reading);
        if (value.is_definite() || !reading.persists) {
          column.set(ticks[row], value.is_definite() ? value : reading.gap);
        }
      }
    }
  }

  // Once, when there are enough rows to judge by.
  void reserve(std::size_t rows, Recording& recording) {
    if (rows < 5'000 || std::exchange(has_reserved_, true)) return;
    const std::size_t generous = table_.estimated_rows() / 4 * 5;
    for (auto& series : recording.series) {
      series.column.reserve(series.column.size() * generous / rows);
    }
  }

  // Does nothing unless all cells are 1 or 0. No branch depends on which, since that is noise.
  bool read_bits(Table::Cells cells, std::size_t first, std::size_t last, const Tick* ticks,
                 Column& column) {
    flips_.resize(last + 1);
    Tick* end = flips_.data();
    const std::string_view opening = cells[first];
    char before = opening == "1" ? '1' : '0';
    unsigned strays = 0;
    const auto take = [&](std::size_t row, char letter) {
      strays |= static_cast<unsigned char>(letter) ^ '0';
      *end = ticks[row];
      end += (std::exchange(before, letter) ^ letter) & 1;
    };
    if (opening.size() != 1) return false;
    if (cells.row_length != 0) {
#pragma GCC unroll 4
      for (std::size_t row = first; row < last; ++row) {
        take(row, *(opening.data() + ((row - first) * cells.row_length)));
      }
    } else {
#pragma GCC unroll 4
      for (std::size_t row = first; row < last; ++row) {
        const std::string_view cell = cells[row];
        strays |= static_cast<unsigned>(cell.size() ^ 1) << 1;
        take(row, *cell.data());
      }
    }
    if (strays > 1) return false;
    column.set(ticks[first], Value::truth(opening == "1"));
    column.flip({flips_.data(), end});
    return true;
  }

  Value cell(std::size_t i, const Reading& reading) {
    if (reading.cells == Reading::Cells::truths) return table_.truth(columns_[i]);
    if (reading.cells == Reading::Cells::alike) return cell_like_others(i);
    return table_.value(columns_[i], reading.sort, model_.sorts, model_.terms);
  }

  // Without a sort to go by, a word among numbers would pass for a name and match nothing.
  Value cell_like_others(std::size_t i) {
    const std::size_t column = columns_[i];
    const std::string_view text = table_.cell(column);
    const std::optional<Decimal> number = table_.decimal(column);
    if (number && firsts_[i].is_number()) return number->value();
    if (text.empty() || text == "NA") return {};
    const bool is_truth = same_letters(text, "true") || same_letters(text, "false");
    const Value value = is_truth
                            ? table_.truth(column)
                            : table_.value(column, Sorts::anything, model_.sorts, model_.terms);
    Value& first = firsts_[i];
    if (!first.is_definite()) first = value;
    if (value.is_definite() && value.is(Kind::term) != first.is(Kind::term)) {
      throw table_.error(column,
                         fmt::format("`{}` is {}a number, unlike the cells above it", text,
                                     value.is(Kind::term) ? "not " : ""),
                         "leave a cell empty where there is no value");
    }
    return value;
  }

  Table table_;
  const Model& model_;
  std::size_t time_;
  // For each column that is read:
  std::vector<std::size_t> columns_;
  std::vector<Recording::Series> blank_;
  std::vector<Value> firsts_;

  std::vector<Tick> flips_;
  std::vector<double> reals_;
  bool has_reserved_ = false;
};

}  // namespace

std::vector<Recording> read_csv(Sources& sources, const std::string& path, Span named_at,
                                const Model& model, ColumnChooser& chooser) {
  return CsvReader(sources, path, named_at, model).read(chooser);
}

}  // namespace ensue
