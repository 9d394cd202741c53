#include "resolve/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "base/limits.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "resolve/consequents.hpp"
#include "resolve/constants.hpp"
#include "table/table.hpp"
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

bool counts_up(const std::vector<Value>& elements) {
  const auto breaks = [](Value a, Value b) {
    return !b.is(Kind::integer) || a.as_integer() == INT64_MAX ||
           a.as_integer() + 1 != b.as_integer();
  };
  return !elements.empty() && elements.front().is(Kind::integer) &&
         std::ranges::adjacent_find(elements, breaks) == elements.end();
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
        table_(context.sources, table_path(context, load[1]), load[1].span,
               {state_.arguments.size() + (state_.type == Type::truth ? 0 : 1),
                {"from", "to", model_.name_of(id)}}),
        columns_(model_, id, table_) {}

  void read() {
    require_header();
    describe_setting();
    // Enough rows to tell how long they are.
    constexpr std::size_t sample = 4'096;
    std::vector<Value>& rows = setting_.rows;
    for (std::size_t count = 1; table_.next(); ++count) {
      if (count > limits::atoms) {
        throw Error(load_[1].span,
                    fmt::format("this table has more than the limit of {} rows", limits::atoms));
      }
      if (count == sample) {
        const std::size_t expected = std::min(table_.estimated_rows(), limits::atoms);
        rows.reserve((expected + (expected / 8)) * setting_.variables.size());
      }
      read_row(rows);
    }
  }

 private:
  // A row of names looks like any header, unless the sorts show it to be data.
  void require_header() {
    std::vector<SortId> sorts = state_.arguments;
    if (state_.type != Type::truth) sorts.push_back(state_.values);
    const auto is_element = [&](const std::string& name, SortId sort) {
      return model_.sorts[sort].is_finite() && printable(name) == name &&
             model_.sorts.contains(sort, term_from_text(name, model_.terms), model_.terms);
    };
    if (!std::ranges::equal(table_.names(), sorts, is_element)) return;
    throw Error(table_.header_span(),
                "the table has no header: this row holds elements of the sorts",
                "add a first row that names each column, with names that are no elements");
  }

  ExprId variable_for(std::size_t column, SortId sort) {
    const auto id = static_cast<VariableId>(model_.variables.size());
    model_.variables.push_back({table_.names()[column], sort, load_.span});
    setting_.variables.push_back(id);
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
    if (state_.type != Type::truth) {
      effect.value = variable_for(*columns_.value, state_.values);
    } else if (columns_.value) {
      const std::vector sides{variable_for(*columns_.value, Sorts::integers),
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
    if (columns_.from) setting_.from = variable_for(*columns_.from, Sorts::numbers);
    if (columns_.to) setting_.to = variable_for(*columns_.to, Sorts::numbers);
  }

  Value element(std::size_t column, SortId sort) {
    return filled(table_, column, table_.value(column, sort, model_.sorts, model_.terms));
  }

  void read_row(std::vector<Value>& rows) {
    for (std::size_t i = 0; i < state_.arguments.size(); ++i) {
      rows.push_back(element(i, state_.arguments[i]));
    }
    if (const auto column = columns_.value; state_.type != Type::truth) {
      rows.push_back(canonical(typed(element(*column, state_.values), state_.type)));
    } else if (column) {
      const bool is_true = filled(table_, *column, table_.truth(*column)).is_true();
      rows.push_back(Value::integer(is_true ? 1 : 0));
    }
    // An empty cell leaves that end of the interval open.
    const Value from = columns_.from ? table_.number(*columns_.from) : Value();
    const Value to = columns_.to ? table_.number(*columns_.to) : Value();
    if (from.is_definite() && to.is_definite() && to.as_real() < from.as_real()) {
      throw table_.error(*columns_.to, "the interval ends before it starts");
    }
    if (columns_.from) rows.push_back(from.is_definite() ? from : model_.start.value());
    if (columns_.to) rows.push_back(to.is_definite() ? to : model_.end.value());
  }

  Model& model_;
  const Node& load_;
  StateId id_;
  const State state_;
  Setting& setting_;
  Table table_;
  Columns columns_;
};

}  // namespace

Span origin_of(Context& context, const Node& node, Value text) {
  return find_origin(context, node, text).value_or(node.span);
}

SortId read_sort_table(Context& context, const Node& file, const std::string& name) {
  Model& model = context.model;
  Table table(context.sources, table_path(context, file), file.span, {1, {name, "name", "id"}});
  const std::size_t column = table.find(name).value_or(0);
  std::vector<Value> elements;
  while (table.next() && elements.size() <= limits::sort_elements) {
    elements.push_back(
        filled(table, column, table.value(column, Sorts::anything, model.sorts, model.terms)));
  }
  if (elements.size() > limits::sort_elements) {
    throw Error(file.span, fmt::format("this table has more than the limit of {} rows for a sort",
                                       limits::sort_elements));
  }
  if (counts_up(elements)) {
    return model.sorts.range(name, elements.front().as_integer(), elements.back().as_integer());
  }
  const SortId sort = model.sorts.list(name, elements);
  context.declare_loaded_elements(sort);
  return sort;
}

void read_rows(Context& context, const Node& load, Setting& setting) {
  check_settable(context, load[0]);
  RowReader(context, load, context.need(*context.find(load[0].text), load[0].span).id, setting)
      .read();
}

}  // namespace ensue::resolve
