// Tells an observer what has changed in a kernel's outputs since it last looked.
#pragma once

#include "engine/native/kernel/memory.hpp"
#include "engine/native/lower/blueprint.hpp"

namespace ensue::native {

/// What one of Kernel::outputs holds at a position; 0 for `nothing`.
Word output_at(const Kernel& kernel, const Memory& memory, std::uint32_t place,
               std::size_t position);
Value value_at(const Kernel& kernel, const Memory& memory, const Outlet& outlet,
               std::size_t position);

class Readout {
 public:
  Readout(const World& world, const Blueprint& blueprint, const Memory& memory, Observer& observer);

  void report();
  std::vector<Value> summaries() const;

 private:
  /// An atom gets its column when it first leaves its fallback, as on the event engine.
  struct Atom {
    std::uint32_t position;
    ColumnId column;
    Value last;
  };
  struct Tap {
    const Outlet* outlet;
    std::vector<Atom> atoms;  ///< Without those that the observer has declined.
  };

  const World& world_;
  const Blueprint& blueprint_;
  const Memory& memory_;
  Observer& observer_;
  std::vector<Tap> taps_;
  bool has_begun_ = false;
};

}  // namespace ensue::native
