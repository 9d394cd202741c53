// A figure drawn as in the LEADSTO literature: a bar for each atom that is true or false, the names
// that a state takes, and curves, all on one time axis.
//
// The same drawing serves a file and a page. A page's script zooms by stretching what has the class
// `timed`, moving what has the class `placed`, and renewing the groups of the class `marks`.
#pragma once

#include "picture/figure.hpp"
#include "picture/sheet.hpp"

namespace ensue::picture {

struct Timeline {
  /// Where a series lies, for a page to find what is under the pointer.
  struct Place {
    const Track* track;
    const Series* series;
    Scale height;
    std::string_view colour;
  };

  std::string svg;
  Scale time;
  std::vector<Place> places;
};

/// It points into the figure.
Timeline draw_timeline(const Figure& figure, Medium medium);

}  // namespace ensue::picture
