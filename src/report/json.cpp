#include "report/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "report/cells.hpp"

namespace ensue {
namespace {

constexpr int trace_version = 1;

std::string dumped(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

template <class Iterator>
Hash hash_without_returns(Iterator next, Iterator end) {
  Hash hash = 0;
  for (; next != end; ++next) {
    if (*next != '\r') hash = combine(hash, static_cast<unsigned char>(*next));
  }
  return hash;
}

Hash hash_of_file(const SourceFile& file) {
  std::error_code ignored;
  if (!file.text.empty() || !std::filesystem::is_regular_file(file.path, ignored)) {
    return hash_without_returns(file.text.begin(), file.text.end());
  }
  // A table may be too large to keep, so only its path is known.
  std::ifstream table(file.path, std::ios::binary);
  return hash_without_returns<std::istreambuf_iterator<char>>(table, {});
}

}  // namespace

Hash hash_of(const Sources& sources) {
  Hash hash = 0;
  for (const SourceFile& file : sources) hash = combine(hash, hash_of_file(file));
  return hash;
}

std::string json_string(std::string_view text) { return dumped(text); }

void append_json(std::string& out, Value value, const Terms& terms, Type type) {
  if (value.is_number()) {
    append_number(out, value, type);
  } else if (value.is(Kind::term)) {
    out += json_string(terms.text(value));
  } else {
    out += value.is_true() ? "true" : value.is_false() ? "false" : "null";
  }
}

std::string json_parameters(const Model& model) {
  std::vector<const Parameter*> sorted;
  sorted.reserve(model.parameters.size());
  for (const Parameter& parameter : model.parameters) sorted.push_back(&parameter);
  std::ranges::sort(sorted, {}, &Parameter::name);
  const Terms& terms = model.terms;
  std::string text = "{";
  for (const Parameter* parameter : sorted) {
    if (text.size() > 1) text += ',';
    text += json_string(parameter->name) + ':';
    // A name stands as it is typed after `--set`, without backquotes.
    const Value value = parameter->value;
    if (value.is(Kind::term) && terms.arguments(value).empty()) {
      text += json_string(terms.spelling(terms.functor(value)));
    } else {
      append_json(text, value, terms);
    }
  }
  return text + '}';
}

std::string json_members(const Provenance& provenance) {
  auto options = nlohmann::json::object();
  for (const auto& given : provenance.overrides.parameters) {
    options["set"][given.name] = given.value;
  }
  if (provenance.overrides.end) options["end"] = *provenance.overrides.end;
  if (!provenance.recorded.empty()) options["record"] = provenance.recorded;
  if (provenance.sampling.every > 0) options["every"] = provenance.sampling.every;
  if (provenance.sampling.only_last) options["final"] = true;
  return fmt::format(
      "\"generator\": \"ensue " ENSUE_VERSION
      "\",\n\"model\": {{\"hash\":\"{:016x}\",\"path\":{}}},\n\"seed\": {},\n\"options\": {},\n",
      provenance.hash, json_string(provenance.path), provenance.seed, dumped(options));
}

void JsonWriter::begin(std::span<const Heading> headings, bool has_named_runs) {
  headings_ = headings;
  has_named_runs_ = has_named_runs;
}

void JsonWriter::write_head() {
  static constexpr std::array type_names{"truth", "integer", "real", "term", "any"};
  text_ = fmt::format("{{\n\"format\": \"ensue-trace\",\n\"version\": {},\n{}\"atoms\": [",
                      trace_version, json_members(provenance_));
  for (const Heading& heading : headings_) {
    text_ += &heading == headings_.data() ? "\n" : ",\n";
    text_ +=
        fmt::format(R"({{"name":{},"form":{},"type":"{}","default":)", json_string(heading.name),
                    json_string(heading.form), type_names[static_cast<int>(heading.type)]);
    append_json(text_, heading.fallback, model_->terms, heading.type);
    text_ += '}';
    output_.write_if_large(text_);
  }
  text_ += has_named_runs_ ? "\n],\n\"runs\": [\n" : "\n],\n";
}

void JsonWriter::begin_run(const RecordedRun& run) {
  // The defaults may be terms, so the head has waited for a model.
  if (std::exchange(model_, run.model) == nullptr) {
    write_head();
  } else {
    text_ += ",\n";
  }
  if (has_named_runs_) text_ += fmt::format("{{\n\"name\": {},\n", json_string(run.name));
  const Clock& clock = run.clock;
  text_ += fmt::format(
      "\"parameters\": {},\n"
      "\"time\": {{\"ticks_per_unit\":{},\"start\":{},\"end\":{},\"step\":{}}},\n\"changes\": [",
      json_parameters(*model_), clock.ticks_per_unit, run.sampling.next_step(clock, clock.start),
      clock.end, clock.step);
  has_changes_ = false;
}

void JsonWriter::add(const Row& row) {
  if (row.changed.empty()) return;
  changed_.assign(row.changed.begin(), row.changed.end());
  std::ranges::sort(changed_);
  text_ += std::exchange(has_changes_, true) ? ",\n[" : "\n[";
  append_number(text_, Value::integer(row.from));
  for (const ColumnId id : changed_) {
    text_ += id == changed_.front() ? ",[[" : ",[";
    append_number(text_, Value::integer(id));
    text_ += ',';
    append_json(text_, row.values[id], model_->terms, headings_[id].type);
    text_ += ']';
  }
  text_ += "]]";
  output_.write_if_large(text_);
}

void JsonWriter::end_run() { text_ += has_named_runs_ ? "\n]\n}" : "\n]"; }

void JsonWriter::finish() { output_.write(text_ + (has_named_runs_ ? "\n]\n}\n" : "\n}\n")); }

}  // namespace ensue
