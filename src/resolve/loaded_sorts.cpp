#include "resolve/loaded_sorts.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/limits.hpp"
#include "resolve/tables.hpp"

namespace ensue::resolve {
namespace {

bool counts_up(const std::vector<Value>& elements) {
  const auto breaks = [](Value a, Value b) {
    return !b.is(Kind::integer) || a.as_integer() == INT64_MAX ||
           a.as_integer() + 1 != b.as_integer();
  };
  return !elements.empty() && elements.front().is(Kind::integer) &&
         std::ranges::adjacent_find(elements, breaks) == elements.end();
}

class ElementReader {
 public:
  ElementReader(Context& context, const Node& file, const std::string& name)
      : model_(context.model),
        name_(name),
        table_(context.sources, table_path(context, file), file.span, {1, {name, "name", "id"}}),
        column_(table_.find(name).value_or(0)),
        is_guess_(!table_.find(name) && !is_key(table_.names()[0])) {}

  std::vector<Value> read() {
    if (is_guess_) refuse_better_column();
    while (table_.next() && elements_.size() <= limits::sort_elements) read_row();
    refuse_respelt();
    if (!seconds_.empty()) refuse_pairs();
    return std::move(elements_);
  }

 private:
  struct Spelling {
    std::string text;
    std::size_t line;
  };

  static bool is_key(std::string_view heading) { return is_one_of(heading, {"name", "id"}); }

  void read_row() {
    refuse_totals(table_, column_);
    const std::string_view cell = table_.cell(column_);
    const Value element =
        filled(table_, column_, table_.value(column_, Sorts::anything, model_.sorts, model_.terms));
    if (elements_.empty()) doubt_header();
    elements_.push_back(element);
    is_plain_number_.push_back(element.is(Kind::integer) && number_text(element) == cell);
    if (element.is_number() && !is_plain_number_.back()) {
      const Spelling& first =
          spellings_.try_emplace(element, Spelling{std::string(cell), table_.line()}).first->second;
      if (first.text != cell) throw one_number(first, cell);
    }
    if (is_guess_ && table_.names().size() > 1) {
      firsts_.insert(hash_text(cell));
      const std::string_view second = table_.cell(1);
      if (!second.empty() && second != "NA") seconds_.insert(hash_text(second));
    }
  }

  // Only a number below it, or a usual word in it, shows that a row of names is the header.
  void doubt_header() {
    const std::vector<std::string>& names = table_.names();
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (is_heading(names[i], name_) || looks_numeric(table_.cell(i))) return;
    }
    model_.warnings.push_back(
        {table_.header_span(0),
         fmt::format("`{}` is taken for the header, and not for an element of `{}`", names[0],
                     name_),
         fmt::format("if it is the header, name the column `{}`; if not, add such a row", name_),
         {},
         Severity::warning});
  }

  Error unclear(std::size_t rival, std::string_view advice) const {
    return {table_.header_span(rival),
            fmt::format("the elements of `{}` may be in the column `{}` or in `{}`", name_,
                        table_.names()[0], table_.names()[rival]),
            fmt::format("{}name the column that lists them `{}`", advice, name_)};
  }

  void refuse_better_column() const {
    const auto better = std::ranges::find_if(table_.names(), is_key);
    if (better != table_.names().end()) throw unclear(better - table_.names().begin(), "");
  }

  // In a table of edges, some elements stand only in the second column. Ages may be numbers of
  // people too, but then nobody has two rows.
  void refuse_pairs() const {
    const auto shared = static_cast<std::size_t>(
        std::ranges::count_if(seconds_, [&](Hash cell) { return firsts_.contains(cell); }));
    const bool has_own_rows = elements_[0].is_number() && firsts_.size() == elements_.size();
    const bool is_headed_so = is_one_of(table_.names()[1], {"to", "target"});
    if (shared < seconds_.size() && (is_headed_so || (shared > 0 && !has_own_rows))) {
      throw unclear(1, "if they are in both, list them in a table of their own; or else ");
    }
  }

  Error one_number(const Spelling& first, std::string_view other) const {
    return {table_.header_span(column_),
            fmt::format("row {}, column `{}`: `{}` is the same number as `{}` in another row",
                        first.line, table_.names()[column_], first.text, other),
            "spell them alike; or to keep them apart as names, write them between backquotes"};
  }

  void refuse_respelt() const {
    for (std::size_t i = 0; i < elements_.size() && !spellings_.empty(); ++i) {
      const auto other = is_plain_number_[i] ? spellings_.find(elements_[i]) : spellings_.end();
      if (other != spellings_.end()) throw one_number(other->second, number_text(elements_[i]));
    }
  }

  Model& model_;
  const std::string& name_;
  Table table_;
  std::size_t column_;
  bool is_guess_;  ///< Nothing in the header says that the column is the right one.
  std::vector<Value> elements_;
  std::vector<bool> is_plain_number_;
  absl::flat_hash_map<Value, Spelling, ValueHash> spellings_;  ///< Of the other numbers.
  absl::flat_hash_set<Hash> firsts_, seconds_;  ///< The cells of two columns, for a guess.
};

}  // namespace

SortId read_loaded_sort(Context& context, const Node& file, const std::string& name) {
  const std::vector<Value> elements = ElementReader(context, file, name).read();
  if (elements.size() > limits::sort_elements) {
    throw Error(file.span, fmt::format("this table has more than the limit of {} rows for a sort",
                                       limits::sort_elements));
  }
  Sorts& sorts = context.model.sorts;
  if (counts_up(elements)) {
    return sorts.range(name, elements.front().as_integer(), elements.back().as_integer());
  }
  const SortId sort = sorts.list(name, elements);
  context.declare_loaded_elements(sort);
  return sort;
}

}  // namespace ensue::resolve
