// What a run came to, as text: the form in which engines are compared with each other, with the
// reference evaluator and with the papers' data. Reals are written so that they read back to the
// same double, so equal text means equal bits.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/simulate.hpp"

namespace ensue::testing {

struct Change {
  Time from;
  std::string value;
};

struct Course {
  std::string fallback;
  std::vector<Change> changes = {};

  /// Notes a change, unless it holds this already.
  void hold(Time from, std::string value);
  const std::string& at(Time time) const;
};

struct Outcome {
  std::map<std::string, Course> atoms;
  Time reached;                       ///< The end of the run, or the instant of its error.
  std::string error;                  ///< Empty if there was none.
  Engine engine = Engine::automatic;  ///< The one that finished it.

  Course& course(const Model& model, StateId state, Values arguments);
  /// Throws if the atom never left its fallback, or has no number then.
  double number(const std::string& atom, Time time) const;
};

std::string value_text(const Model& model, Value value);

/// An engine may skip work that nobody looks at, so tests look in more than one way.
enum class Sight : std::uint8_t { everything, last_step, every_other_state };

Outcome run_on(const Plan& plan, const RunOptions& options, Sight sight = Sight::everything);

/// Where two runs first part, in words; empty if they never do. Errors count by their instant.
std::string first_difference(const Outcome& a, const Outcome& b);

}  // namespace ensue::testing
