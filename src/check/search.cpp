// The part of a Judge that looks for the witnesses of quantifiers.
#include <cmath>

#include "check/judge.hpp"
#include "trace/gallop.hpp"

namespace ensue::checking {

Judge::Borrower::Borrower(Judge& judge, const Level& level) : judge_(judge), level_(level) {
  for (const VariableId variable : level.variables) values_.push_back(judge[variable]);
  if (!values_.empty()) mark_ = judge.marks[level.variables[0]];
}

Judge::Borrower::~Borrower() {
  for (std::size_t i = 0; i < values_.size(); ++i) judge_[level_.variables[i]] = values_[i];
  if (!values_.empty()) judge_.marks[level_.variables[0]] = mark_;
}

Grid Judge::grid_of(const Level& level) {
  const VariableId axis = level.variables[0];
  switch (model().variables[axis].over) {
    case Variable::Over::steps: return extent(level.scope).steps();
    case Variable::Over::intervals: return timeline.intervals();
    case Variable::Over::whole_times: {
      const Period span = timeline.span_of_intervals();
      const std::int64_t first = (span.from / timeline.unit()) - 1;
      const std::int64_t size = (span.to / timeline.unit()) + 2 - first;
      return Grid{first * timeline.unit(), timeline.unit(), size}.within(span);
    }
    default: {
      const Sort& sort = model().sort_of(axis);
      const auto size = static_cast<std::int64_t>(sort.size);
      timeline.position(sort.first + size);  // It must not be too large.
      return {timeline.position(sort.first), timeline.unit(), size};
    }
  }
}

void Judge::move_to(VariableId axis, const Grid& grid, std::int64_t index) {
  const Position time = grid[index];
  marks[axis] = {time, time + 1};
  const bool is_numbered = model().variables[axis].over == Variable::Over::intervals;
  (*this)[axis] = is_numbered ? Value::integer(index) : timeline.number(time);
}

// The comparisons themselves are searched, so a bound is exact whatever arithmetic is in it.
Judge::Places Judge::bounded(const Level& level, const Grid& grid,
                             std::array<std::int64_t, 2>& hints) {
  Places places{0, grid.size};
  const auto passes = [&](const Formulas& bounds, std::int64_t index) {
    move_to(level.variables[0], grid, index);
    const Grade result = grade_all(bounds);
    if (result != Grade::no) places.ceiling = std::min(places.ceiling, result);
    return result != Grade::no;
  };
  if (!level.lower_bounds.empty()) {
    hints[0] = places.from = gallop<std::int64_t>(
        0, grid.size, hints[0], [&](auto index) { return passes(level.lower_bounds, index); });
  }
  if (!level.upper_bounds.empty()) {
    hints[1] = places.to = gallop<std::int64_t>(places.from, grid.size, hints[1], [&](auto index) {
      return !passes(level.upper_bounds, index);
    });
  }
  return places;
}

// Returns the source that gave the candidates, or a sort to go through. If there is none, it sets
// the grade of that failure.
const Source* Judge::propose_or_spare(const Source& source, Purpose purpose, Candidates& candidates,
                                      Grade& failure) {
  if (source.kind == Source::Kind::sort) return &source;
  const Value status = propose(source, candidates);
  if (status.is_true()) return &source;
  // An equation can fail at every gap, which is too often to go through all values.
  const bool is_rare = is_pending(status) || source.kind == Source::Kind::atom;
  if (purpose == Purpose::scan && is_rare && !timeline.has_intervals()) {
    for (const Source& spare : source.spares) {
      if (spare.kind == Source::Kind::anywhere && spare.parts.empty() && !is_pending(status)) break;
      candidates.clear();
      if (spare.kind == Source::Kind::sort || propose(spare, candidates).is_true()) return &spare;
    }
  }
  failure = grade_of(status, source.leaf->sense);
  return nullptr;
}

// Binds the variables of the level's sources from this one on. Returns the grade of a source that
// fails, or `no`.
Grade Judge::bind(const Level& level, std::size_t first, Purpose purpose,
                  absl::FunctionRef<bool()> visit, bool& goes_on) {
  if (first == level.sources.size()) {
    goes_on = visit();
    return Grade::no;
  }
  Grade floor = Grade::no;
  Candidates candidates;
  const Source* const source = propose_or_spare(level.sources[first], purpose, candidates, floor);
  if (source == nullptr) return floor;
  if (source->kind == Source::Kind::sort) {
    const Sort& sort = model().sort_of(source->variables[0]);
    for (std::size_t i = 0; i < sort.size && goes_on; ++i) {
      (*this)[source->variables[0]] = sort[i];
      report_progress(share_);
      floor = std::max(floor, bind(level, first + 1, purpose, visit, goes_on));
    }
    return floor;
  }
  for (const Value* next = candidates.begin(); next != candidates.end() && goes_on;) {
    for (const VariableId variable : source->variables) (*this)[variable] = *next++;
    floor = std::max(floor, bind(level, first + 1, purpose, visit, goes_on));
  }
  return floor;
}

// A conjunct that is `no` settles the matter for as long as it alone stays so.
Grade Judge::grade_along(VariableId axis, const Formulas& conjuncts, Grade ceiling) {
  Position& horizon = marks[axis].horizon;
  const Position farthest = horizon;
  Position nearest = horizon;
  for (const Formula* conjunct : conjuncts) {
    horizon = farthest;
    ceiling = std::min(ceiling, grade(*conjunct));
    if (ceiling == Grade::no) break;
    nearest = std::min(nearest, horizon);
  }
  if (ceiling != Grade::no) horizon = nearest;
  return ceiling;
}

// Visits the places where the local conjuncts are not `no`, skipping as the horizon allows. Where a
// source fails, `temper` may lower the grade of that.
Grade Judge::walk(const Level& level, const Grid& grid, Places places, Purpose purpose,
                  absl::FunctionRef<bool(std::int64_t, Grade)> visit,
                  absl::FunctionRef<void(std::int64_t)> move_on,
                  absl::FunctionRef<Grade(Grade)> temper) {
  if (places.from >= places.to) return Grade::no;
  const Restorer depth(depth_);
  ++depth_;
  const VariableId axis = level.variables[0];
  const Position end = grid[places.to - 1] + 1;
  const double per_place = 1 / static_cast<double>(grid.size);
  Grade floor = Grade::no;
  bool goes_on = true;
  for (std::int64_t index = places.from; index < places.to && goes_on;) {
    move_to(axis, grid, index);
    Position& horizon = marks[axis].horizon;
    horizon = end;
    report_progress(static_cast<double>(index) * per_place);
    const Grade gate = grade_along(axis, level.gates, places.ceiling);
    const auto test = [&] {
      const Grade result = grade_along(axis, level.local, gate);
      return result == Grade::no || visit(index, result);
    };
    if (gate != Grade::no) {
      const Grade failure = std::min(gate, bind(level, 1, purpose, test, goes_on));
      if (failure != Grade::no) floor = std::max(floor, temper(failure));
    }
    ++index;
    if (index < places.to && grid[index] < horizon) index = grid.index_from(horizon, index);
    move_on(index);
  }
  return floor;
}

Grade Judge::scan(const Level& level, absl::FunctionRef<bool(Grade)> visit) {
  const Borrower borrower(*this, level);
  const auto offer = [&](Grade result) { return result == Grade::no || visit(result); };
  if (level.sources.empty() || level.sources[0].kind != Source::Kind::axis) {
    bool goes_on = true;
    const Grade floor =
        bind(level, 0, Purpose::scan, [&] { return offer(grade_all(level.local)); }, goes_on);
    if (floor == Grade::no || level.without_values == nullptr) return floor;
    return std::min(floor, grade(*level.without_values));
  }
  const Grid grid = grid_of(level);
  std::array<std::int64_t, 2> hints{};
  const std::array groups{&level.falling, &level.rising, &level.others};
  const auto test = [&](std::int64_t /*index*/, Grade result) {
    for (const Formulas* group : groups) result = grade_all(*group, result);
    return offer(result);
  };
  // Values that cannot be read do not matter where a conjunct without them is false.
  const auto temper = [&](Grade failure) {
    const VariableSet values(std::span(level.variables).subspan(1));
    for (const Formulas* group : groups) {
      for (const Formula* conjunct : *group) {
        if (!meet(conjunct->free, values)) failure = std::min(failure, grade(*conjunct));
      }
    }
    return failure;
  };
  return walk(
      level, grid, bounded(level, grid, hints), Purpose::scan, test, [](std::int64_t) {}, temper);
}

Grade Judge::search_by_scan(const Level& level, Grade ceiling) {
  Grade best = Grade::no;
  const Grade floor = scan(level, [&](Grade result) {
    best = std::max(best, result);
    return best < ceiling;
  });
  return std::max(best, floor);
}

// Nothing, unless the delays lead to evenly spaced ticks.
std::optional<Grade> Judge::search_delays(const Level& level) {
  const Borrower borrower(*this, level);
  const VariableId variable = level.variables[0];
  const Sort& sort = model().sort_of(variable);
  const auto last = static_cast<std::int64_t>(sort.size) - 1;
  std::array<Position, 2> ends{};
  for (const std::int64_t end : {0, 1}) {
    (*this)[variable] = sort[end * last];
    const Value time = canonical(value(level.delay->time));
    const bool is_exact = time.is(Kind::integer) || model()[level.delay->time].op == Op::exact_time;
    if (!time.is_number() || !is_exact) return std::nullopt;
    ends[end] = timeline.position_near(time);
  }
  const auto [from, to] = std::ranges::minmax(ends);
  if (from == to || from % 2 != 0 || (to - from) % (2 * last) != 0 ||
      std::max(-from, to) > largest_tick) {
    return std::nullopt;
  }
  const Position stride = (to - from) / last;
  Key key = key_of(&level, level.delay->keys);
  key.parts.insert(key.parts.end(), {Value::integer(stride), Value::integer(from % stride)});
  if (!trails_.contains(key)) make_room(0);
  Trail trail = trails_[key];
  if (!trail.tried.contains(from) || trail.tried.to > to + stride) {
    trail.tried = {from, from};
    trail.latest.fill(-forever);
  }
  for (Position& next = trail.tried.to; next <= to && trail.latest.back() < from; next += stride) {
    report_progress(share_);
    (*this)[variable] = sort[std::abs(next - ends[0]) / stride];
    trail.latest[static_cast<std::size_t>(grade_all(level.local))] = next;
  }
  trails_[key] = trail;
  std::size_t best = grades - 1;
  while (trail.latest[best] < from) --best;
  return static_cast<Grade>(best);
}

Grade Judge::search(const Formula& exists) {
  const Level& level = *exists.level;
  if (level.is_tabled) return search_table(level);
  if (const auto result = level.delay ? search_delays(level) : std::nullopt) return *result;
  if (compiler.has_loose(exists.free)) return search_by_scan(level, Grade::yes);
  const Key key = key_of(&exists, exists.free);
  if (const auto known = graded_.find(key); known != graded_.end()) return known->second;
  const Grade result = search_by_scan(level, Grade::yes);
  make_room(0);
  return graded_[key] = result;
}

Judge::Sum Judge::add_up(const Margin::Terms& terms) {
  Sum sum;
  for (const auto& [id, factor] : terms) {
    const Value term = value(id);
    if (const Table::Sort sort = Table::sort_of(term, true); sort != Table::Sort::ordinary) {
      const bool is_gap = sort == Table::Sort::absent && sum.sort != Table::Sort::irregular;
      sum.sort = is_gap ? sort : Table::Sort::irregular;
      continue;
    }
    sum.total += factor * term.as_real();
    sum.magnitude += std::abs(factor * term.as_real());
  }
  // Integers that large may overflow.
  return sum.magnitude < 0x1p62 ? sum : Sum{Table::Sort::irregular};
}

void Judge::add_row(const Level& level, Table& table, std::int64_t from, Grade grade) {
  Table::Row row{grade, {}, {}, static_cast<std::uint32_t>(table.values.size()), 0, from, 0};
  for (const VariableId variable : std::span(level.variables).subspan(1)) {
    table.values.push_back((*this)[variable]);
  }
  if (level.joined != none) {
    const Value joined = value(level.joined);
    row.joined = Table::sort_of(joined, false);
    if (row.joined == Table::Sort::ordinary) row.group = canonical(joined).hash();
  }
  if (level.extreme != none) {
    const Value extreme = value(level.extreme);
    row.extreme = Table::sort_of(extreme, true);
    table.extremes.push_back(row.extreme == Table::Sort::ordinary ? extreme.as_real() : 0);
  }
  for (const Margin& margin : level.margins) {
    const Sum own = add_up(margin.own);
    row.extreme = own.sort;
    table.values.push_back(Value::real(own.total));
    table.magnitude = std::max(table.magnitude, own.magnitude);
  }
  table.rows.push_back(row);
}

std::shared_ptr<Table> Judge::table_of(const Level& level) {
  const Key key = key_of(&level, level.keys);
  if (const auto known = tables_.find(key); known != tables_.end()) return known->second;
  auto table = std::make_shared<Table>();
  const Grid grid = table->grid = grid_of(level);
  const auto add = [&](std::int64_t index, Grade result) {
    add_row(level, *table, index, result);
    return true;
  };
  // All the rows of a place last until the nearest horizon of any binding there.
  table->floor = walk(level, grid, {0, grid.size}, Purpose::table, add,
                      [&](std::int64_t next) { table->close_rows(next); });
  table->arrange(level);
  make_room(2 * table->rows.size());
  return tables_[key] = table;
}

void Judge::go_to_row(const Level& level, const Table& table, std::size_t row, std::int64_t index) {
  move_to(level.variables[0], table.grid, index);
  for (std::size_t i = 1; i < level.variables.size(); ++i) {
    (*this)[level.variables[i]] = table.values[table.rows[row].values + i - 1];
  }
}

// Raises `best`, and returns whether a later row may still do better.
bool Judge::search_row(const Level& level, const Table& table, std::size_t row, Places places,
                       Grade& best) {
  Position& horizon = marks[level.variables[0]].horizon;
  const std::int64_t end = std::min(table.rows[row].to, places.to);
  for (std::int64_t index = std::max(table.rows[row].from, places.from); index < end;) {
    report_progress(share_);
    go_to_row(level, table, row, index);
    horizon = table.grid[end - 1] + 1;
    // No later place can do better at these.
    const Grade most = grade_all(level.falling, places.ceiling);
    best = std::max(best, grade_all(level.others, grade_all(level.rising, most)));
    if (best >= most) return false;
    index = table.grid.index_from(horizon, index + 1);
  }
  return true;
}

// Tries only the rows at which a margin is not negative by more than rounding can explain.
std::optional<Grade> Judge::search_by_margins(const Level& level, const Table& table,
                                              Table::Shelf part, Places places) {
  constexpr double rounding = 1e-12;
  Grade best = Grade::no;
  const auto try_row = [&](std::size_t row) { return search_row(level, table, row, places, best); };
  for (std::size_t i = 0; i < level.margins.size(); ++i) {
    const Sum outside = add_up(level.margins[i].outside);
    if (outside.sort == Table::Sort::irregular) return std::nullopt;
    if (std::max(outside.sort, table.rows[part.from].extreme) == Table::Sort::absent) {
      // With a gap in it, the comparison is the same at all rows.
      if (level.others.size() > 1 || !level.rising.empty()) return std::nullopt;
      try_row(part.from);
      break;
    }
    const double least = -outside.total - (rounding * (outside.magnitude + table.magnitude));
    if (!table.margins[i].widest.each_reaching(least, part.from, part.to, try_row)) break;
  }
  return best;
}

Grade Judge::search_shelf(const Level& level, const Table& table, Table::Shelf shelf,
                          Places places) {
  const Table::Shelf part = table.overlap(shelf, places.from, places.to);
  if (part.from == part.to) return Grade::no;
  const Table::Row& sample = table.rows[part.from];
  Grade& ceiling = places.ceiling;
  ceiling = std::min(ceiling, sample.grade);
  if (level.has_only_local()) return ceiling;
  const auto earliest = [&](std::size_t row) {
    return std::max(table.rows[row].from, places.from);
  };
  const auto others_at = [&](std::size_t row) {
    go_to_row(level, table, row, earliest(row));
    return grade_all(level.others, ceiling);
  };
  if (!level.margins.empty() && sample.extreme != Table::Sort::irregular) {
    if (const auto best = search_by_margins(level, table, part, places)) return *best;
  }
  if (level.extreme != none && sample.extreme != Table::Sort::irregular &&
      sample.joined != Table::Sort::irregular) {
    const Grade best = others_at(table.highest(part));
    return best == ceiling ? best : std::max(best, others_at(table.lowest(part)));
  }
  if (level.falling.empty() && level.others.empty()) {
    go_to_row(level, table, part.to - 1, std::min(table.rows[part.to - 1].to, places.to) - 1);
    return grade_all(level.rising, ceiling);
  }
  if (sample.joined > Table::Sort::irregular) {
    go_to_row(level, table, part.from, earliest(part.from));
    ceiling = std::min(ceiling, grade(*level.join));
  }
  Grade best = Grade::no;
  for (std::size_t row = part.from; row < part.to && search_row(level, table, row, places, best);)
    ++row;
  return best;
}

Grade Judge::search_table(const Level& level) {
  const Borrower borrower(*this, level);
  const std::shared_ptr<Table> table = table_of(level);
  if (table->floor != Grade::no) return search_by_scan(level, Grade::yes);
  if (table->rows.empty()) return Grade::no;
  Hash group = 0;
  if (level.join != nullptr) {
    const Value partner = value(level.partner);
    if (Table::sort_of(partner, false) != Table::Sort::ordinary) {
      const auto is_plain = [&](Table::Shelf rack) {
        return table->rows[rack.from].joined <= Table::Sort::absent;
      };
      const bool is_hopeless = partner.is_failure() && !is_pending(partner) &&
                               std::ranges::all_of(table->racks(), is_plain);
      return search_by_scan(level, is_hopeless ? grade_of(partner, level.join->sense) : Grade::yes);
    }
    group = canonical(partner).hash();
  }
  const Places places = bounded(level, table->grid, table->hints);
  Grade best = Grade::no;
  for (const Table::Shelf rack : table->racks()) {
    const Table::Row& sample = table->rows[rack.from];
    if (places.from >= places.to || best >= sample.grade) break;
    const bool is_joined = level.join != nullptr && sample.joined == Table::Sort::ordinary;
    best = std::max(
        best, search_shelf(level, *table, is_joined ? table->shelf(rack, group) : rack, places));
  }
  return best;
}

}  // namespace ensue::checking
