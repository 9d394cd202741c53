#include "resolve/runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/output.hpp"
#include "resolve/borrowing.hpp"
#include "resolve/clauses.hpp"
#include "resolve/constants.hpp"
#include "resolve/declarations.hpp"
#include "resolve/tables.hpp"

namespace ensue::resolve {
namespace {

// What uses this file's names is worked out here; anything else is left to the run's own model.
bool uses_own_names(Context& context, const Node& node) {
  const bool is_own = node.is_named() && (context.declares(node.text, Tag::parameter) ||
                                          context.declares(node.text, Tag::function));
  return is_own || std::ranges::any_of(node.children, [&](const Node& child) {
           return uses_own_names(context, child);
         });
}

Overrides::Assignment assignment_in(Context& context, const Node& set) {
  const Node& written = set[1];
  if (!uses_own_names(context, written)) {
    return {set[0].text, std::string(context.sources.text(written.span)), set.span};
  }
  const Terms& terms = context.model.terms;
  const Value value = constant_value(context, written);
  if (!value.is(Kind::term) || !terms.arguments(value).empty()) {
    return {set[0].text, terms.text(value), set.span};
  }
  return {set[0].text, '"' + terms.spelling(terms.functor(value)) + '"',
          origin_of(context, written, value)};
}

const Node* find_option(const Node& statement, Tag tag, std::string_view word) {
  const Node* found = nullptr;
  for (const Node& option : statement[3].children) {
    if (!option.is(tag)) continue;
    if (found != nullptr) throw Error(option.span, fmt::format("this is a second `{}`", word));
    found = &option[0];
  }
  return found;
}

void read_end(Context& context, const Node& until, Outline* outline, NamedRun& run) {
  const bool is_own = outline == nullptr || uses_own_names(context, until);
  Context& scope = is_own ? context : outline->context;
  Time end;
  if (!scope.attempt(until.span, [&] { end = constant_time(scope, until); })) {
    if (!is_own) throw Error(scope.errors);
    throw AlreadyReported();
  }
  if (outline != nullptr) {
    outline->model.end = end;
    check_time_line(outline->model, until.span);
  }
  run.overrides.end = end.denominator() == 1
                          ? end.text()
                          : fmt::format("{}/{}", end.numerator(), end.denominator());
}

}  // namespace

Outline::Outline(Sources& sources, const std::string& path, Overrides changes)
    : overrides(std::move(changes)),
      program(read_program(sources, path)),
      context(sources, program, model) {
  resolve_declarations(context, overrides);
}

Runs::Runs(Context& context, const Overrides& overrides)
    : context_(context), overrides_(overrides) {
  Model& model = context.model;
  for (const Statement* run : context.program.all(Tag::run)) {
    context.attempt(run->node.span, [&] { add(run->node); });
  }
  for (const std::string& trace : overrides.traces) {
    const Value name = model.terms.name(trace);
    if (std::ranges::count(model.runs, name, &NamedRun::name) > 0) continue;
    model.runs.push_back({name});
    outlines_.emplace_back();
  }
  std::vector<Value> names;
  std::vector<Outline*> lenders;
  for (const NamedRun& run : model.runs) {
    if (!run.path.empty() && outline(names.size()) != nullptr) {
      lenders.push_back(outline(names.size()));
    }
    names.push_back(run.name);
    context.declare_element(model.terms.spelling(model.terms.functor(run.name)), 0);
  }
  context.runs = model.sorts.list("runs", names);
  borrow(context, lenders);
  adopt_time_line();
}

void Runs::add(const Node& statement) {
  Model& model = context_.model;
  const Node& name = statement[0];
  const Node& source = statement[2];
  const Value term = model.terms.name(name.text);
  if (const auto rival = std::ranges::find(model.runs, term, &NamedRun::name);
      rival != model.runs.end()) {
    throw Error(Diagnostic{name.span,
                           fmt::format("there are two runs named `{}`", name.text),
                           "",
                           {{rival->span, "the other is here"}}});
  }
  NamedRun& run = model.runs.emplace_back(NamedRun{.name = term, .span = statement.span});
  std::unique_ptr<Outline>& outline = outlines_.emplace_back();
  const bool is_this = source.is(Tag::name) && source.text == "this";
  // Until its file has been read, any name may be declared there.
  const bool lacked_a_run = std::exchange(context_.lacks_a_run, context_.lacks_a_run || !is_this);
  if (!is_this) {
    if (!source.is(Tag::string)) {
      throw Error(source.span, "a run is of `this`, or of a file whose name is in double quotes");
    }
    run.path = path_named_at(context_.sources, source.span, source.text);
  }
  read_options(statement, run);
  if (is_this || ending_of(run.path) == ".ens") {
    if (!is_this) context_.sources.read(run.path, source.span);
    outline = read_outline(run, is_this);
  }
  context_.lacks_a_run = lacked_a_run;
  if (const Node* until = find_option(statement, Tag::until, "until")) {
    read_end(context_, *until, outline.get(), run);
  }
}

void Runs::read_options(const Node& statement, NamedRun& run) {
  std::vector<Overrides::Assignment>& assignments = run.overrides.parameters;
  for (const Node& option : statement[3].children) {
    if (!option.is(Tag::set)) continue;
    if (std::ranges::count(assignments, option[0].text, &Overrides::Assignment::name) > 0) {
      throw Error(option[0].span, fmt::format("this run sets `{}` twice", option[0].text));
    }
    assignments.push_back(assignment_in(context_, option));
  }
  if (const Node* seed = find_option(statement, Tag::seed, "seed")) {
    const std::int64_t number = constant_in(context_, *seed, Sorts::integers).as_integer();
    if (number < 0) throw Error(seed->span, "a seed cannot be negative");
    run.seed = number;
  }
}

std::unique_ptr<Outline> Runs::read_outline(const NamedRun& run, bool is_this) {
  Overrides changes = run.overrides;
  if (is_this) {
    changes.parameters.insert(changes.parameters.begin(), overrides_.parameters.begin(),
                              overrides_.parameters.end());
  }
  auto outline = std::make_unique<Outline>(
      context_.sources, is_this ? context_.sources[context_.program.file].path : run.path,
      std::move(changes));
  // Errors in this file's own declarations are found again, and are reported once.
  Diagnostics& errors = outline->context.errors;
  if (errors.empty()) return outline;
  std::ranges::move(errors, std::back_inserter(context_.errors));
  throw AlreadyReported();
}

// A file that only compares runs has no time line of its own, and 0 to 100 would cut them short.
void Runs::adopt_time_line() {
  Model& model = context_.model;
  if (!context_.step.statements.empty() || overrides_.end || !is_static(model)) return;
  const Model* shortest = nullptr;
  for (const auto& outline : outlines_) {
    if (outline && (shortest == nullptr || outline->model.end < shortest->end)) {
      shortest = &outline->model;
    }
  }
  if (shortest == nullptr) return;
  model.start = shortest->start;
  model.end = shortest->end;
  model.step = shortest->step;
}

}  // namespace ensue::resolve
