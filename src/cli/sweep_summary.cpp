#include "cli/sweep_summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/json.hpp"

namespace ensue::cli {
namespace {

using experiment::Tally;

std::string runs_text(std::uint64_t runs) {
  return fmt::format("{} run{}", runs, runs == 1 ? "" : "s");
}

// One counterexample in a million must not round to 100%.
std::string percentage(double share) {
  if (share == 0 || share == 1) return fmt::format("{}%", 100 * share);
  if (share > 0.9995) return "over 99.9%";
  return share < 0.0005 ? "under 0.1%" : fmt::format("{:.1f}%", 100 * share);
}

std::string score_text(const Tally& tally, const Tally::Score& score) {
  std::string text = fmt::format("holds in {} of {} ({}", score[Verdict::holds],
                                 runs_text(tally.runs()), percentage(tally.share(score)));
  if (const auto interval = tally.interval(score)) {
    text += fmt::format("; 95% confidence over seeds: {} to {}", percentage(interval->front()),
                        percentage(interval->back()));
  }
  text += ')';
  if (const auto count = score[Verdict::undecided]) text += fmt::format(", undecided in {}", count);
  if (const auto count = score[Verdict::error]) text += fmt::format(", an error in {}", count);
  return text;
}

}  // namespace

std::string summary_text(const experiment::Sweep& sweep, const Tally& tally, bool colour) {
  const std::uint64_t seeds = sweep.design.seeds();
  std::string text = runs_text(tally.runs());
  if (seeds > 1 && seeds < tally.runs()) {
    text += fmt::format(": {} parameter sets with {} seeds each", tally.runs() / seeds, seeds);
  }
  text += '\n';
  for (std::size_t i = 0; i < tally.scores().size(); ++i) {
    const Tally::Score& score = tally.scores()[i];
    const bool is_refuted = sweep.is_refuted[i];
    const bool is_as_expected = score[is_refuted ? Verdict::fails : Verdict::holds] == tally.runs();
    text += fmt::format("{}{}: {}\n",
                        inked(printable(sweep.study.properties[i]),
                              is_as_expected ? Ink::good : Ink::error, colour),
                        is_refuted ? " (expected to fail)" : "", score_text(tally, score));
    if (!score.first_failure) continue;
    text += "  first counterexample: " + printable(sweep.command_for(*score.first_failure)) + '\n';
  }
  if (const Tally::Errors& errors = tally.errors(); errors.count > 0) {
    text += fmt::format("{}; the first: {}\n  to repeat it: {}\n",
                        inked(runs_text(errors.count) + " with an error", Ink::error, colour),
                        errors.message, printable(sweep.command_for(errors.first)));
  }
  return text;
}

std::string summary_json(const experiment::Sweep& sweep, const Tally& tally) {
  std::string text = fmt::format("{{\"runs\": {}, \"seeds\": {},\n\"properties\": [", tally.runs(),
                                 sweep.design.seeds());
  for (std::size_t i = 0; i < tally.scores().size(); ++i) {
    const Tally::Score& score = tally.scores()[i];
    text += fmt::format("{}\n{{\"name\": {}, \"refuted\": {}", i == 0 ? "" : ",",
                        json_string(sweep.study.properties[i]), sweep.is_refuted[i]);
    for (std::size_t verdict = 0; verdict < score.counts.size(); ++verdict) {
      text += fmt::format(", \"{}\": {}", name_of(static_cast<Verdict>(verdict)),
                          score.counts[verdict]);
    }
    const auto interval = tally.interval(score);
    text += fmt::format(
        R"(, "share": {}, "interval": {}, "counterexample": {}}})", tally.share(score),
        interval ? fmt::format("[{}, {}]", interval->front(), interval->back()) : "null",
        score.first_failure ? json_string(sweep.command_for(*score.first_failure)) : "null");
  }
  const Tally::Errors& errors = tally.errors();
  text += fmt::format("],\n\"errors\": {}", errors.count);
  if (errors.count > 0) {
    text += fmt::format(R"(, "first_error": {{"message": {}, "command": {}}})",
                        json_string(errors.message), json_string(sweep.command_for(errors.first)));
  }
  return text + "}\n";
}

}  // namespace ensue::cli
