#include "picture/timeline.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <map>
#include <set>

#include "picture/markup.hpp"
#include "picture/panels.hpp"
#include "picture/path.hpp"

namespace ensue::picture {
namespace {

/// A tall picture repeats its time axis about this often.
constexpr double between_axes = 620;
constexpr std::size_t most_flags_named = 8;
constexpr std::size_t most_names_on_row = 300;
constexpr std::string_view false_colour = "#b9c4cc";
constexpr std::string_view flag_colour = "#b3261e";
/// Pale enough to write on. The first few differ in lightness too.
constexpr std::array name_colours{"#bfe0f5", "#f2b866", "#f7f3b5", "#7fcfb4",
                                  "#ecd0e0", "#b5b5b5", "#8fb4dc", "#f0a58a"};

class TimelinePainter {
 public:
  TimelinePainter(const Figure& figure, Medium medium)
      : figure_(figure),
        is_page_(medium == Medium::page),
        zoom_(is_page_ ? 1000 : 1),
        sheet_(is_page_ ? 920 : 720),
        panels_(panels_of(figure)) {
    for (const Track& track : figure.tracks) {
      if (track.look == Track::Look::curve) continue;
      rows_.push_back(&track);
      if (ems_of(track.atom) * font_size > sheet_.width * 0.3) long_named_.insert(track.state);
    }
  }

  Timeline paint() && {
    if (figure_.tracks.empty()) {
      sheet_.add_note(8, "Nothing is drawn: no atom is shown.");
      return {sheet_.finish(figure_.title), {{0, 1}, 0, 1}, {}};
    }
    lay_out();
    add_run_legend();
    const double flags_top = sheet_.y;
    sheet_.y += 14 * static_cast<double>(std::min(figure_.flags.size(), most_flags_named));
    add_rows();
    for (const Panel& panel : panels_) add_panel(panel);
    add_flags(flags_top);
    sheet_.add_axis(time_, "time");
    add_key();
    return {sheet_.finish(figure_.title), std::move(time_), std::move(places_)};
  }

 private:
  double panel_height() const {
    const std::size_t count = panels_.size();
    return count == 1 ? 230 : count == 2 ? 150 : count <= 4 ? 100 : 76;
  }

  // Cut down to the margin, long names would look alike, so they go above their rows. The others of
  // their state follow suit, or it would be unclear to which row a name belongs.
  bool has_long_name(const Track& row) const { return long_named_.contains(row.state); }

  void lay_out() {
    double left = 36;
    for (const Track* row : rows_) {
      if (!has_long_name(*row)) left = std::max(left, (ems_of(row->atom) * font_size) + 14);
    }
    for (const Panel& panel : panels_) {
      left = std::max(left, Scale::upward(panel.range, panel_height(), 0).label_width() + 14);
    }
    left = std::ceil(left);
    // The marks at the ends stick out by half their width.
    const double overhang =
        (Scale::across(figure_.time(), left, sheet_.width).label_width() / 2) + 4;
    time_ = Scale::across(figure_.time(), std::max(left, overhang),
                          std::floor(sheet_.width - std::max(overhang, 14.0)));
    if (!is_page_) return;
    sheet_.add(
        fmt::format(R"(<clipPath id="plot"><rect x="{}" width="{}" height="1e6"/></clipPath>)",
                    coordinate(time_.from), coordinate(time_.to - time_.from)));
  }

  void add_run_legend() {
    if (figure_.runs.size() < 2) return;
    std::vector<LegendEntry> entries;
    entries.reserve(figure_.runs.size());
    for (const Figure::Run& run : figure_.runs) {
      entries.push_back({run.name, Pen::number(entries.size())});
    }
    sheet_.add_legend(time_.from, entries);
    sheet_.y += 6;
  }

  void add_timed(Path& path, const std::string& attributes) {
    const std::string outline = path.finish();
    if (outline.empty()) return;
    if (is_page_) sheet_.add(R"svg(<g clip-path="url(#plot)">)svg");
    sheet_.add_path(outline, is_page_ ? attributes + R"( class="timed")" : attributes);
    if (is_page_) sheet_.add("</g>");
  }

  void repeat_axis_if_due() {
    if (sheet_.y - last_axis_ < between_axes) return;
    sheet_.add_axis(time_, "");
    last_axis_ = sheet_.y += 4;
  }

  double end_of(const Series& series, std::size_t i) const {
    return i + 1 < series.times.size() ? series.times[i + 1] : figure_.runs[series.run].end;
  }

  double lane_height(const Track& row) const {
    if (row.look == Track::Look::names) return 18;
    return figure_.runs.size() > 1 ? 8 : rows_.size() > 60 ? 14 : 18;
  }

  // Each run has a lane in the row.
  double row_height(const Track& row) const {
    const auto lanes = static_cast<double>(figure_.runs.size());
    return (lane_height(row) * lanes) + (lanes > 1 ? 8 : 0) + (has_long_name(row) ? 20 : 0);
  }

  void add_rows() {
    for (std::size_t from = 0, to = 0; from < rows_.size(); from = to) {
      repeat_axis_if_due();
      double bottom = sheet_.y;
      // A few rows that are left over stay with the others.
      while (to < rows_.size() && (bottom - last_axis_ < between_axes || to + 6 > rows_.size())) {
        bottom += row_height(*rows_[to++]);
      }
      sheet_.add_grid(time_, sheet_.y, bottom + 4);
      for (std::size_t i = from; i < to; ++i) add_row(*rows_[i]);
      sheet_.y += 4;
    }
  }

  void add_row(const Track& row) {
    const double bottom = sheet_.y + row_height(row);
    const double lane = lane_height(row);
    const bool has_lanes = figure_.runs.size() > 1;
    if (has_long_name(row)) {
      sheet_.add_text(time_.from, sheet_.y + 16, row.atom, {.room = sheet_.width - time_.from});
      sheet_.y += 20;
    } else {
      sheet_.add_text(time_.from - 8, ((sheet_.y + bottom) / 2) + 4, row.atom, {.anchor = "end"});
    }
    for (const Series& series : row.series) {
      const double top = sheet_.y + (has_lanes ? 4 : 0) + (lane * static_cast<double>(series.run));
      const std::string_view colour = Pen::number(series.run).colour;
      places_.push_back({&row, &series, {{0, 1}, top + lane, top}, colour});
      if (row.look == Track::Look::truth) {
        const double gap = std::floor(lane / 5);
        add_stretches(series, 0, top + (lane / 2) - 1, 2, false_colour, "");
        add_stretches(series, 1, top + gap, lane - (2 * gap), colour, colour);
      } else {
        add_named_stretches(row, series, top);
      }
    }
    sheet_.y = bottom;
  }

  // An outline keeps the briefest stretch in sight.
  static std::string box_attributes(std::string_view fill, std::string_view outline) {
    if (outline.empty()) return fmt::format(R"(fill="{}")", fill);
    return fmt::format(R"(fill="{}" stroke="{}" stroke-width="0.5")", fill, outline);
  }

  void add_stretches(const Series& series, double value, double top, double height,
                     std::string_view fill, std::string_view outline) {
    Path path(zoom_);
    for (std::size_t i = 0; i < series.times.size(); ++i) {
      if (series.values[i] != value) continue;
      const double left = time_(series.times[i]);
      // A gap that nobody could see is closed.
      while (i + 2 < series.times.size() && series.values[i + 2] == value &&
             (time_(series.times[i + 2]) - time_(series.times[i + 1])) * zoom_ < 0.4) {
        i += 2;
      }
      path.add_box(left, time_(end_of(series, i)), top, height);
    }
    add_timed(path, box_attributes(fill, outline));
  }

  // A name has one colour throughout the figure.
  std::size_t colour_number(const std::string& name) {
    return name_numbers_.try_emplace(name, name_numbers_.size()).first->second;
  }

  void add_named_stretches(const Track& row, const Series& series, double top) {
    std::vector<Path> paths(name_colours.size(), Path(zoom_));
    const auto name_at = [&](std::size_t i) -> const std::string& {
      return row.names[static_cast<std::size_t>(series.values[i])];
    };
    std::vector<std::size_t> stretches;
    for (std::size_t i = 0; i < series.times.size(); ++i) {
      if (std::isnan(series.values[i])) continue;
      stretches.push_back(i);
      paths[colour_number(name_at(i)) % paths.size()].add_box(
          time_(series.times[i]), time_(end_of(series, i)), top + 2, 14);
    }
    const bool is_crowded = stretches.size() > most_names_on_row;
    for (std::size_t i = 0; i < paths.size(); ++i) {
      add_timed(paths[i], box_attributes(name_colours[i], is_crowded ? "" : "#555"));
    }
    for (const std::size_t i : stretches) {
      const double left = time_(series.times[i]);
      const double right = time_(end_of(series, i));
      const double needed = (ems_of(name_at(i)) * small_font_size) + 4;
      const bool fits = needed <= right - left || right - left > 80;
      has_unnamed_stretch_ |= !fits;
      if (!fits && (!is_page_ || is_crowded)) continue;
      Lettering look{.anchor = "middle", .size = small_font_size};
      if (fits) look.room = right - left - 4;
      if (is_page_) {
        look.attributes = fmt::format(
            R"(class="placed" data-from="{}" data-to="{}" data-needs="{:.0f}"{})", series.times[i],
            end_of(series, i), std::min(needed, look.room), fits ? "" : R"( display="none")");
      }
      sheet_.add_text((left + right) / 2, top + 12.8, name_at(i), look);
    }
  }

  void add_panel(const Panel& panel) {
    repeat_axis_if_due();
    sheet_.y += 8;
    const std::string suffix = panel.range.has_numbers() ? "" : " (no value)";
    if (panel.legend.size() > 1) {
      sheet_.add_legend(time_.from, panel.legend);
    } else {
      sheet_.add_heading(time_.from,
                         (panel.legend.empty() ? panel.heading : panel.legend[0].label) + suffix);
    }
    const double top = sheet_.y + 7;
    const double bottom = top + (panel.range.low < panel.range.high ? panel_height() : 24);
    const Scale height = Scale::upward(panel.range, bottom, top);
    sheet_.add_grid(time_, top, bottom);
    sheet_.add_levels(height, time_.from, time_.to);
    for (const auto& [track, series, pen] : panel.curves) {
      Path path = curve_of(*series, height);
      add_timed(path, pen.attributes());
      places_.push_back({track, series, height, pen.colour});
    }
    sheet_.y = bottom + 6;
  }

  // A value holds until the next, so a curve is a staircase. But stairs that are too narrow to make
  // out would only fray the line, so where a value changes at every such step they are smoothed.
  Path curve_of(const Series& series, const Scale& height) const {
    const Figure::Run& run = figure_.runs[series.run];
    const double step = time_(run.start + run.step) - time_(run.start);
    const double smooth_below = std::max(step < 4 ? step * 1.01 : 0, series.blur > 0 ? 1.0 : 0);
    Path path(zoom_);
    for (std::size_t i = 0; i < series.times.size(); ++i) {
      if (std::isnan(series.values[i])) {
        path.lift();
        continue;
      }
      const double left = time_(series.times[i]);
      const double right = time_(end_of(series, i));
      const double y = height(series.values[i]);
      const bool goes_on = i + 1 < series.times.size() && !std::isnan(series.values[i + 1]);
      path.line_to(left, y);
      if (!goes_on || right - left > smooth_below) path.line_to(right, y);
    }
    return path;
  }

  void add_flags(double top) {
    for (std::size_t i = 0; i < figure_.flags.size(); ++i) {
      const auto& [time, label] = figure_.flags[i];
      const double y = top + (14 * static_cast<double>(std::min(i, most_flags_named)));
      const bool points_left = time_(time) > (time_.from + time_.to) / 2;
      sheet_.add(
          fmt::format(R"svg(<g class="placed flag" data-at="{}" transform="translate({})">)svg",
                      time, coordinate(time_(time))));
      sheet_.add_path(fmt::format("M0 {}V{}", coordinate(y), coordinate(sheet_.y)),
                      Pen{flag_colour, "4 3", 1}.attributes());
      if (i < most_flags_named) {
        sheet_.add_text(points_left ? -5 : 5, y + 9, label,
                        {points_left ? "end" : "start", small_font_size,
                         (time_.to - time_.from) / 2, fmt::format(R"(fill="{}")", flag_colour)});
      }
      sheet_.add("</g>");
    }
  }

  void add_key() {
    std::vector<LegendEntry> entries;
    if (std::ranges::count(rows_, Track::Look::truth, &Track::look) > 0) {
      entries.push_back(
          {"true", {figure_.runs.size() > 1 ? faint_ink : Pen::number(0).colour, "", 9}});
      entries.push_back({"false", {false_colour, "", 2}});
    }
    if (has_unnamed_stretch_ && name_numbers_.size() <= name_colours.size()) {
      for (const auto& [name, number] : name_numbers_) {
        entries.push_back({name, {name_colours[number], "", 10}});
      }
    }
    sheet_.add_legend(time_.from, entries);
    if (figure_.runs.size() > 1 && !rows_.empty()) {
      sheet_.add_note(time_.from, "Each row has a lane for each run, in the order of the legend.");
    }
    if (figure_.lacks_atoms) {
      sheet_.add_note(time_.from,
                      fmt::format("Only {} atoms are drawn; choose others with --record.",
                                  figure_.tracks.size()));
    }
    if (figure_.runs.size() < figure_.runs_made) {
      sheet_.add_note(time_.from, fmt::format("{} of {} runs are drawn.", figure_.runs.size(),
                                              figure_.runs_made));
    }
  }

  const Figure& figure_;
  bool is_page_;
  double zoom_;
  Sheet sheet_;
  std::vector<const Track*> rows_;
  std::set<std::string_view> long_named_;  ///< States.
  std::vector<Panel> panels_;
  Scale time_{};
  double last_axis_ = 0;
  std::map<std::string, std::size_t> name_numbers_;
  bool has_unnamed_stretch_ = false;
  std::vector<Timeline::Place> places_;
};

}  // namespace

Timeline draw_timeline(const Figure& figure, Medium medium) {
  return TimelinePainter(figure, medium).paint();
}

}  // namespace ensue::picture
