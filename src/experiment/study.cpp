#include "experiment/study.hpp"

#include <algorithm>

#include "inquiry/model_file.hpp"
#include "legacy/convert/convert.hpp"
#include "resolve/load.hpp"

namespace ensue::experiment {

Value Words::add(std::string word) {
  words_.push_back(std::move(word));
  return Value::term(words_.size() - 1);
}

std::string Words::text(Value value) const {
  if (value.is(Kind::term)) return words_[value.as_term()];
  const std::string text = number_text(value);
  const bool looks_whole = value.is(Kind::real) && text.find_first_of(".e") == std::string::npos;
  return looks_whole ? text + ".0" : text;
}

Overrides Study::overrides_with(Values values) const {
  Overrides all = overrides;
  for (std::size_t i = 0; i < values.size(); ++i) {
    all.parameters.push_back({varied[i], words.text(values[i])});
  }
  return all;
}

void Outcomes::reset(const Study& study, std::size_t runs) {
  values.assign(runs * study.width(), Value());
  verdicts.assign(runs * study.properties.size(), Verdict::error);
  failures.clear();
  words.clear();
}

Diagnostics Outcomes::keep(const Study& study, std::size_t run, const Results& results,
                           const Terms& terms) {
  Diagnostics errors;
  for (std::size_t i = 0; i < results.measurements.size(); ++i) {
    keep(study, run, i, results.measurements[i].value, terms);
    if (errors.empty()) errors = results.measurements[i].errors;
  }
  for (std::size_t i = 0; i < results.findings.size(); ++i) {
    verdicts[(run * study.properties.size()) + i] = results.findings[i].verdict;
    if (errors.empty()) errors = results.findings[i].errors;
  }
  return errors;
}

void Outcomes::forget(const Study& study, std::size_t run) {
  std::fill_n(values.data() + (run * study.width()), study.width(), Value());
  std::fill_n(verdicts.data() + (run * study.properties.size()), study.properties.size(),
              Verdict::error);
}

Model load_with_values(Sources& sources, const std::string& path, const Overrides& overrides) {
  if (!is_leadsto(path)) return load_ens(sources, path, overrides);
  const ModelFile file(sources, path, overrides);
  file.require_one_run();
  const std::string name = path + " (converted)";
  sources.add(name, legacy::convert_to_ens(sources, *file.leadsto()));
  Model model = load_ens(sources, name);
  model.warnings = file.warnings();
  return model;
}

}  // namespace ensue::experiment
