#include "cli/sweep_chart.hpp"

#include <fmt/format.h>

#include <cmath>

#include "table/numbers.hpp"

namespace ensue::cli {
namespace {

/// Parameter sets times outcomes. Unlike the rows, these are all kept.
constexpr std::uint64_t most_points_drawn = 4'000'000;

picture::Varied varied_along(const experiment::Axis& axis, const experiment::Words& words) {
  picture::Varied varied{fmt::format("{}", fmt::join(axis.names, ", ")), {}};
  for (std::uint64_t point = 0; point < axis.size; ++point) {
    std::vector<std::string> texts;
    for (std::size_t name = 0; name < axis.names.size(); ++name) {
      const Value value = axis.at(point, name);
      texts.push_back(words.text(value));
      if (axis.names.size() == 1 && value.is_number()) varied.numbers.push_back(value.as_real());
    }
    if (texts.empty() && !axis.seeds.empty()) texts.push_back(std::to_string(axis.seeds[point]));
    varied.labels.push_back(fmt::format("{}", fmt::join(texts, ", ")));
  }
  if (varied.numbers.size() < axis.size) varied.numbers.clear();
  if (varied.name.empty()) varied.name = "seed";
  return varied;
}

picture::SweepPicture picture_of(const experiment::Sweep& sweep) {
  const experiment::Study& study = sweep.study;
  std::vector<picture::Outcome> outcomes;
  for (const auto* names : {&study.measures, &study.atoms, &study.properties}) {
    for (const std::string& name : *names) outcomes.push_back({name, names == &study.properties});
  }
  const std::uint64_t sets = sweep.design.runs() / sweep.design.seeds();
  if (sets * std::max<std::size_t>(outcomes.size(), 1) > most_points_drawn) {
    throw Error({},
                fmt::format("the picture would have {} points in each of {} outcomes, and the "
                            "limit is {} in all",
                            sets, outcomes.size(), most_points_drawn),
                "take larger steps, or write only a .csv file");
  }
  std::vector<picture::Varied> varied;
  for (const experiment::Axis& axis : sweep.design.axes()) {
    // An .lt file's own runs leave an empty axis where the options choose among them.
    if (axis.names.empty() && axis.seeds.empty()) continue;
    varied.push_back(varied_along(axis, study.words));
  }
  return {std::move(varied), std::move(outcomes)};
}

}  // namespace

SweepChart::SweepChart(const experiment::Sweep& sweep, Output& output)
    : output_(output),
      numbers_(sweep.study.width()),
      outcomes_(numbers_ + sweep.study.properties.size()),
      picture_(picture_of(sweep)) {}

void SweepChart::add(std::uint64_t set, std::string_view row) {
  row_.split(row, ',');
  if (row_.cells.size() <= outcomes_.size()) return;
  const auto cells = std::span(row_.cells).last(outcomes_.size() + 1);
  for (std::size_t i = 0; i < numbers_; ++i) {
    const std::optional<Value> number = plain_number(cells[i]);
    outcomes_[i] = number ? number->as_real() : NAN;
  }
  for (std::size_t i = numbers_; i < outcomes_.size(); ++i) {
    outcomes_[i] = cells[i] == name_of(Verdict::holds)   ? 1
                   : cells[i] == name_of(Verdict::fails) ? 0
                                                         : NAN;
  }
  picture_.add(set, outcomes_);
}

}  // namespace ensue::cli
