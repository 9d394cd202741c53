// Where a model can rest while its inputs stay as they are. This is a search from many starts, and
// not a proof that there is nothing else.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "experiment/equilibria/stability.hpp"

namespace ensue::experiment {

struct Reading {
  std::string atom;
  Value value;
  bool varies = false;  ///< Along a continuum.
};

struct Equilibrium {
  /// What the rules set, and then the definitions. Of a continuum, this is one point.
  std::vector<Reading> readings;
  std::size_t dimension;  ///< 0 for a point on its own.
  Judgement judgement;
};

struct Equilibria {
  std::vector<Reading> inputs;
  std::vector<Equilibrium> found;  ///< The stable ones first.
  std::size_t starts;
};

struct SearchOptions {
  Time time;  ///< At which the inputs are held.
  std::uint64_t seed = 0;
  std::size_t starts = 0;  ///< 0 for as many as suit the model's size.
  std::function<void(double)> progress = [](double /*share*/) {};
};

/// Throws an Error if the model is not in lockstep, is random or too large, or fails at its start.
Equilibria find_equilibria(const Plan& plan, const SearchOptions& options);

}  // namespace ensue::experiment
