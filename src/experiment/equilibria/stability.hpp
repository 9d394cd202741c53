// Whether small disturbances of an equilibrium die out.
//
// An atom whose rule takes d steps is x(t) = f(situation(t - d)), so it stands for d numbers: those
// that are on their way. The eigenvalues are those of the step on all of these. A delay does not
// move an equilibrium, but it can well make it unstable.
#pragma once

#include <cstdint>
#include <string_view>

#include "experiment/equilibria/newton.hpp"

namespace ensue::experiment {

enum class Stability : std::uint8_t {
  stable,
  neutral,  ///< To first order, some disturbance neither grows nor dies out.
  unstable,
  undetermined,
};

std::string_view name_of(Stability stability);

struct Judgement {
  Stability stability = Stability::undetermined;
  /// The factor by which the most lasting disturbance grows in a step: the spectral radius.
  std::optional<double> growth = {};
  std::string remark = {};
};

/// The map's latest step must be that from the equilibrium. In a continuum of some `dimension`,
/// `growth` is that of disturbances across it.
Judgement judge_stability(const StepMap& map, const Slopes& slopes, std::size_t dimension);

}  // namespace ensue::experiment
