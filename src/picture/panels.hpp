// Which curves of a figure share an axis, and how they are told apart.
#pragma once

#include <vector>

#include "picture/figure.hpp"
#include "picture/sheet.hpp"

namespace ensue::picture {

struct Panel {
  struct Curve {
    const Track* track;
    const Series* series;
    Pen pen;
  };

  std::string heading = {};  ///< Empty where the legend names the atoms.
  std::vector<LegendEntry> legend = {};
  std::vector<Curve> curves = {};
  Range range = {};
};

/// In one run, the atoms of a state share panels, with a pen each. With several runs a pen stands
/// for a run, so each atom has its own panel. Either way, a state with very many atoms is drawn as
/// one bundle of thin lines.
std::vector<Panel> panels_of(const Figure& figure);

}  // namespace ensue::picture
