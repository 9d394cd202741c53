// The wording of errors in a run. Both engines come here, by way of the event engine.
#pragma once

#include <optional>
#include <string>

#include "engine/world/world.hpp"

namespace ensue {

/// A clause with values for some of its variables.
struct Speaker {
  const Clause* clause;
  std::span<const VariableId> variables = {};
  Values values = {};
};

/// A failure met in a clause under the world's present bindings. `when` is the time, as text.
Diagnostic failure_in(World& world, const Clause& clause, Value failure, const std::string& when);

struct Assertion {
  Speaker speaker;
  Value value;
};

/// The assertions about one atom, of which at least two differ.
Diagnostic conflict_on(const World& world, AtomId atom, const std::vector<Assertion>& assertions,
                       Time when);

/// Of several errors at one instant, keeps one that does not depend on the order of discovery.
class FirstError {
 public:
  void offer(Diagnostic error) {
    if (!first_ || std::tie(error.message, error) < std::tie(first_->message, *first_)) {
      first_ = std::move(error);
    }
  }
  void raise() const {
    if (first_) throw Error(*first_);
  }

 private:
  std::optional<Diagnostic> first_;
};

}  // namespace ensue
