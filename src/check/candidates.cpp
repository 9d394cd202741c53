#include "check/candidates.hpp"

#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "base/limits.hpp"
#include "model/operators.hpp"

namespace ensue::checking {
namespace {

std::size_t place_in(const Source& source, const Expr& node) {
  if (node.op != Op::variable) return source.variables.size();
  return std::ranges::find(source.variables, node.ref) - source.variables.begin();
}

bool is_open(Compiler& compiler, const Source& source, ExprId pattern) {
  return std::ranges::any_of(source.variables,
                             [&](VariableId id) { return compiler.free(pattern).contains(id); });
}

// Whether the read can be anything but false where its atom holds this.
bool may_match(const Model& model, const Expr& read, Value held) {
  if (read.op == Op::holds) return !held.is_false();
  const Expr& wanted = model[read.operands.back()];
  return wanted.op == Op::constant && read.op == Op::has_truth ? held == wanted.constant
                                                               : held.is_definite();
}

}  // namespace

// Lays the source's atom over a stored one. It calls `open(place, value)` for its own variables,
// and `known(value)` for the parts without them. Returns whether the shapes agree.
template <class Known, class Open>
bool Finder::compare(const Source& source, const Column& column, Value held, Known known,
                     Open open) {
  const Terms& terms = model().terms;
  const auto visit = [&](const auto& self, ExprId pattern, Value part) -> bool {
    const Expr& node = model()[pattern];
    if (const std::size_t place = place_in(source, node); place < source.variables.size()) {
      open(place, part);
    } else if (!is_open(compiler, source, pattern)) {
      known(part);
    } else if (node.op == Op::compound) {
      if (!terms.has_form(part, node.ref, node.operands.size())) return false;
      for (std::size_t i = 0; i < node.operands.size(); ++i) {
        if (!self(self, node.operands[i], terms.arguments(part)[i])) return false;
      }
    }
    return true;
  };
  const Expr& read = model()[source.expr];
  const Values arguments = terms.arguments(column.atom());
  for (std::size_t i = 0; i < patterns_of(read).size(); ++i) {
    const Value part = i < arguments.size() ? arguments[i] : as_matched(read.ref, held);
    if (!visit(visit, read.operands[i], part)) return false;
  }
  return true;
}

void Finder::take(VariableId variable, Value given, Candidates& candidates) {
  if (model().sorts.contains(model().variables[variable].sort, given, model().terms)) {
    candidates.push_back(given);
  }
}

void Finder::take(const Source& source, const Column& column, Value held, Candidates& candidates) {
  const std::size_t first = candidates.size();
  candidates.resize(first + source.variables.size());
  bool is_in_sorts = true;
  const auto bind = [&](std::size_t place, Value part) {
    const SortId sort = model().variables[source.variables[place]].sort;
    is_in_sorts = is_in_sorts && model().sorts.contains(sort, part, model().terms);
    candidates[first + place] = part;
  };
  if (!compare(source, column, held, [](Value) {}, bind) || !is_in_sorts) candidates.resize(first);
}

const Finder::Index& Finder::index_of(const Source& source) {
  const auto [found, is_new] = indexes_.try_emplace({&source, here.run});
  Index& index = found->second;
  if (!is_new) return index;
  const Expr& read = model()[source.expr];
  const View& seen = view();
  for (const Column* column : seen.trace->columns_of(read.ref)) {
    for (std::size_t entry = 0; entry < column->size(); ++entry) {
      const Value held = column->value(entry);
      Hash group = 0;
      const auto mix = [&](Value part) { group = part.hash(group); };
      if (may_match(model(), read, held) &&
          compare(source, *column, held, mix, [](auto, auto) {})) {
        const Position from = entry == 0 ? -forever : column->time(entry) * seen.scale;
        index.stretches.push_back({group, from, column, entry});
      }
    }
  }
  std::ranges::sort(index.stretches, {},
                    [](const Stretch& stretch) { return std::pair(stretch.group, stretch.from); });
  for (const Stretch& stretch : index.stretches) {
    index.ends.push_back(seen.end_of(*stretch.column, stretch.entry));
  }
  index.latest = Maxima(index.ends);
  return index;
}

Value Finder::match_now(const Source& source, Candidates& candidates) {
  const Expr& read = model()[source.expr];
  const auto is_open_here = [&](ExprId pattern) { return is_open(compiler, source, pattern); };
  const View& seen = view_with(read);
  if (!seen.period.contains(here.time) || std::ranges::none_of(arguments_of(read), is_open_here)) {
    const Value held = stored(source.expr);
    if (!held.is_definite()) return held.is_failure() ? held : Value::truth(true);
    if (model()[read.operands.back()].op == Op::variable) {
      take(source.variables[0], as_matched(read.ref, held), candidates);
    } else {
      take(source, Column(atom_of(read), held), held, candidates);
    }
    return Value::truth(true);
  }
  Hash group = 0;
  Value status = Value::truth(true);
  const auto mix = [&](const auto& self, ExprId pattern) -> void {
    if (!is_open_here(pattern)) {
      const Value part = argument(pattern);
      if (part.is_failure()) status = worse(status, part);
      group = part.hash(group);
    } else if (model()[pattern].op == Op::compound) {
      for (const ExprId part : model()[pattern].operands) self(self, part);
    }
  };
  for (const ExprId pattern : patterns_of(read)) mix(mix, pattern);
  if (status.is_failure()) return status;

  const Index& index = index_of(source);
  const auto place = [&](Position time) -> std::size_t {
    const auto key = [](const Stretch& stretch) { return std::pair(stretch.group, stretch.from); };
    return std::ranges::upper_bound(index.stretches, std::pair(group, time), {}, key) -
           index.stretches.begin();
  };
  const std::size_t later = place(here.time);
  index.latest.each_reaching(here.time + 1, place(-forever - 1), later, [&](std::size_t i) {
    const Stretch& stretch = index.stretches[i];
    expect_change_at(index.ends[i]);
    take(source, *stretch.column, stretch.column->value(stretch.entry), candidates);
    return true;
  });
  const bool has_later = later < index.stretches.size() && index.stretches[later].group == group;
  expect_change_at(has_later ? index.stretches[later].from : seen.period.to);
  return status;
}

Value Finder::match_anywhere(const Source& source, Candidates& candidates) {
  const auto [known, is_new] = anywhere_.try_emplace(&source);
  for (const Source& part : source.parts) {
    if (!is_new || part.kind != Source::Kind::atom) continue;
    const Expr& read = model()[part.expr];
    for (const std::uint32_t run : runs_read()) {
      for (const Column* column : timeline.view(run).trace->columns_of(read.ref)) {
        for (std::size_t entry = 0; entry < column->size(); ++entry) {
          const Value held = column->value(entry);
          if (may_match(model(), read, held)) take(part, *column, held, known->second);
        }
      }
    }
    const Value fallback = model().states[read.ref].fallback;
    if (read.op == Op::has_value && fallback.is_definite()) {
      take(source.variables[0], fallback, known->second);
    }
  }
  if (is_new) put_in_order(source.variables, known->second);
  candidates = known->second;
  for (const Source& part : source.parts) {
    if (part.kind == Source::Kind::atom) continue;
    if (const Value status = propose(part, candidates); status.is_failure()) return status;
  }
  return Value::truth(true);
}

void Finder::put_in_order(const std::vector<VariableId>& variables, Candidates& candidates) {
  const std::size_t width = variables.size();
  if (candidates.size() <= width) return;
  const auto order = [&](std::size_t a, std::size_t b) {
    for (std::size_t i = 0; i < width; ++i) {
      const Value x = candidates[(a * width) + i];
      const Value y = candidates[(b * width) + i];
      if (x == y) continue;
      const Sort& sort = model().sort_of(variables[i]);
      if (sort.is_finite()) return sort.position(x) <=> sort.position(y);
      const auto by_value = model().terms.compare(x, y);
      return by_value != 0 ? by_value : x.kind() <=> y.kind();
    }
    return std::strong_ordering::equal;
  };
  std::vector<std::size_t> rows(candidates.size() / width);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, [&](std::size_t a, std::size_t b) { return order(a, b) < 0; });
  Candidates sorted;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i > 0 && order(rows[i - 1], rows[i]) == 0) continue;
    const Value* row = candidates.data() + (rows[i] * width);
    sorted.insert(sorted.end(), row, row + width);
  }
  candidates = std::move(sorted);
}

Value Finder::propose(const Source& source, Candidates& candidates) {
  const Restorer restorer(here);
  for (const ExprId frame : source.frames) {
    const Value status = enter(frame);
    if (!status.is_true()) return status.is_failure() ? status : Value::truth(true);
  }
  Value status = Value::truth(true);
  if (source.kind == Source::Kind::anywhere) {
    status = match_anywhere(source, candidates);
  } else if (source.kind == Source::Kind::atom) {
    stir(compiler.restless(source.expr));
    status = match_now(source, candidates);
  } else if (source.kind == Source::Kind::equation) {
    stir(compiler.restless(source.expr));
    const Value other = argument(source.expr);
    if (!other.is_definite()) return other;
    const bool keeps_spelling = model()[source.leaf->expr].op == Op::identical;
    take(source.variables[0], keeps_spelling ? other : canonical(other), candidates);
  } else {
    const Value first = value(model()[source.expr].operands[1]);
    const Value last = value(model()[source.expr].operands[2]);
    if (!first.is_definite() || !last.is_definite()) return worse(first, last);
    take_range(source, first, last, candidates);
  }
  put_in_order(source.variables, candidates);
  if (source.kind == Source::Kind::anywhere && !timeline.has_intervals()) {
    candidates.insert(candidates.end(), source.variables.size(), pending_value(source.number));
  }
  return status;
}

bool Finder::has_unseen_value(VariableId variable) {
  return variable != compiler.now() && is_pending((*this)[variable]);
}

Value Finder::for_unseen_values(ExprId leaf, Value pending) {
  const Expr& node = model()[leaf];
  for (const VariableId variable : compiler.free(leaf)) {
    if (!has_unseen_value(variable)) continue;
    if (compiler.is_part_of((*this)[variable].where(), leaf)) {
      if (!reads_state(node.op)) return Value::truth(false);
      if (!view().period.contains(here.time)) return stored(leaf);
      expect_change_at(view().period.to);
      return Value::truth(false);
    }
    // Whatever the value is, it cannot be compared with a gap.
    if (is_comparison(node.op) && compiler.free(node.operands[0]).contains(variable)) {
      if (const Value other = value(node.operands[1]); other.is_failure()) pending = other;
    }
  }
  return pending;
}

void Finder::take_range(const Source& source, Value first, Value last, Candidates& candidates) {
  const Span span = model()[source.expr].span;
  if (!first.is_number() || !last.is_number()) throw Error(span, "a range needs two numbers");
  const Sort& sort = model().sort_of(source.variables[0]);
  if (sort.is_finite() && static_cast<double>(sort.size) < last.as_real() - first.as_real()) {
    for (std::size_t i = 0; i < sort.size; ++i) candidates.push_back(sort[i]);
    return;
  }
  if (!(last.as_real() - first.as_real() < limits::sort_elements)) {
    throw Error(span, fmt::format("this range has more than the limit of {} numbers",
                                  limits::sort_elements));
  }
  const Expr ceiling{.op = Op::ceiling, .operands = {none}};
  const Value lowest = apply(ceiling, source.expr, first);
  for (std::int64_t n = lowest.as_integer();
       lowest.is_number() && n < INT64_MAX && static_cast<double>(n) <= last.as_real(); ++n) {
    take(source.variables[0], Value::integer(n), candidates);
  }
}

}  // namespace ensue::checking
