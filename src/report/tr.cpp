#include "report/tr.hpp"

#include <filesystem>

namespace ensue {
namespace {

// Narrows a closed-world pattern to what a recorded pattern matches too; false if that is nothing.
// An atom that was left out must not read as false.
bool narrow(legacy::Term& closed, const Pattern& wanted, const Terms& terms) {
  if (wanted.shape == Pattern::Shape::wildcard) return true;
  if (wanted.shape == Pattern::Shape::constant) {
    const legacy::Term constant = legacy::term_of(wanted.constant, terms);
    if (closed.is_wildcard()) closed = constant;
    return closed == constant;
  }
  const std::string& name = terms.spelling(wanted.functor);
  const legacy::Term any{.name = "_", .shape = legacy::Term::Shape::wildcard};
  if (closed.is_wildcard()) closed = {name, std::vector(wanted.arguments.size(), any)};
  if (!closed.is(name) || closed.arguments.size() < wanted.arguments.size()) return false;
  for (std::size_t i = 0; i < wanted.arguments.size(); ++i) {
    if (!narrow(closed.arguments[i], wanted.arguments[i], terms)) return false;
  }
  return true;
}

// `cwa(_)` covers every arity, which no narrower pattern can say at once.
std::vector<legacy::Term> closed_world(const Model& model, const legacy::Leadsto* leadsto,
                                       bool is_narrowed) {
  if (leadsto == nullptr) return legacy::closed_states(model);
  std::vector<legacy::Term> patterns;
  for (const legacy::Term& entry : leadsto->specification.closed) {
    if (is_narrowed && entry[0].is_wildcard()) return legacy::closed_states(model);
    patterns.push_back(entry[0]);
  }
  return patterns;
}

}  // namespace

TrRecorder::TrRecorder(const std::string& path, const legacy::Leadsto* leadsto)
    : leadsto_(leadsto), file_{.source = std::filesystem::path(path).filename()} {
  if (leadsto == nullptr) return;
  file_.hints = leadsto->specification.hints;
  if (leadsto->specification.model) file_.family = (*leadsto->specification.model)[0];
}

Observer& TrRecorder::observe(const Model& model, const std::vector<Pattern>& wanted) {
  legacy::History& history = file_.traces.emplace_back(model.terms);
  if (leadsto_ != nullptr) history.name = leadsto_->runs[file_.traces.size() - 1].name;
  for (const legacy::Term& closed : closed_world(model, leadsto_, !wanted.empty())) {
    if (wanted.empty()) history.close(closed);
    for (const Pattern& pattern : wanted) {
      if (legacy::Term both = closed; narrow(both, pattern, model.terms)) history.close(both);
    }
  }
  return chronicler_.emplace(model, history, wanted);
}

void TrRecorder::write(Output& output) const {
  legacy::write_tr(file_, [&](std::string_view piece) { output.write(piece); });
}

}  // namespace ensue
