#include "picture/path.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace ensue::picture {

std::string coordinate(double x, double parts) {
  return fmt::format("{}", (std::round(x * parts) / parts) + 0.0);
}

void Path::write(char command, Point point) {
  text_ += command;
  text_ += coordinate(point.x, parts_);
  text_ += ' ';
  text_ += coordinate(point.y);
  anchor_ = point;
  has_pending_ = false;
  most_slope_ = std::numeric_limits<double>::infinity();
  least_slope_ = -most_slope_;
}

void Path::line_to(double x, double y) {
  constexpr double tolerance = 0.12;
  if (!is_down_) {
    is_down_ = true;
    write('M', {x, y});
    return;
  }
  if (has_pending_) {
    const double slope = (y - anchor_.y) / (x - anchor_.x);
    if (slope < least_slope_ || slope > most_slope_) write('L', pending_);
  }
  const double run = x - anchor_.x;
  if (run <= 0) {
    if (y != anchor_.y) write('L', {x, y});
    return;
  }
  least_slope_ = std::max(least_slope_, (y - tolerance - anchor_.y) / run);
  most_slope_ = std::min(most_slope_, (y + tolerance - anchor_.y) / run);
  pending_ = {x, y};
  has_pending_ = true;
}

void Path::lift() {
  if (has_pending_) write('L', pending_);
  is_down_ = false;
}

void Path::add_box(double left, double right, double top, double height) {
  const std::string from = coordinate(left, parts_);
  text_ += fmt::format("M{} {}H{}v{}H{}z", from, coordinate(top), coordinate(right, parts_),
                       coordinate(height), from);
}

}  // namespace ensue::picture
