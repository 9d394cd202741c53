#include "report/last_values.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "report/cells.hpp"
#include "report/json.hpp"

namespace ensue {

void LastValues::begin(std::span<const Heading> headings, bool has_named_runs) {
  headings_.assign(headings.begin(), headings.end());
  has_named_runs_ = has_named_runs;
}

void LastValues::begin_run(const RecordedRun& run) { endings_.push_back({run, 0, {}}); }

void LastValues::add(const Row& row) {
  endings_.back().time = row.from;
  endings_.back().values.assign(row.values.begin(), row.values.end());
}

std::string LastValues::text() const {
  constexpr std::size_t widest_aligned = 60;
  std::size_t width = 4;
  for (const Heading& heading : headings_) {
    width = std::max(width, std::min(width_of(heading.name), widest_aligned));
  }
  std::string text;
  const auto begin_line = [&](const std::string& name) {
    text += name + repeated(" ", width + 2 - std::min(width, width_of(name)));
  };
  for (const auto& [run, time, values] : endings_) {
    if (has_named_runs_) text += (text.empty() ? "" : "\n") + printable(run.name) + '\n';
    begin_line("time");
    append_time(text, run.clock, time);
    text += '\n';
    for (std::size_t i = 0; i < values.size(); ++i) {
      begin_line(printable(headings_[i].name));
      if (values[i].is_number()) {
        append_number(text, values[i], headings_[i].type);
      } else {
        const bool is_missing = !values[i].is_definite() && headings_[i].type != Type::truth;
        text += is_missing ? "no value" : printable(run.model->terms.text(values[i]));
      }
      text += '\n';
    }
  }
  return text;
}

std::string LastValues::json_members() const {
  std::string text = has_named_runs_ ? "\"runs\": [" : "";
  for (const Ending& ending : endings_) {
    const Model& model = *ending.run.model;
    if (has_named_runs_) {
      text += fmt::format("{}\n{{\"name\": {},\n", &ending == endings_.data() ? "" : ",",
                          json_string(ending.run.name));
    }
    text += fmt::format("\"parameters\": {},\n\"time\": ", json_parameters(model));
    append_time(text, ending.run.clock, ending.time);
    text += ",\n\"final\": {";
    for (std::size_t i = 0; i < ending.values.size(); ++i) {
      text += (i == 0 ? "" : ",") + json_string(headings_[i].name) + ':';
      append_json(text, ending.values[i], model.terms, headings_[i].type);
    }
    text += has_named_runs_ ? "}}" : "}";
  }
  return has_named_runs_ ? text + "\n]" : text;
}

}  // namespace ensue
