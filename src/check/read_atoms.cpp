// The part of a Reader that reads columns. Each read in a formula keeps its place in the trace.
#include <fmt/core.h>

#include "check/reader.hpp"
#include "model/operators.hpp"

namespace ensue::checking {
namespace {

// Of an atom without a column. One outside the sorts is false, or has no value.
Value unlisted_value(const Model& model, StateId id, Values arguments) {
  const State& state = model.states[id];
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!model.sorts.contains(state.arguments[i], arguments[i], model.terms)) {
      return state.type == Type::truth ? Value::truth(false) : Value();
    }
  }
  return model.fallback(id, arguments);
}

using Arguments = absl::InlinedVector<Value, 6>;

// Returns true, or the worst of them if one is not definite.
Value compute_arguments(Evaluator& evaluator, const Expr& read, Arguments& arguments) {
  Value worst = Value::truth(true);
  for (const ExprId id : arguments_of(read)) {
    arguments.push_back(evaluator.argument(id));
    if (!arguments.back().is_definite()) worst = worse(worst, arguments.back());
  }
  return worst;
}

}  // namespace

Value Reader::atom_of(const Expr& read) {
  Arguments arguments;
  const Value status = compute_arguments(*this, read, arguments);
  return status.is_true() ? model().terms.make(model().states[read.ref].name, arguments) : status;
}

const View& Reader::view_with(const Expr& read) {
  const View& seen = view();
  if (seen.trace->covers[read.ref]) return seen;
  const std::string run =
      here.run == none
          ? "the trace"
          : fmt::format("the run `{}`", model().terms.text(model().runs[here.run].name));
  throw Error(read.span, fmt::format("{} has no state `{}`", run, model().name_of(read.ref)));
}

// Returns true, or the failure of an argument.
Value Reader::look_up(ExprId id, const View& seen) {
  const Expr& read = model()[id];
  view_with(read);
  Arguments arguments;
  const Value status = compute_arguments(*this, read, arguments);
  if (!status.is_true()) return status;
  Cursor& cursor = cursor_of(id);
  cursor.column = seen.trace->find(read.ref, arguments);
  if (cursor.column == nullptr) cursor.unlisted = unlisted_value(model(), read.ref, arguments);
  const auto is_fixed = [&](ExprId part) { return compiler.free(part).empty(); };
  cursor.view = std::ranges::all_of(arguments_of(read), is_fixed) ? &seen : nullptr;
  cursor.valid = {};
  cursor.is_growing = compiler.is_growing[read.ref];
  return status;
}

Value Reader::outside(ExprId id, const View& seen) {
  const bool is_early = here.time < seen.period.from;
  if (is_early) expect_change_at(seen.period.from);
  if (timeline.has_intervals()) return {};
  return is_early ? Value::absent(id, atom_of(model()[id])) : pending_value(id);
}

Value Reader::stored(ExprId id) {
  const View& seen = view();
  if (!seen.period.contains(here.time)) return outside(id, seen);
  Cursor& cursor = cursor_of(id);
  if (cursor.view != &seen) {
    if (const Value status = look_up(id, seen); !status.is_true()) return status;
  }
  if (cursor.column == nullptr) {
    expect_change_at(seen.period.to);
    return cursor.unlisted;
  }
  if (!cursor.valid.contains(here.time) || cursor.is_growing) {
    const Column& column = *cursor.column;
    cursor.entry = column.find(seen.tick_at(here.time), cursor.entry);
    cursor.valid = {cursor.entry == 0 ? -forever : column.time(cursor.entry) * seen.scale,
                    std::min(seen.end_of(column, cursor.entry), seen.period.to)};
  }
  expect_change_at(cursor.valid.to);
  return cursor.column->value(cursor.entry);
}

Value Reader::has_value(ExprId id) {
  const Expr& read = model()[id];
  const Value wanted = argument(read.operands.back());
  const Position horizon = here.horizon != nullptr ? *here.horizon : 0;
  const Value held = stored(id);
  if (held.is_failure() || !wanted.is_definite()) return worse(held, wanted);
  if (as_matched(read.ref, held) == wanted) return Value::truth(true);
  // An atom that takes many values keeps this answer until it takes the wanted one.
  constexpr std::size_t few_entries = 16;
  const Cursor& cursor = cursor_of(id);
  const auto is_steady = [&](ExprId part) { return compiler.free(part).empty(); };
  if (here.horizon != nullptr && *here.horizon < horizon && read.op == Op::has_value &&
      view().period.contains(here.time) && cursor.column != nullptr &&
      cursor.column->size() > few_entries && !cursor.is_growing &&
      !is_steady(read.operands.back()) && std::ranges::all_of(arguments_of(read), [&](ExprId part) {
        return is_pure(model(), part);
      })) {
    *here.horizon = std::min(horizon, next_occurrence(read, cursor, wanted));
  }
  return Value::truth(false);
}

Position Reader::next_occurrence(const Expr& read, const Cursor& cursor, Value wanted) {
  const Column& column = *cursor.column;
  Occurrences& entries = occurrences_[&column];
  if (entries.empty()) {
    for (std::size_t entry = 0; entry < column.size(); ++entry) {
      entries.emplace_back(as_matched(read.ref, column.value(entry)).hash(), entry);
    }
    std::ranges::sort(entries);
  }
  const auto next = std::ranges::upper_bound(entries, std::pair(wanted.hash(), cursor.entry));
  const bool recurs = next != entries.end() && next->first == wanted.hash();
  return recurs ? column.time(next->second) * view().scale : view().period.to;
}

const Column* Reader::steady_column(ExprId id, Period period) {
  const Expr& read = model()[id];
  if (read.op != Op::holds && read.op != Op::value_of) return nullptr;
  for (const ExprId part : read.operands) {
    if (compiler.reads_now(part)) return nullptr;
  }
  const View& seen = view();
  if (period.from < seen.period.from || period.to > seen.period.to) return nullptr;
  stir(compiler.restless(id));
  return look_up(id, seen).is_true() ? cursor_of(id).column : nullptr;
}

}  // namespace ensue::checking
