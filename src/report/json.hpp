// A trace as JSON, with what it takes to repeat the run. docs/formats.md gives the layout.
#pragma once

#include <string>
#include <vector>

#include "base/output.hpp"
#include "stored/provenance.hpp"
#include "trace/sink.hpp"

namespace ensue {

/// Of the texts alone, whatever their paths and line endings.
Hash hash_of(const Sources& sources);

class JsonWriter final : public Sink {
 public:
  JsonWriter(Output& output, Provenance provenance)
      : output_(output), provenance_(std::move(provenance)) {}

  void begin(std::span<const Heading> headings, bool has_named_runs) override;
  void begin_run(const RecordedRun& run) override;
  void add(const Row& row) override;
  void end_run() override;
  void finish() override;

 private:
  void write_head();

  Output& output_;
  Provenance provenance_;
  std::span<const Heading> headings_;
  bool has_named_runs_ = false;
  const Model* model_ = nullptr;
  bool has_changes_ = false;
  std::vector<ColumnId> changed_;
  std::string text_;
};

/// In quotes, with escapes.
std::string json_string(std::string_view text);
/// `true`, `false`, a number, a term as a string, or `null`.
void append_json(std::string& out, Value value, const Terms& terms, Type type = Type::any);
/// An object with the value of every parameter.
std::string json_parameters(const Model& model);
/// The members `generator`, `model`, `seed` and `options`, each with a comma after it.
std::string json_members(const Provenance& provenance);

}  // namespace ensue
