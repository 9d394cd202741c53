// The part of Table that turns cells into values.
#include <fmt/core.h>

#include <algorithm>

#include "base/spelling.hpp"
#include "table/table.hpp"
#include "table/term_text.hpp"

namespace ensue {
namespace {

// R writes NA where others write nothing.
bool is_missing(std::string_view text) { return trimmed(text).empty() || text == "NA"; }

std::string remedy_for(std::string_view text) {
  return stands_for_nothing(text)
             ? "if there is no value, leave the cell empty; in loaded data, remove the row"
             : "";
}

// Whether it can be nothing but the name that it spells.
bool is_bare_name(std::string_view text) {
  const auto is_letter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
  const auto is_bare = [&](char c) {
    return is_letter(c) || (c >= '-' && c <= '9') || c == '_' || c == ' ';
  };
  return is_letter(text.front()) && std::ranges::all_of(text, is_bare);
}

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 60;
  return text.size() > longest ? "this cell" : fmt::format("`{}`", text);
}

std::string suggest_element(std::string_view text, const Sort& sort, const Terms& terms) {
  if (sort.shape == Sort::Shape::range && sort.size > 0) {
    return fmt::format("it runs from {} to {}", sort.first, sort[sort.size - 1].as_integer());
  }
  constexpr std::size_t most_compared = 100'000;
  if (sort.elements.size() > most_compared) return {};
  std::vector<std::string> candidates;
  candidates.reserve(sort.elements.size());
  for (const Value element : sort.elements) candidates.push_back(terms.text(element));
  return suggest(text, candidates);
}

// Does the work, and gives an Error from it the place of the cell.
template <class Work>
auto at_cell(const Table& table, std::size_t column, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw table.error(column, error.what(), error.diagnostics().front().suggestion);
  }
}

}  // namespace

std::size_t Table::Cells::reals(std::size_t row, std::span<double> out) const {
  const Cells cells = *this;
  for (std::size_t i = 0; i < out.size(); ++i) {
    const std::optional<Decimal> number = cells.decimal(row + i);
    if (!number) return i;
    out[i] = number->real();
  }
  return out.size();
}

Value Table::truth(std::size_t column) const {
  const std::string_view text = trimmed(cell(column));
  if (text == "0" || text == "1") return Value::truth(text == "1");
  if (is_missing(text) || same_letters(text, "unknown")) return {};
  if (is_one_of(text, {"true", "t", "yes"})) return Value::truth(true);
  if (is_one_of(text, {"false", "f", "no"})) return Value::truth(false);
  const std::optional<Value> number = at_cell(*this, column, [&] { return numbers_.read(text); });
  if (number == Value::integer(0) || number == Value::integer(1)) {
    return Value::truth(number == Value::integer(1));
  }
  const std::string remedy = remedy_for(text);
  throw error(column, fmt::format("{} is neither true nor false", shown(text)),
              remedy.empty() ? "write 1 or 0, or true or false" : remedy);
}

Value Table::spelt_number(std::size_t column) const {
  const std::string_view text = trimmed(cell(column));
  if (is_missing(text)) return {};
  if (const auto number = at_cell(*this, column, [&] { return numbers_.read(text); })) {
    return *number;
  }
  const bool is_infinite = is_one_of(text, {"inf", "-inf", "+inf", "infinity", "-infinity"});
  throw error(column,
              fmt::format("{} is not a {}number", shown(text), is_infinite ? "finite " : ""),
              remedy_for(text));
}

Value Table::value(std::size_t column, SortId sort, const Sorts& sorts, Terms& terms) {
  const Sort& wanted = sorts[sort];
  const bool is_numeric = wanted.type == Type::integer || wanted.type == Type::real;
  const Value found = is_numeric ? number(column) : spelt_value(column, wanted, terms);
  if (!found.is_definite()) return found;
  const std::string_view text = trimmed(cell(column));
  const bool is_inside = sorts.contains(sort, found, terms);
  const bool may_be_name = !is_numeric && wanted.is_finite() && found.is_number();
  if (is_inside && (!may_be_name || number_text(found) == text)) return found;

  if (is_missing(text)) return {};
  // A sort may have a name that reads as something else, such as `007` or `f(x)`.
  const Value name = name_from_text(text, terms);
  if (sorts.contains(sort, name, terms)) return name;
  if (is_inside) return found;
  if (wanted.type == Type::integer && found.is(Kind::real)) {
    throw error(column, fmt::format("{} is not a whole number", shown(text)));
  }
  throw error(column, fmt::format("{} is not in the sort `{}`", shown(text), wanted.name),
              suggest_element(text, wanted, terms));
}

Value Table::spelt_value(std::size_t column, const Sort& sort, Terms& terms) {
  const std::string_view text = trimmed(cell(column));
  if (text.empty()) return {};
  if (is_bare_name(text)) return terms.name(text);
  if (const std::optional<Decimal> fast = decimal(column)) return fast->value();
  if (const auto known = known_terms_.find(absl::string_view(text.data(), text.size()));
      known != known_terms_.end()) {
    return known->second;
  }
  return at_cell(*this, column, [&] {
    if (sort.type != Type::term) {
      if (const std::optional<Value> number = numbers_.read(text)) return *number;
    }
    const Value term = term_from_text(without_doubled_quotes(text), terms);
    if (!looks_numeric(text)) known_terms_.emplace(text, term);
    return term;
  });
}

std::optional<Time> Table::time(std::size_t column) const {
  const Value moment = number(column);
  if (!moment.is_definite()) return std::nullopt;
  return at_cell(*this, column, [&] { return Time::of(moment); });
}

}  // namespace ensue
