// The outline of a shape or a curve, as the `d` of an SVG path.
#pragma once

#include <string>

namespace ensue::picture {

/// A coordinate in few characters. `parts` is how many parts of a unit are told apart.
std::string coordinate(double x, double parts = 10);

class Path {
 public:
  /// `zoom` is how far the picture may be stretched sideways without showing the rounding.
  explicit Path(double zoom = 1) : parts_(10 * zoom) {}

  /// Points come from left to right. Those that lie on a straight line, as far as an eye can tell,
  /// are left out; stretching sideways does not change which.
  void line_to(double x, double y);
  /// The next point starts a new line.
  void lift();
  void add_box(double left, double right, double top, double height);

  std::string finish() {
    lift();
    return std::move(text_);
  }

 private:
  struct Point {
    double x;
    double y;
  };

  void write(char command, Point point);

  double parts_;
  std::string text_;
  bool is_down_ = false;
  bool has_pending_ = false;
  Point anchor_{};
  Point pending_{};
  /// A line from the anchor with a slope between these passes close to every point since.
  double least_slope_ = 0;
  double most_slope_ = 0;
};

}  // namespace ensue::picture
