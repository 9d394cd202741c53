// What every picture is made of: a sheet that is filled from the top down, with text, axes, legends
// and the inks. It uses only plain SVG 1.1 attributes, which every converter to PDF understands.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/axis.hpp"
#include "report/sketch.hpp"

namespace ensue::picture {

inline constexpr double font_size = 12;
inline constexpr double small_font_size = 11;
inline constexpr std::string_view faint_ink = "#555";

/// Neighbours differ in hue, in lightness and in their dashes, so any one of those tells them
/// apart.
struct Pen {
  std::string_view colour;
  std::string_view dashes = {};
  double width = 1.5;
  double opacity = 1;

  static Pen number(std::size_t n);
  /// The attributes of a line.
  std::string attributes() const;
};

/// Numbers laid along a line, from the position `from` to the position `to`.
struct Scale {
  Range range;
  double from;
  double to;
  std::vector<Mark> marks = {};

  /// Over just this range, with as many round marks as fit side by side.
  static Scale across(Range range, double left, double right);
  /// Over a range that is widened to round numbers.
  static Scale upward(Range range, double bottom, double top);

  double operator()(double x) const { return from + (range.share_of(x) * (to - from)); }
  /// Of its widest mark.
  double label_width() const;
};

struct LegendEntry {
  std::string label;
  Pen pen;  ///< A very wide one shows a patch of colour.
};

struct Lettering {
  std::string_view anchor = "start";
  double size = font_size;
  double room = 1e4;  ///< Longer text is shortened, and gets a tooltip.
  std::string attributes = {};
};

class Sheet {
 public:
  explicit Sheet(double sheet_width) : width(sheet_width) {}

  void add(std::string_view markup);
  /// `baseline` is where the letters stand.
  void add_text(double x, double baseline, std::string_view text, const Lettering& look = {});
  void add_path(std::string_view outline, std::string_view attributes);

  // These start at `y`, and move it down.
  void add_heading(double left, std::string_view text);
  void add_note(double left, std::string_view text);
  void add_legend(double left, const std::vector<LegendEntry>& entries);
  /// The line, and the marks in a group of the class `marks`.
  void add_axis(const Scale& scale, std::string_view name);

  /// Marks left of `left`, each with a faint line across to `right`.
  void add_levels(const Scale& scale, double left, double right);
  /// A faint line down from each mark, in a group of the class `marks`.
  void add_grid(const Scale& scale, double top, double bottom);

  /// The whole `svg` element, as high as `y`.
  std::string finish(std::string_view title) const;

  const double width;
  double y = 8;

 private:
  std::string body_;
};

}  // namespace ensue::picture
