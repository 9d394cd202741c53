#include "resolve/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/limits.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "resolve/consequents.hpp"
#include "resolve/constants.hpp"
#include "table/term_text.hpp"

namespace ensue::resolve {
namespace {

std::optional<Span> find_origin(Context& context, const Node& node, Value text) {
  Model& model = context.model;
  if (node.is(Tag::string) && model.terms.name(node.text) == text) return node.span;
  if (node.is_named() && context.declares(node.text, Tag::parameter)) {
    const Declaration& parameter = *context.find(node.text);
    if (model.parameters[parameter.id].value != text) return std::nullopt;
    const ParameterSource& source = context.parameters[parameter.id];
    if (source.typed != nullptr) return source.typed->span;
    const Context::Descent descent(context, node.span);
    return origin_of(context, source.set != nullptr ? (*source.set)[1] : parameter.statement()[3],
                     text);
  }
  for (const Node& child : node.children) {
    if (const auto found = find_origin(context, child, text)) return found;
  }
  return std::nullopt;
}

// Which column of a table means what for a state.
struct Columns {
  Columns(const Model& model, StateId id, const Table& table) : model_(model), id_(id) {
    const State& state = model.states[id];
    const std::vector<std::string>& names = table.names();
    const std::size_t arity = state.arguments.size();
    std::vector<std::size_t> others;
    for (std::size_t i = arity; i < names.size(); ++i) {
      std::optional<std::size_t>& end = same_letters(names[i], "from") ? from : to;
      if ((same_letters(names[i], "from") || same_letters(names[i], "to")) && !end) {
        end = i;
      } else {
        others.push_back(i);
      }
    }
    const auto namesake = std::ranges::find_if(
        others, [&](std::size_t i) { return same_letters(names[i], model.name_of(id)); });
    // If `from` went for an argument but `to` did not, a column before them is missing.
    if (names.size() < arity || (others.empty() && state.type != Type::truth) ||
        (to && !from && arity > 0 && same_letters(names[arity - 1], "from"))) {
      throw Error(table.header_span(),
                  fmt::format("this table has too few columns for `{}`", model.name_of(id)),
                  needs());
    }
    if (namesake != others.end()) {
      // One table may serve several states, but a misspelt `from` must not pass for one of them.
      for (const std::size_t other : others) {
        if (!guess_end(names[other]).empty()) refuse(table, other);
      }
      value = *namesake;
    } else if (others.size() > 1) {
      const bool is_misspelt = !guess_end(names[others[0]]).empty();
      refuse(table, others[is_misspelt ? 0 : 1]);
    } else if (!others.empty()) {
      if (state.type == Type::truth && !guess_end(names[others[0]]).empty()) {
        refuse(table, others[0]);
      }
      value = others[0];
    }
  }

  std::optional<std::size_t> value, from, to;

 private:
  // Only where the table has the other end.
  std::string guess_end(const std::string& name) const {
    if (from.has_value() == to.has_value()) return {};
    if (from && (same_letters(name, "until") || same_letters(name, "end"))) {
      return "did you mean `to`?";
    }
    if (to && same_letters(name, "start")) return "did you mean `from`?";
    return suggest(name, {from ? "to" : "from"});
  }

  std::string needs() const {
    const State& state = model_.states[id_];
    std::vector<std::string_view> sorts;
    sorts.reserve(state.arguments.size() + 1);
    for (const SortId sort : state.arguments) sorts.emplace_back(model_.sorts[sort].name);
    sorts.emplace_back(state.type == Type::truth ? "perhaps 1 or 0" : "the value");
    return fmt::format("its columns must be, in order: {}; then perhaps `from` and `to`",
                       fmt::join(sorts, ", "));
  }

  [[noreturn]] void refuse(const Table& table, std::size_t column) const {
    const std::string& name = table.names()[column];
    const std::string guess = guess_end(name);
    throw Error(table.header_span(column),
                fmt::format("`{}` has no use for the column `{}`", model_.name_of(id_), name),
                !guess.empty() ? guess
                               : fmt::format("{}; or name the column to load `{}`", needs(),
                                             model_.name_of(id_)));
  }

  const Model& model_;
  StateId id_;
};

class RowReader {
 public:
  RowReader(Context& context, const Node& load, StateId id, Setting& setting)
      : model_(context.model),
        load_(load),
        id_(id),
        state_(model_.states[id]),
        setting_(setting),
        rows_(setting.rows = {table_path(context, load[1])}),
        table_(context.sources, rows_.path, load[1].span,
               {state_.arguments.size() + (state_.type == Type::truth ? 0 : 1),
                {"from", "to", model_.name_of(id)}}),
        columns_(model_, id, table_) {}

  void read() {
    require_header();
    describe_setting();
    while (const std::size_t count = table_.next_batch()) {
      if (rows_.size + count > limits::atoms) {
        throw Error(load_[1].span,
                    fmt::format("this table has more than the limit of {} rows", limits::atoms));
      }
      note_lines(count);
      for (std::size_t i = 0; i < rows_.columns.size(); ++i) read_column(i, count);
      if (rows_.from && rows_.to) check_intervals(count);
      rows_.size += count;
    }
  }

 private:
  // A row of names looks like any header, unless the sorts show it to be data. One such name is
  // enough, since the others may be bad cells, unless there would have to be two of those.
  void require_header() {
    const std::vector<std::string>& names = table_.names();
    std::vector<SortId> sorts = state_.arguments;
    if (state_.type != Type::truth && columns_.value == sorts.size())
      sorts.push_back(state_.values);
    std::optional<std::size_t> element;
    std::size_t misfits = 0;
    for (std::size_t i = sorts.size(); i-- > 0;) {
      const Sort& sort = model_.sorts[sorts[i]];
      if (printable(names[i]) != names[i] ||
          !model_.sorts.contains(sorts[i], term_from_text(names[i], model_.terms), model_.terms)) {
        ++misfits;
      } else if (sort.is_finite() && !is_heading(names[i], sort.name) &&
                 names[i] != model_.name_of(id_)) {
        element = i;
      }
    }
    if (!element || misfits > 1) return;
    throw Error(table_.header_span(*element),
                fmt::format("the table has no header: `{}` is an element of `{}`", names[*element],
                            model_.sorts[sorts[*element]].name),
                "add a first row that names each column, with names that are no elements");
  }

  ExprId variable_for(std::size_t column, SortId sort) {
    const auto id = static_cast<VariableId>(model_.variables.size());
    model_.variables.push_back({table_.names()[column], sort, load_.span});
    setting_.variables.push_back(id);
    rows_.columns.push_back({sort});
    places_.push_back(column);
    return model_.add(
        {.op = Op::variable, .type = model_.sorts[sort].type, .ref = id, .span = load_.span});
  }

  void describe_setting() {
    const Span span = load_.span;
    setting_.loaded = true;
    setting_.condition = model_.add_constant(Value::truth(true), span);
    Effect effect{.state = id_, .value = setting_.condition, .span = span};
    for (const SortId sort : state_.arguments) {
      effect.arguments.push_back(variable_for(effect.arguments.size(), sort));
    }
    if (columns_.value) rows_.value = rows_.columns.size();
    if (state_.type != Type::truth) {
      effect.value = variable_for(*columns_.value, state_.values);
    } else if (columns_.value) {
      const std::vector sides{variable_for(*columns_.value, model_.sorts.range("0..1", 0, 1)),
                              model_.add_constant(Value::integer(1), span)};
      effect.value =
          model_.add({.op = Op::equal, .type = Type::truth, .operands = sides, .span = span});
    }
    setting_.effects = {effect};
    if (!columns_.from && !columns_.to) return;
    if (setting_.when != Setting::When::throughout) {
      throw Error(span, "this table gives each row its own interval, so it takes no other time",
                  "write `load` as a statement of its own, or remove the columns `from` and `to`");
    }
    setting_.when = Setting::When::interval;
    if (columns_.from) {
      rows_.from = rows_.columns.size();
      setting_.from = variable_for(*columns_.from, Sorts::numbers);
    }
    if (columns_.to) {
      rows_.to = rows_.columns.size();
      setting_.to = variable_for(*columns_.to, Sorts::numbers);
    }
  }

  // Lines rise, so a batch that ends where it should has no gap.
  void note_lines(std::size_t count) {
    const auto follows_on = [&](std::size_t row) {
      table_.select(row);
      return !rows_.stretches.empty() && table_.line() - rows_.stretches.back().line ==
                                             rows_.size + row - rows_.stretches.back().row;
    };
    if (follows_on(count - 1)) return;
    for (std::size_t row = 0; row < count; ++row) {
      if (!follows_on(row)) rows_.stretches.push_back({rows_.size + row, table_.line()});
    }
  }

  template <class Cell>
  Cell* room_in(std::vector<Cell>& cells, std::size_t count) const {
    if (cells.empty()) cells.reserve(std::min(table_.estimated_rows() * 2, limits::atoms));
    cells.resize(rows_.size + count);
    return &cells[rows_.size];
  }

  void read_column(std::size_t i, std::size_t count) {
    LoadedRows::Column& column = rows_.columns[i];
    const Sort& sort = model_.sorts[column.sort];
    if (!sort.is_finite()) {
      Value* const values = room_in(column.values, count);
      for (std::size_t row = 0; row < count; ++row) values[row] = value_at(row, i);
      return;
    }
    std::uint32_t* const positions = room_in(column.positions, count);
    const Table::Cells cells = table_.cells_of(places_[i]);
    const bool is_numbered = sort.type == Type::integer;
    for (std::size_t row = 0; row < count; ++row) {
      const std::optional<Decimal> number = is_numbered ? cells.decimal(row) : std::nullopt;
      const std::uint32_t position = number ? sort.position(number->value()) : none;
      positions[row] = position != none ? position : sort.position(value_at(row, i));
    }
  }

  Value value_at(std::size_t row, std::size_t i) {
    table_.select(row);
    const std::size_t place = places_[i];
    if (i == rows_.from || i == rows_.to) {
      // An empty cell leaves that end of the interval open.
      const Value time = table_.number(place);
      return time.is_definite() ? time : (i == rows_.from ? model_.start : model_.end).value();
    }
    if (i == rows_.value && state_.type == Type::truth) {
      return Value::integer(filled(table_, place, table_.truth(place)).is_true() ? 1 : 0);
    }
    const SortId sort = rows_.columns[i].sort;
    if (i == 0 && !model_.sorts[sort].is_finite()) refuse_totals(table_, place);
    const Value value =
        filled(table_, place, table_.value(place, sort, model_.sorts, model_.terms));
    return i == rows_.value ? canonical(typed(value, state_.type)) : value;
  }

  void check_intervals(std::size_t count) {
    for (std::size_t row = 0; row < count; ++row) {
      table_.select(row);
      const Value from = table_.number(*columns_.from);
      const Value to = table_.number(*columns_.to);
      if (from.is_definite() && to.is_definite() && to.as_real() < from.as_real()) {
        throw table_.error(*columns_.to, "the interval ends before it starts");
      }
    }
  }

  Model& model_;
  const Node& load_;
  StateId id_;
  const State state_;
  Setting& setting_;
  LoadedRows& rows_;
  Table table_;
  Columns columns_;
  std::vector<std::size_t> places_;  ///< In the table, of each column of the rows.
};

}  // namespace

Span origin_of(Context& context, const Node& node, Value text) {
  return find_origin(context, node, text).value_or(node.span);
}

std::string table_path(Context& context, const Node& file) {
  const Terms& terms = context.model.terms;
  const Value name = constant_value(context, file);
  if (!name.is(Kind::term) || !terms.arguments(name).empty()) {
    throw Error(file.span, fmt::format("expected a file name, but this is {}", terms.text(name)),
                "write it in double quotes");
  }
  return path_named_at(context.sources, origin_of(context, file, name),
                       terms.spelling(terms.functor(name)));
}

Value filled(const Table& table, std::size_t column, Value cell) {
  if (cell.is_definite()) return cell;
  throw table.error(column, "there is no value", "fill it in, or remove the row");
}

void refuse_totals(const Table& table, std::size_t column) {
  const std::string_view cell = table.cell(column);
  // In lower case, it is more likely a name of the modeller's.
  if (!is_one_of(cell, {"total", "totals", "total:", "grand total", "subtotal", "sum"}) ||
      lower_case(cell) == cell) {
    return;
  }
  throw table.error(column, fmt::format("`{}` seems to head a row of totals", cell),
                    "remove the row; if it is an element, write it between backquotes");
}

bool is_heading(std::string_view cell, const std::string& sort) {
  const std::string lower = lower_case(cell);
  const std::string kind = lower_case(sort);
  return lower == kind || lower == kind + 's' ||
         is_one_of(cell, {"name", "names", "id", "from", "to", "source", "target"});
}

void read_rows(Context& context, const Node& load, Setting& setting) {
  check_settable(context, load[0]);
  RowReader(context, load, context.need(*context.find(load[0].text), load[0].span).id, setting)
      .read();
}

}  // namespace ensue::resolve
