#include "report/comparison.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "report/answer.hpp"
#include "report/json.hpp"

namespace ensue {
namespace {

using explain::Difference;

std::string atoms_text(std::size_t count, std::string_view kind = "") {
  return fmt::format("{} {}atom{}", count, kind, count == 1 ? "" : "s");
}

std::string difference_text(const Difference& difference, const ComparedSides& sides) {
  const auto in_each = [&] {
    const auto in = [&](std::size_t side) {
      const explain::Datum& datum = difference.values[side];
      return (datum.value.is_definite() ? datum.text : "unknown") + " in " + sides.names[side];
    };
    return in(0) + ", but " + in(1);
  };
  const std::string& lacking = sides.names[difference.lacking];
  const std::string others = atoms_text(difference.others, "other ");
  switch (difference.kind) {
    case Difference::Kind::value:
      return fmt::format(
          "at time {}, {} is {}{}", difference.time->text(), difference.name, in_each(),
          difference.others == 0 ? "" : fmt::format("; the traces part on {} too", others));
    case Difference::Kind::missing_atom:
      return fmt::format("{} lacks {}{}", lacking, difference.name,
                         difference.others == 0 ? "" : " and " + others);
    case Difference::Kind::missing_run: return lacking + " lacks this run";
    case Difference::Kind::start: return "the trace starts at " + in_each();
    case Difference::Kind::end: return "the trace ends at " + in_each();
    case Difference::Kind::parameter:
      return fmt::format("the parameter {} is {}", difference.name, in_each());
  }
  return {};
}

}  // namespace

std::string comparison_text(const explain::Comparison& comparison, const ComparedSides& sides,
                            bool colour) {
  std::string text;
  if (comparison.differences.empty()) {
    text = fmt::format("{}: {} and {} agree on {} from time {} to {}",
                       inked(sides.is_rerun ? "confirmed" : "same", Ink::good, colour),
                       printable(sides.names[0]), printable(sides.names[1]),
                       atoms_text(comparison.atoms), comparison.from.text(), comparison.to.text());
    if (comparison.largest_gap > 0)
      text += fmt::format(", to within {:.3g}", comparison.largest_gap);
    text += '\n';
  }
  for (const Difference& difference : comparison.differences) {
    const std::string run = difference.run.empty() ? "" : "in the run " + difference.run + ", ";
    text += inked("different", Ink::error, colour) + ": " +
            printable(run + difference_text(difference, sides)) + '\n';
  }
  const auto only_lacks = [](const Difference& one) {
    return one.kind == Difference::Kind::missing_atom;
  };
  if (!comparison.differences.empty() && comparison.atoms > 0 &&
      std::ranges::all_of(comparison.differences, only_lacks)) {
    text += fmt::format("They agree on the {} that both have, which is all that `--common` asks.\n",
                        atoms_text(comparison.atoms));
  }
  if (comparison.facts > 0) {
    text += fmt::format("Left out as fixed facts, which only a .tr file records: {}.\n",
                        atoms_text(comparison.facts));
  }
  if (sides.has_new_model) text += "The model's files have changed since the run was stored.\n";
  return text;
}

std::string comparison_json(const explain::Comparison& comparison, const ComparedSides& sides) {
  static constexpr std::array kinds{"value", "missing_atom", "missing_run",
                                    "start", "end",          "parameter"};
  std::string out =
      fmt::format(R"({{"same": {}, "a": {}, "b": {}, "atoms": {}, "largest_gap": {})",
                  comparison.differences.empty(), json_string(sides.names[0]),
                  json_string(sides.names[1]), comparison.atoms, comparison.largest_gap);
  if (comparison.facts > 0) out += fmt::format(R"(, "facts_left_out": {})", comparison.facts);
  if (sides.is_rerun) out += fmt::format(R"(, "model_changed": {})", sides.has_new_model);
  out += ", \"differences\": [";
  for (const Difference& difference : comparison.differences) {
    const auto& [kind, run, name, time, values, lacking, others] = difference;
    out += fmt::format(R"({}  {{"kind": "{}", "text": {})", out.ends_with('[') ? "\n" : ",\n",
                       kinds[static_cast<std::size_t>(kind)],
                       json_string(difference_text(difference, sides)));
    if (!run.empty()) out += ", \"run\": " + json_string(run);
    if (time) out += ", \"time\": " + number_text(time->value());
    if (kind == Difference::Kind::parameter) {
      out += ", \"parameter\": " + json_string(name);
    } else if (!name.empty()) {
      out += fmt::format(R"(, "atom": {}, "others": {})", json_string(name), others);
    }
    if (values.empty()) {
      out += lacking == 0 ? R"(, "missing_in": "a")" : R"(, "missing_in": "b")";
    } else {
      append_datum(out += ", \"a\": ", values[0]);
      append_datum(out += ", \"b\": ", values[1]);
    }
    out += '}';
  }
  return out + "]}\n";
}

}  // namespace ensue
