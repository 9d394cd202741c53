#include "experiment/sweep/rows.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.hpp"
#include "report/cells.hpp"
#include "report/csv.hpp"

namespace ensue::experiment {
namespace {

constexpr std::array all_verdicts{Verdict::holds, Verdict::fails, Verdict::undecided,
                                  Verdict::error};

// Always in quotes, with none inside, so that a row can be read from its end.
std::string error_cell(const std::string& message) {
  std::string text = printable(message);
  std::ranges::replace(text, '"', '\'');
  // A spreadsheet would take it for a formula.
  if (text.find_first_of("=+-@") == 0) text.insert(0, "in ");
  return '"' + text + '"';
}

void append_value(std::string& text, Value value, const Words& words) {
  if (value.is_number()) {
    append_number(text, value, value.is(Kind::real) ? Type::real : Type::any);
  } else if (value.is(Kind::truth)) {
    text += value.is_true() ? '1' : '0';
  } else if (value.is(Kind::term)) {
    text += csv_field(printable(words.text(value)));
  }
}

}  // namespace

std::string header_of(const Study& study) {
  std::vector<std::string> names = study.varied;
  for (const auto* more : {&study.measures, &study.atoms, &study.properties}) {
    for (std::string name : *more) {
      while (std::ranges::count(names, name) > 0) name += '_';
      names.push_back(name);
    }
  }
  // The model's own names come first.
  const auto unused = [&](std::string name) {
    while (std::ranges::count(names, name) > 0) name += '_';
    return name;
  };
  names.insert(names.begin() + std::ssize(study.varied), unused("seed"));
  std::string header;
  for (const std::string& name : names) header += csv_field(printable(name)) + ',';
  return header + unused("error") + '\n';
}

void RowWriter::append_key(std::string& text, const Batch& batch, std::size_t run) {
  const Value* next = batch.values.data() + (run * cells_.size());
  for (Cell& cell : cells_) {
    if (const Value value = *next++; value != cell.value) {
      cell.value = value;
      cell.text.clear();
      if (value.is(Kind::real) && canonical(value) != value) {
        cell.text = study_.words.text(value);
      } else {
        append_value(cell.text, value, study_.words);
      }
      cell.text += ',';
    }
    text += cell.text;
  }
  std::array<char, 24> seed;
  char* end = std::to_chars(seed.begin(), seed.end() - 1, batch.seeds[run]).ptr;
  *end++ = ',';
  text.append(seed.data(), end - seed.data());
}

void RowWriter::append_rows(std::string& text, const Batch& batch, const Outcomes& outcomes) {
  const std::size_t width = study_.width();
  auto value = outcomes.values.begin();
  auto verdict = outcomes.verdicts.begin();
  auto failure = outcomes.failures.begin();
  for (std::size_t run = 0; run < batch.size(); ++run) {
    append_key(text, batch, run);
    for (std::size_t i = 0; i < width; ++i) {
      append_value(text, *value++, outcomes.words);
      text += ',';
    }
    for (std::size_t i = 0; i < study_.properties.size(); ++i) {
      text += name_of(*verdict++);
      text += ',';
    }
    if (failure != outcomes.failures.end() && failure->run == run) {
      text += error_cell((failure++)->message);
    }
    text += '\n';
  }
}

std::optional<std::string_view> read_verdicts(std::string_view row, std::span<Verdict> verdicts) {
  std::string_view error;
  if (row.size() > 2 && row.ends_with('"')) {
    const std::size_t opening = row.rfind('"', row.size() - 2);
    if (opening == std::string_view::npos) return std::nullopt;
    error = row.substr(opening + 1, row.size() - opening - 2);
    row = row.substr(0, opening);
  }
  for (std::size_t i = verdicts.size(); row.ends_with(',');) {
    if (i == 0) return error;
    row.remove_suffix(1);
    const auto* found = std::ranges::find_if(
        all_verdicts, [&](Verdict verdict) { return row.ends_with(name_of(verdict)); });
    if (found == all_verdicts.end()) break;
    verdicts[--i] = *found;
    row.remove_suffix(name_of(*found).size());
  }
  return std::nullopt;
}

}  // namespace ensue::experiment
