#include "experiment/specimen.hpp"

#include <algorithm>
#include <cmath>

#include "inquiry/inquiry.hpp"
#include "inquiry/model_file.hpp"

namespace ensue::experiment {

Specimen::Specimen(const Study& study, Values run, std::span<const std::size_t> places)
    : sources(study.sources),
      model(load_model(sources, study.path, study.overrides_with(run))),
      values(places.size()) {
  for (const std::size_t place : places) {
    free.push_back({place, parameter_named(model, study.varied[place])});
  }
}

bool Specimen::take(Values run) {
  for (std::size_t i = 0; i < free.size(); ++i) {
    Parameter& parameter = model.parameters[free[i].parameter];
    const Value value = run[free[i].place];
    if (value.is_number() && value == values[i]) continue;
    if (!value.is_number() || !std::isfinite(value.as_real()) ||
        (parameter.lowest.is_number() && (value.as_real() < parameter.lowest.as_real() ||
                                          value.as_real() > parameter.highest.as_real()))) {
      return false;
    }
    const bool is_real = parameter.value.is(Kind::real);
    const Value typed = is_real ? Value::real(value.as_real() + 0.0) : canonical(value);
    values[i] = typed;
    parameter.value = typed;
  }
  return true;
}

std::size_t parameter_named(const Model& model, const std::string& name) {
  return std::ranges::find(model.parameters, name, &Parameter::name) - model.parameters.begin();
}

}  // namespace ensue::experiment
