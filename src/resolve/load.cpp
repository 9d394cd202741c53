#include "resolve/load.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resolve/clauses.hpp"
#include "resolve/constants.hpp"
#include "resolve/declarations.hpp"
#include "resolve/definitions.hpp"
#include "resolve/patterns.hpp"
#include "resolve/warnings.hpp"

namespace ensue {
namespace resolve {
namespace {

void read_time_line(Context& context, const Overrides& overrides) {
  Model& model = context.model;
  Span end_span;
  if (!context.step.statements.empty()) {
    const Node& time = context.step.statement();
    end_span = time[1].is_given() ? time[1].span : time.span;
    model.time_span = time.span;
    if (time[0].is_given()) model.start = constant_time(context, time[0]);
    if (time[1].is_given()) model.end = constant_time(context, time[1]);
  }
  const auto check_end = [&](Span span) {
    if (model.end > model.start) return;
    throw Error(span, fmt::format("the run must end after it starts, but goes from {} to {}",
                                  model.start.text(), model.end.text()));
  };
  if (overrides.end) {
    with_option(context, "--end " + *overrides.end, *overrides.end, [&](const Node& node) {
      model.end = constant_time(context, node);
      check_end({});
    });
  }
  check_end(end_span);
}

// `param dt = 0.1` with `time step dt` is natural, but the two must never part.
void check_step(Context& context) {
  context.need(context.step);
  if (!context.declares("dt", Tag::parameter)) return;
  const Node& name = context.find("dt")->statement()[0];
  if (constant_time(context, name) != context.model.step) {
    throw Error(name.span, fmt::format("`dt` is the step, which is {}", context.model.step.text()),
                "to make the parameter the step, write `step dt` in the `time` statement");
  }
}

void resolve_all(Context& context, const Overrides& overrides) {
  assign_parameters(context, overrides);
  if (const Node* time = context.outermost(context.program.all(Tag::time), "`time`")) {
    context.step.statements = {time};
  }
  const std::vector<Declaration*> order = context.in_dependency_order();
  // Sorts come first, because the cases of a definition look among all of them for their own.
  for (const bool only_constants : {true, false}) {
    for (Declaration* next : order) {
      if (only_constants && next->tag != Tag::parameter && next->tag != Tag::sort) continue;
      context.attempt({}, [&] { context.need(*next); });
    }
  }
  context.attempt({}, [&] { check_step(context); });
  context.attempt({}, [&] { read_time_line(context, overrides); });
  add_definitions(context, order);
  add_clauses(context);
  for (const Statement* show : context.program.all(Tag::show)) {
    for (const Node& pattern : show->node.children) {
      context.attempt(pattern.span,
                      [&] { context.model.shown.push_back(shown_pattern(context, pattern)); });
    }
  }
}

// In the order of the text. A function's body can give the same one at each call.
void tidy(Diagnostics& diagnostics) {
  std::ranges::sort(diagnostics);
  const auto repeats = std::ranges::unique(diagnostics);
  diagnostics.erase(repeats.begin(), repeats.end());
}

}  // namespace
}  // namespace resolve

Model load_ens(Sources& sources, const std::string& path, const Overrides& overrides) {
  const resolve::Program program = resolve::read_program(sources, path);
  Model model;
  resolve::Context context(sources, program, model);
  resolve::resolve_all(context, overrides);
  resolve::tidy(context.errors);
  throw_if_errors(context.errors);
  resolve::warn_of_unproduced(model);
  resolve::tidy(model.warnings);
  return model;
}

}  // namespace ensue
