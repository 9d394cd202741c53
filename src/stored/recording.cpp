#include "stored/recording.hpp"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/output.hpp"
#include "table/row.hpp"
#include "trace/rewriting.hpp"

namespace ensue {
namespace {

void open_places(legacy::Term& form) {
  if (form.is(value_place, 0)) form.shape = legacy::Term::Shape::wildcard;
  for (legacy::Term& part : form.arguments) open_places(part);
}

// A table writes truth as 1 and 0.
std::optional<Value> as_truth(Value cell) {
  if (cell.is(Kind::truth) || !cell.is_definite()) return cell;
  if (cell != Value::integer(0) && cell != Value::integer(1)) return std::nullopt;
  return Value::truth(cell == Value::integer(1));
}

// Visits the longest stretches in which `meaning` gives one definite value.
template <class Meaning, class Visit>
void for_each_stretch(const Column& column, const Clock& clock, const Meaning& meaning,
                      const Visit& visit) {
  Tick since = clock.start;
  Value held = meaning(column.value(0));
  for (std::size_t entry = 1; entry < column.size(); ++entry) {
    const Value next = meaning(column.value(entry));
    if (next == held) continue;
    const Tick now = std::clamp(column.time(entry), clock.start, clock.end);
    if (held.is_definite() && since < now) visit(since, now, held);
    since = now;
    held = next;
  }
  if (held.is_definite() && since < clock.end) visit(since, clock.end, held);
}

void add_truths(const Column& column, Value atom, legacy::History& history) {
  for (std::size_t entry = 0; entry < column.size(); ++entry) {
    if (!as_truth(column.value(entry))) return;
  }
  for_each_stretch(
      column, history.clock, [](Value cell) { return *as_truth(cell); },
      [&](Tick from, Tick to, Value truth) { history.add(atom, from, to, truth); });
}

void add_values(const Column& column, Value form, Value place, legacy::History& history) {
  history.close(open_form(form, history.terms()));
  for_each_stretch(
      column, history.clock, [](Value cell) { return cell.is(Kind::truth) ? Value() : cell; },
      [&](Tick from, Tick to, Value value) {
        const auto fill = [&](Value part) { return part == place ? value : part; };
        history.add(rewritten(form, history.terms(), history.terms(), fill), from, to,
                    Value::truth(true));
      });
}

// Unknown says least, then false.
int weight(Value cell) {
  if (!cell.is_definite()) return 0;
  return as_truth(canonical(cell)) == Value::truth(false) ? 1 : 2;
}

Column united(const Column& a, const Column& b, const Terms& terms, Span place) {
  const auto either = [&](Value x, Value y) {
    if (weight(x) + weight(y) == 4 && canonical(x) != canonical(y)) {
      throw Error(place, fmt::format("`{}` is in this trace twice, with the values {} and {}",
                                     terms.text(a.atom()), terms.text(x), terms.text(y)));
    }
    return weight(x) < weight(y) ? y : x;
  };
  const auto end_of = [](const Column& column, std::size_t entry) {
    return entry + 1 < column.size() ? column.time(entry + 1) : never;
  };
  Column both(a.atom(), either(a.value(0), b.value(0)));
  std::size_t i = 0;
  std::size_t j = 0;
  for (Tick now = 0; (now = std::min(end_of(a, i), end_of(b, j))) != never;) {
    i = a.find(now, i);
    j = b.find(now, j);
    both.set(now, either(a.value(i), b.value(j)));
  }
  return both;
}

}  // namespace

void unite_twins(Recording& recording, const Terms& terms, Span place) {
  absl::flat_hash_map<Value, std::size_t, ValueHash> positions;
  std::vector<Recording::Series> distinct;
  distinct.reserve(recording.series.size());
  for (Recording::Series& series : recording.series) {
    const auto [known, is_new] = positions.try_emplace(series.column.atom(), distinct.size());
    if (is_new) {
      distinct.push_back(std::move(series));
    } else {
      Column& twin = distinct[known->second].column;
      twin = united(twin, series.column, terms, place);
    }
  }
  recording.series = std::move(distinct);
}

std::optional<TraceFormat> find_trace_format(const std::string& path) {
  const std::string ending = ending_of(path);
  if (is_one_of(ending, {".csv", ".tsv", ".txt", ".dat"})) return TraceFormat::csv;
  if (ending == ".json") return TraceFormat::json;
  if (ending == ".tr") return TraceFormat::tr;
  return std::nullopt;
}

TraceFormat trace_format(const std::string& path, Span named_at) {
  if (const std::optional<TraceFormat> format = find_trace_format(path)) return *format;
  throw Error(named_at, fmt::format("cannot tell the format of the trace {} by its name", path),
              "a stored trace ends in .csv, .json or .tr");
}

Value canonical_term(Value term, Terms& terms) { return rewritten(term, terms, terms, canonical); }

bool has_value_place(Value form, const Terms& terms) {
  if (!form.is(Kind::term)) return false;
  const Values parts = terms.arguments(form);
  if (parts.empty()) return terms.spelling(terms.functor(form)) == value_place;
  return std::ranges::any_of(parts, [&](Value part) { return has_value_place(part, terms); });
}

legacy::Term open_form(Value form, const Terms& terms) {
  legacy::Term pattern = legacy::term_of(form, terms);
  open_places(pattern);
  return pattern;
}

legacy::History history_of(const Recording& recording, Terms& terms) {
  legacy::History history(terms);
  history.clock = recording.clock;
  if (recording.name) history.name = legacy::term_of(*recording.name, terms);
  const Value place = terms.name(value_place);
  for (const auto& [reading, column] : recording.series) {
    for (const Value form : reading.forms) {
      if (!has_value_place(form, terms)) {
        add_truths(column, form, history);
      } else {
        add_values(column, form, place, history);
      }
    }
  }
  return history;
}

}  // namespace ensue
