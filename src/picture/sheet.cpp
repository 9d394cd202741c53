#include "picture/sheet.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "picture/markup.hpp"
#include "picture/path.hpp"

namespace ensue::picture {
namespace {

constexpr std::string_view axis_line = R"(fill="none" stroke="#444" stroke-width="0.8")";
constexpr std::string_view grid_line = R"(fill="none" stroke="#e2e2e2" stroke-width="0.7")";
constexpr double line_height = 16;

// Round marks need a range whose ends are neither too close together nor too far apart.
bool takes_round_marks(const Range& range) {
  const double extent = range.high - range.low;
  return extent > 1e-290 && extent < 1e290 &&
         extent > 1e-13 * std::max(std::abs(range.low), std::abs(range.high));
}

std::vector<Mark> marks_at_ends(const Range& range) {
  std::vector<Mark> marks{{range.low, brief_number(range.low, range.high - range.low)}};
  if (range.high == range.low) return marks;
  marks.push_back({range.high, brief_number(range.high, range.high - range.low)});
  return marks;
}

}  // namespace

Pen Pen::number(std::size_t n) {
  // From Okabe and Ito's colours for readers with colour blindness.
  static constexpr std::array colours{"#0072b2", "#d55e00", "#000000", "#009e73",
                                      "#cc79a7", "#e69f00", "#56b4e9"};
  static constexpr std::array patterns{"", "6 2.5", "1.5 2", "8 2 1.5 2", "3 2", "11 3"};
  return {colours[n % colours.size()], patterns[n % patterns.size()]};
}

std::string Pen::attributes() const {
  std::string text = fmt::format(R"(fill="none" stroke="{}" stroke-width="{}")", colour, width);
  if (!dashes.empty()) text += fmt::format(R"( stroke-dasharray="{}")", dashes);
  if (opacity < 1) text += fmt::format(R"( stroke-opacity="{:.2}")", opacity);
  return text;
}

Scale Scale::across(Range range, double left, double right) {
  Scale scale{range, left, right, marks_at_ends(range)};
  if (!takes_round_marks(range)) return scale;
  for (auto most = static_cast<std::size_t>((right - left) / 50); most > 1; --most) {
    scale.marks = marks_between(range.low, range.high, most);
    if ((scale.label_width() + 20) * static_cast<double>(scale.marks.size()) < right - left) break;
  }
  return scale;
}

Scale Scale::upward(Range range, double bottom, double top) {
  if (!range.has_numbers()) return {{0, 1}, bottom, top};
  if (!takes_round_marks(range)) return {range, bottom, top, marks_at_ends(range)};
  const auto most = static_cast<std::size_t>(std::max((bottom - top) / 19, 3.0));
  const double stride = stride_between(range.low, range.high, most);
  // An end that passes a mark by a little does not earn another.
  const Range round{std::floor((range.low / stride) + 0.25) * stride,
                    std::ceil((range.high / stride) - 0.25) * stride};
  range.widen(round);
  return {range, bottom, top, marks_by(stride, range.low, range.high)};
}

double Scale::label_width() const {
  double ems = 0;
  for (const Mark& mark : marks) ems = std::max(ems, ems_of(mark.label));
  return ems * small_font_size;
}

void Sheet::add(std::string_view markup) {
  body_ += markup;
  body_ += '\n';
}

void Sheet::add_text(double x, double baseline, std::string_view text, const Lettering& look) {
  std::string attributes = look.attributes.empty() ? "" : ' ' + look.attributes;
  if (look.anchor != "start") attributes += fmt::format(R"( text-anchor="{}")", look.anchor);
  if (look.size != font_size) attributes += fmt::format(R"( font-size="{}")", look.size);
  const std::string whole = escaped(text);
  const std::string shown = escaped(fitted(text, look.room / look.size));
  add(fmt::format(R"(<text x="{}" y="{}"{}>{}{}</text>)", coordinate(x), coordinate(baseline),
                  attributes, shown, shown == whole ? "" : "<title>" + whole + "</title>"));
}

void Sheet::add_path(std::string_view outline, std::string_view attributes) {
  if (!outline.empty()) add(fmt::format(R"(<path {} d="{}"/>)", attributes, outline));
}

void Sheet::add_heading(double left, std::string_view text) {
  add_text(left, y + 11, text, {.room = width - left - 4});
  y += line_height;
}

void Sheet::add_note(double left, std::string_view text) {
  add_text(left, y + 11, text,
           {.size = small_font_size,
            .room = width - left - 4,
            .attributes = fmt::format(R"(fill="{}")", faint_ink)});
  y += line_height;
}

void Sheet::add_legend(double left, const std::vector<LegendEntry>& entries) {
  if (entries.empty()) return;
  constexpr double sample = 26;
  const double room = width - left - sample - 10;
  double x = left;
  for (const auto& [label, pen] : entries) {
    const double needed = sample + 5 + std::min(ems_of(label) * font_size, room);
    if (x > left && x + needed > width) {
      x = left;
      y += line_height;
    }
    add_path(fmt::format("M{} {}h{}", coordinate(x), coordinate(y + 7), sample), pen.attributes());
    add_text(x + sample + 5, y + 11, label, {.room = room});
    x += needed + 14;
  }
  y += line_height;
}

void Sheet::add_axis(const Scale& scale, std::string_view name) {
  add_path(fmt::format("M{} {}H{}", coordinate(scale.from), coordinate(y), coordinate(scale.to)),
           axis_line);
  add(R"(<g class="marks">)");
  for (const auto& [at, label] : scale.marks) {
    add(fmt::format(R"svg(<g transform="translate({} {})">)svg", coordinate(scale(at)),
                    coordinate(y)));
    add_path("M0 0v4", axis_line);
    add_text(0, 16, label, {.anchor = "middle", .size = small_font_size});
    add("</g>");
  }
  add("</g>");
  y += 22;
  if (name.empty()) return;
  add_text((scale.from + scale.to) / 2, y + 10, name,
           {.anchor = "middle", .room = scale.to - scale.from});
  y += line_height;
}

void Sheet::add_levels(const Scale& scale, double left, double right) {
  std::string lines;
  for (const auto& [at, label] : scale.marks) {
    lines += fmt::format("M{} {}H{}", coordinate(left), coordinate(scale(at)), coordinate(right));
    add_text(left - 6, scale(at) + 3.8, label,
             {.anchor = "end", .size = small_font_size, .room = left - 8});
  }
  add_path(lines, grid_line);
  add_path(fmt::format("M{} {}V{}", coordinate(left), coordinate(scale.from), coordinate(scale.to)),
           axis_line);
}

void Sheet::add_grid(const Scale& scale, double top, double bottom) {
  add(R"(<g class="marks">)");
  for (const Mark& mark : scale.marks) {
    add(fmt::format(R"svg(<g transform="translate({} {})"><path {} d="M0 0v{}"/></g>)svg",
                    coordinate(scale(mark.at)), coordinate(top), grid_line,
                    coordinate(bottom - top)));
  }
  add("</g>");
}

std::string Sheet::finish(std::string_view title) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(font-family="Helvetica, Arial, sans-serif" font-size="{2}" fill="#111" )"
      R"(stroke-linejoin="round" role="img" aria-label="{3}">)"
      "\n"
      R"(<rect width="{0}" height="{1}" fill="#fff"/>)"
      "\n{4}</svg>\n",
      width, std::ceil(y + 4), font_size, escaped(title), body_);
}

}  // namespace ensue::picture
