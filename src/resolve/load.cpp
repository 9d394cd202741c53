#include "resolve/load.hpp"

#include <algorithm>

#include "resolve/claims.hpp"
#include "resolve/clauses.hpp"
#include "resolve/declarations.hpp"
#include "resolve/patterns.hpp"
#include "resolve/unproduced.hpp"

namespace ensue {
namespace resolve {
namespace {

void add_shown(Context& context) {
  for (const Statement* show : context.program.all(Tag::show)) {
    for (const Node& pattern : show->node.children) {
      context.attempt(pattern.span,
                      [&] { context.model.shown.push_back(shown_pattern(context, pattern)); });
    }
  }
}

std::vector<ExprId> reads_in(const Model& model) {
  std::vector<ExprId> reads;
  for (ExprId id = 0; id < model.exprs.size(); ++id) {
    if (reads_state(model[id].op)) reads.push_back(id);
  }
  return reads;
}

// In the order of the text. A function's body can give the same one at each call.
void tidy(Diagnostics& diagnostics) {
  std::ranges::sort(diagnostics);
  const auto repeats = std::ranges::unique(diagnostics);
  diagnostics.erase(repeats.begin(), repeats.end());
}

ShapedModel load(Sources& sources, const std::string& path, const Overrides& overrides,
                 bool with_claims) {
  const Program program = read_program(sources, path);
  if (sources[program.file].text.find_first_not_of(" \t\r\n") == std::string::npos) {
    throw Error({program.file}, "this file is empty");
  }
  Model model;
  Context context(sources, program, model);
  const std::vector<Declaration*> order = resolve_declarations(context, overrides);
  add_clauses(context);
  add_shown(context);
  std::vector<ExprId> reads = reads_in(model);
  if (with_claims) {
    const Runs runs(context, overrides);
    std::ranges::copy(add_claims(context, runs), std::back_inserter(reads));
    // Only functions that nothing has called are left.
    for (Declaration* next : order) context.attempt({}, [&] { context.need(*next); });
  }
  tidy(context.errors);
  throw_if_errors(context.errors);
  // Where nothing happens, the states are the columns of a stored trace.
  if (context.claims.empty() || !is_static(model)) {
    warn_of_unproduced(model, reads, program.file,
                       "set it in a rule, a `fact`, an `input` or `initially`");
  }
  tidy(model.warnings);
  std::vector<bool> shaping;
  for (const ParameterSource& source : context.parameters) {
    const bool is_number = model.parameters[shaping.size()].value.is_number();
    const bool takes_any = source.sort == none || source.sort == Sorts::numbers;
    shaping.push_back(source.shapes_model || !is_number || !takes_any);
  }
  return {std::move(model), std::move(shaping)};
}

}  // namespace
}  // namespace resolve

Model load_ens(Sources& sources, const std::string& path, const Overrides& overrides) {
  return resolve::load(sources, path, overrides, true).model;
}

Model load_run(Sources& sources, const std::string& path, const Overrides& overrides) {
  return resolve::load(sources, path, overrides, false).model;
}

ShapedModel load_shaped(Sources& sources, const std::string& path, const Overrides& overrides) {
  return resolve::load(sources, path, overrides, true);
}

}  // namespace ensue
