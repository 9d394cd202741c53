// A lockstep model as a kernel, with what its driver must know to feed it and to read it.
#pragma once

#include <array>
#include <vector>

#include "engine/native/lower/candidates.hpp"
#include "engine/world/timetable.hpp"
#include "trace/observer.hpp"

namespace ensue::native {

/// Where the driver puts what inputs say about some atoms.
struct Socket {
  ArrayId on;
  ArrayId value;
  std::size_t size;
  Word idle;   ///< The value where no input speaks,
  bool keeps;  ///< unless the last one stays.
};

/// An Input, in steps.
struct Feed {
  struct Plug {
    std::uint32_t socket;
    std::uint32_t position;
    Word value;
  };

  std::int64_t from;
  std::int64_t to;
  std::int64_t period;
  std::vector<Plug> plugs = {};
};

/// What some atoms of a state hold, by position from `first`.
struct Outlet {
  StateId state;  ///< `none` for one of Readings.
  Type type;
  std::size_t first;
  std::size_t size;
  /// Places in Kernel::outputs of the value and of the flags unknown, absent and fault.
  std::array<std::uint32_t, 4> outputs = {nothing, nothing, nothing, nothing};
};

struct Blueprint {
  Kernel kernel;
  Layouts layouts;
  std::vector<Socket> sockets;
  std::vector<Feed> feeds;
  std::vector<Outlet> outlets;
  std::vector<ArrayId> varied;  ///< Where a Variation's parameters go, and then its seed.
};

/// The plan must have no lockstep obstacle; any other is thrown. The outlets are for the
/// observer, if there is one, and then for the summaries. The kernel is scheduled.
Blueprint lower_model(World& world, const Timetable& timetable, const Observer* observer,
                      std::span<const ExprId> summaries = {});

/// What is wanted of each of many runs.
struct Readings {
  struct Atom {
    StateId state = none;  ///< `none` for one that this model lacks, which has no value.
    Tuple arguments = {};
  };

  /// Expressions about the whole run: measures, and properties.
  std::vector<ExprId> summaries = {};
  std::vector<Atom> atoms = {};
};

/// For runs that differ. The outlets are the summaries and then the atoms. The kernel is not yet
/// scheduled.
Blueprint lower_runs(World& world, const Timetable& timetable, const Variation& variation,
                     const Readings& readings);

}  // namespace ensue::native
