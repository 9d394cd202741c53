#include "check/check.hpp"

#include "check/checker.hpp"

namespace ensue {

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 4> names{"holds", "fails", "undecided", "error"};
  return names[static_cast<std::size_t>(verdict)];
}

std::vector<bool> states_read(const Model& model, std::uint32_t run) {
  checking::Dependence dependence(model);
  std::vector<bool> states(model.states.size());
  const auto note = [&](ExprId read, ExprId name) {
    const bool is_other = run != none && name != none && model[name].op == Op::constant &&
                          model[name].constant != model.runs[run].name;
    if ((name == none) == (run == none) && !is_other) states[model[read].ref] = true;
  };
  for (const Property& property : model.properties) {
    if (property.formula != none) dependence.for_each_read(property.formula, note);
  }
  for (const Measure& measure : model.measures) dependence.for_each_read(measure.value, note);
  return states;
}

Results check(const Model& model, const Evidence& evidence) {
  checking::Checker checker(model, evidence);
  Results results;
  for (const Measure& measure : model.measures) {
    results.measurements.push_back(checker.measure(measure));
  }
  for (const Property& property : model.properties) {
    results.findings.push_back(checker.judge(property));
  }
  return results;
}

}  // namespace ensue
