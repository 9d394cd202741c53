// Runs a model, and gives what each atom held as text that is easy to write down in a test.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/simulate.hpp"

namespace ensue::testing {

/// Atoms are named as in a CSV header: `at(ann)`. Unknown, or no value, is written `none`.
class Histories : private Observer {
 public:
  Histories(const Plan& plan, const RunOptions& options);

  /// Its first value, then each change with its time: "false, 3 true, 8 false".
  std::string text(const std::string& atom) const;
  std::string text_at(const std::string& atom, double time) const;

  bool operator==(const Histories& other) const { return all() == other.all(); }

 private:
  using Changes = std::vector<std::pair<Tick, Value>>;
  struct Column {
    Value fallback;
    Value current;
    Changes changes;
  };

  void begin(const Clock& clock) override { clock_ = clock; }
  bool follows(StateId state) const override;
  ColumnId column(StateId state, Values arguments) override;
  Tick next_wanted(Tick now) const override { return now; }
  void set(ColumnId column, Value value) override { columns_[column].current = canonical(value); }
  void clear() override;
  void hold(Tick from, Tick to) override;
  void finish() override {}

  Changes changes_of(const std::string& atom) const;
  std::string spelling(Value value) const;
  /// Of the atoms that ever leave their fallback.
  std::map<std::string, std::string> all() const;

  const Model& model_;
  Clock clock_;
  std::vector<Column> columns_;
  std::map<std::string, ColumnId> by_name_;
};

}  // namespace ensue::testing
