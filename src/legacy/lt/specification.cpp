#include "legacy/lt/specification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.hpp"
#include "base/spelling.hpp"
#include "legacy/prolog/reader.hpp"
#include "legacy/prolog/text.hpp"
#include "legacy/scope/sort_table.hpp"

namespace ensue::legacy {
namespace {

struct EntryKind {
  std::string_view name;
  std::size_t fewest;
  std::size_t most;
  std::vector<Term> Specification::* list = nullptr;
  std::optional<Term> Specification::* single = nullptr;
};

constexpr auto kinds = std::to_array<EntryKind>({
    {"leadsto", 3, 4, &Specification::rules},
    {"interval", 3, 4, &Specification::intervals},
    {"between", 3, 4, &Specification::intervals},
    {"at", 3, 3, &Specification::intervals},
    {"periodic", 4, 5, &Specification::intervals},
    {"constant", 2, 2, &Specification::constants},
    {"sortdef", 2, 2, &Specification::sorts},
    {"sort_element", 2, 2, &Specification::sorts},
    {"cwa", 1, 1, &Specification::closed},
    {"display", 2, 2, &Specification::hints},
    {"display_number_range", 4, 4, &Specification::hints},
    {"start_time", 1, 1, nullptr, &Specification::start_time},
    {"end_time", 1, 1, nullptr, &Specification::end_time},
    {"global_lambda", 1, 1, nullptr, &Specification::global_lambda},
    {"model", 1, 1, nullptr, &Specification::model},
});

// The editor hides wildcards from itself in quotes.
Term unwrapped(Term entry) {
  while (entry.is("qterm", 1)) {
    const Span span = entry.span;
    Term inner = entry[0];
    if (inner.is_name()) {
      inner = read_term(inner.name, leadsto_operators(), inner.span);
    } else if (inner.is("cwa", 1) && inner[0].is_name()) {
      inner.arguments[0] = read_term(inner[0].name, leadsto_operators(), inner[0].span);
    }
    entry = std::move(inner);
    entry.span = span;
  }
  return entry;
}

void check_clause(const Term& clause) {
  const Term& head = clause[0];
  const auto is_member = [](const Term& goal) { return goal.is("member", 2); };
  const bool may_have_body =
      head.is("sort_element", 2) || head.is("interval", 3) || head.is("interval", 4);
  if (!may_have_body || clause.arguments.size() < 2 ||
      !std::ranges::all_of(std::span(clause.arguments).subspan(1), is_member)) {
    throw unsupported_clause(head);
  }
}

Diagnostic unknown_entry(const Term& entry) {
  std::vector<std::string> names;
  for (const EntryKind& kind : kinds) {
    if (kind.name != entry.name) names.emplace_back(kind.name);
  }
  return {entry.span,
          fmt::format("the unknown entry `{}` is skipped", signature(entry)),
          suggest(entry.name, names),
          {},
          Severity::warning};
}

void add_entry(Term entry, Specification& file, Diagnostics& diagnostics) {
  if (entry.is("content") || entry.is("specification")) return;
  const bool is_clause = entry.is(":-") && !entry.arguments.empty();
  if (is_clause) check_clause(entry);
  const Term& head = is_clause ? entry[0] : entry;
  const auto* const kind =
      std::ranges::find_if(kinds, [&](const auto& k) { return head.is(k.name); });
  const std::size_t arity = head.arguments.size();
  const bool is_known = kind != kinds.end();
  if (!is_known || (arity != kind->most && kind->list == &Specification::hints)) {
    diagnostics.push_back(unknown_entry(entry));
    return;
  }
  if (arity < kind->fewest || arity > kind->most) {
    throw Error(entry.span,
                fmt::format("`{}` takes {}{} argument{}, but here it has {}", kind->name,
                            kind->fewest < kind->most ? fmt::format("{} or ", kind->fewest) : "",
                            kind->most, kind->most == 1 ? "" : "s", arity));
  }
  if (entry.is("cwa")) {
    entry.arguments[0] = closed_pattern(entry[0]);
  } else if (!is_clause && !entry.is("sort_element") && kind->list != &Specification::hints) {
    refuse_wildcards(entry);
  }
  if (entry.is("constant") && entry[0].is_number()) {
    throw Error(entry[0].span, "a number cannot be the name of a constant");
  }
  if (kind->list != nullptr) {
    (file.*kind->list).push_back(std::move(entry));
  } else if (std::optional<Term>& slot = file.*kind->single; slot) {
    throw Error(Diagnostic{entry.span,
                           fmt::format("`{}` is given twice", kind->name),
                           {},
                           {{slot->span, "it is first given here"}}});
  } else {
    slot = std::move(entry);
  }
}

Term no_variables(Span span) { return {std::string(list_functor), {}, span}; }

}  // namespace

Specification read_specification(const Sources& sources, FileId file, Diagnostics& diagnostics) {
  Specification specification;
  specification.comments = read_entries(
      sources, file, leadsto_operators(), diagnostics,
      [&](Term entry) { add_entry(unwrapped(std::move(entry)), specification, diagnostics); });
  return specification;
}

Term closed_pattern(const Term& written) {
  if (!written.is("/", 2) || !written[0].is_name() || !written[1].is_number()) return written;
  const Value arity = written[1].number;
  if (!arity.is(Kind::integer) || arity.as_integer() < 0 ||
      std::cmp_greater(arity.as_integer(), limits::nesting)) {
    throw Error(written[1].span,
                fmt::format("an arity must be an integer from 0 to {}", limits::nesting));
  }
  const Term any{"_", {}, written.span, Term::Shape::wildcard};
  return {written[0].name, std::vector<Term>(arity.as_integer(), any), written.span};
}

IntervalEntry::IntervalEntry(Term entry) : span(entry.span), variables(no_variables(span)) {
  std::vector<Term>& parts = entry.arguments;
  const auto take_last = [&] {
    Term last = std::move(parts.back());
    parts.pop_back();
    return last;
  };
  formula = take_last();
  if (entry.is("periodic")) period = take_last();
  if (parts.size() == 3 || parts.front().is_list() || entry.is("at")) {
    variables = std::move(parts.front());
    parts.erase(parts.begin());
  }
  if (entry.is("at")) {
    from = parts[0];
    to = {"+", {from, Term::of(Value::integer(1), from.span)}, from.span};
    return;
  }
  if (parts.size() == 1 && !parts[0].is("range", 2)) {
    throw Error(parts[0].span,
                fmt::format("expected `range(From, To)`, not `{}`", text_of(parts[0])));
  }
  const std::vector<Term>& ends = parts.size() == 1 ? parts[0].arguments : parts;
  from = ends[0];
  to = ends[1];
}

RuleEntry::RuleEntry(Term entry) : span(entry.span), variables(no_variables(span)) {
  const std::span parts = std::span(entry.arguments).last(3);
  if (entry.arguments.size() == 4) variables = std::move(entry.arguments[0]);
  antecedent = std::move(parts[0]);
  consequent = std::move(parts[1]);
  delay = std::move(parts[2]);
  if (delay.is("standard", 0)) delay = read_term("efgh(0,0,1,1)", {}, delay.span);
  if (delay.is("unit", 0)) delay = read_term("efgh(1,1,1,1)", {}, delay.span);
  if (!delay.is("efgh", 4)) {
    throw Error(delay.span, fmt::format("`{}` is not a delay", text_of(delay)),
                "write `efgh(E, F, G, H)`, `standard` or `unit`");
  }
}

}  // namespace ensue::legacy
