// Checks a model's properties, and computes its measures, on traces from anywhere.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/trace.hpp"

namespace ensue {

enum class Verdict : std::uint8_t { holds, fails, undecided, error };

std::string_view name_of(Verdict verdict);

/// What became of one property.
struct Finding {
  struct Binding {
    std::string variable;
    Value value;
  };
  /// Something that a reason rests on.
  struct Reading {
    Span part;
    std::string atom;     ///< `level(1)`. If it is empty, the text of the part names it.
    std::string account;  ///< "= 1.25 at time 3", "has no value"
  };
  /// A part of the formula, and what it comes to.
  struct Reason {
    Span part;
    std::string account;  ///< "is false at time 12"
    std::vector<Reading> readings = {};
  };

  /// An atom that the reasons rest on, for whoever asks further.
  struct Clue {
    Value atom;
    Time time;
    std::uint32_t run;  ///< A place in Model::runs, or `none`.

    bool operator==(const Clue&) const = default;
  };

  const Property* property = nullptr;
  Verdict verdict = Verdict::holds;
  bool is_vacuous = false;  ///< It holds only because its condition never occurred.
  /// Unless it holds: where it first goes wrong, and why.
  std::optional<Time> time = {};
  std::vector<Binding> bindings = {};
  std::vector<Reason> reasons = {};
  std::vector<Clue> clues = {};
  Diagnostics errors = {};

  bool is_as_expected() const {
    return verdict == (property->is_refuted ? Verdict::fails : Verdict::holds);
  }
};

struct Measurement {
  const Measure* measure = nullptr;
  Value value = {};  ///< Canonical. Unknown if it has none, like the first time of what never is.
  Diagnostics errors = {};
};

struct Results {
  std::vector<Measurement> measurements;
  std::vector<Finding> findings;
};

/// The ends of the numbered intervals of an .fm property, rising.
struct Cuts {
  Tick ticks_per_unit = 1;
  std::vector<Tick> ticks;
};

/// Where the checker gets what it reads. It asks only for what a property or measure needs.
struct Evidence {
  /// Of a place in Model::runs, or `none` for the model's own run. It is asked once for each, and
  /// the trace must last until the check is over. An Error goes to whatever reads that run.
  std::function<const Trace&(std::uint32_t run)> trace;
  /// Only for .fm properties.
  std::function<Cuts(const Property&)> cuts = {};
  /// Called now and then in a long check, with the share of this property or measure that is done.
  std::function<void(double)> progress = {};
};

/// By state: whether a property or measure reads it in this run (`none` for the model's own).
std::vector<bool> states_read(const Model& model, std::uint32_t run);

/// An error in one property or measure is its result, and does not stop the others.
Results check(const Model& model, const Evidence& evidence);

}  // namespace ensue
