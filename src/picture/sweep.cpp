#include "picture/sweep.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numeric>

#include "picture/markup.hpp"
#include "picture/path.hpp"
#include "picture/sheet.hpp"

namespace ensue::picture {
namespace {

using Tally = SweepPicture::Tally;

constexpr std::size_t most_sweep_panels = 60;
/// With more values than this, a second parameter makes a heat map.
constexpr std::size_t most_curves = 6;
/// Along each side. Beyond it, neighbours share a cell.
constexpr std::size_t most_cells = 160;
constexpr std::size_t shades = 64;

// From dark blue to yellow. Lightness rises throughout, so it survives grey print.
std::string shade_colour(std::size_t shade) {
  static constexpr std::array<std::array<double, 3>, 5> stops{
      {{16, 28, 84}, {38, 88, 142}, {62, 146, 150}, {150, 196, 124}, {252, 236, 130}}};
  const double place = static_cast<double>(shade * (stops.size() - 1)) / (shades - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  std::string colour = "#";
  for (std::size_t i = 0; i < 3; ++i) {
    colour += fmt::format("{:02x}", std::lround(std::lerp(stops[below][i], stops[below + 1][i],
                                                          place - static_cast<double>(below))));
  }
  return colour;
}

/// A varied parameter, with its values in rising order.
struct Side {
  const Varied* varied;
  std::size_t stride;  ///< Between the points of two neighbouring values.
  std::vector<std::size_t> order;

  std::size_t size() const { return order.size(); }
  bool has_numbers() const { return !varied->numbers.empty(); }
  std::size_t offset(std::size_t i) const { return order[i] * stride; }
  const std::string& label(std::size_t i) const { return varied->labels[order[i]]; }
  double number(std::size_t i) const { return varied->numbers[order[i]]; }

  // Value i lies at i, in the middle of a cell. `room` is what a mark needs at least.
  Scale cells(double from, double to, double room) const {
    const auto count = static_cast<double>(size());
    Scale scale{{-0.5, count - 0.5}, from, to};
    const auto most = static_cast<std::size_t>(std::abs(to - from) / room);
    const auto every = static_cast<std::size_t>(std::max(stride_between(0, count, most), 1.0));
    for (std::size_t i = 0; i < size(); i += every) {
      scale.marks.push_back({static_cast<double>(i), fitted(label(i), 12)});
    }
    return scale;
  }

  Scale cells_across(double left, double right) const {
    return cells(left, right, cells(left, right, 10).label_width() + 12);
  }
};

// The side that goes across comes first: the longest that has numbers. Then comes the next longest.
std::vector<Side> sides_of(const std::vector<Varied>& all) {
  std::vector<Side> sides;
  std::size_t stride = 1;
  for (std::size_t i = all.size(); i-- > 0; stride *= all[i].labels.size()) {
    const Varied& varied = all[i];
    std::vector<std::size_t> order(varied.labels.size());
    std::iota(order.begin(), order.end(), 0);
    if (!varied.numbers.empty()) {
      std::ranges::sort(order, {},
                        [&](std::size_t at) { return std::pair(varied.numbers[at], at); });
    }
    sides.push_back({&varied, stride, std::move(order)});
  }
  std::ranges::sort(sides, std::greater(), [](const Side& side) {
    return std::tuple(side.has_numbers() && side.size() > 1, side.size(), side.stride);
  });
  return sides;
}

std::size_t facets_of(const std::vector<Side>& sides) {
  std::size_t facets = 1;
  for (std::size_t i = 2; i < sides.size(); ++i) facets *= sides[i].size();
  return facets;
}

class SweepPainter {
 public:
  explicit SweepPainter(const std::vector<Varied>& varied) : sides_(sides_of(varied)) {}

  // The panels of an outcome share its scale.
  void add_outcome(const Outcome& outcome, std::span<const Tally> tallies) {
    const bool is_map = sides_.size() > 1 && sides_[1].size() > most_curves;
    Range range = outcome.is_verdict ? Range{0, 1} : Range{};
    bool has_seeds = false;
    for (const Tally& tally : tallies) {
      if (tally.runs == 0) continue;
      range.widen(is_map ? Range{tally.mean, tally.mean} : Range{tally.low, tally.high});
      has_seeds |= tally.runs > 1;
    }
    if (!range.has_numbers()) {
      sheet_.add_note(8, outcome.name + " is not drawn: it is never a number.");
      sheet_.y += 10;
      return;
    }
    std::string title = outcome.name;
    if (outcome.is_verdict) {
      title += has_seeds ? ": share of seeds for which it holds" : ": 1 if it holds, 0 if it fails";
    } else if (has_seeds) {
      title += is_map ? ": mean over seeds" : ": mean and range over seeds";
    }
    for (std::size_t facet = 0; facet < facets_of(sides_); ++facet) {
      std::string heading = title;
      std::size_t first = 0;
      for (std::size_t i = 2, rest = facet; i < sides_.size(); rest /= sides_[i++].size()) {
        const Side& side = sides_[i];
        heading += fmt::format(", {} = {}", side.varied->name, side.label(rest % side.size()));
        first += side.offset(rest % side.size());
      }
      if (is_map) {
        add_map(heading, tallies.subspan(first), range);
      } else {
        add_curves(heading, tallies.subspan(first), range, has_seeds && !outcome.is_verdict);
      }
      sheet_.y += 10;
    }
  }

  std::string finish() const { return sheet_.finish("A sweep over " + sides_[0].varied->name); }

 private:
  void add_curves(const std::string& heading, std::span<const Tally> tallies, const Range& range,
                  bool shows_spread) {
    constexpr double panel_height = 190;
    const Side& side = sides_[0];
    const double left = std::max(Scale::upward(range, panel_height, 0).label_width() + 14, 56.0);
    const double right = sheet_.width - 30;
    sheet_.add_heading(left, heading);
    std::vector<LegendEntry> legend;
    for (std::size_t i = 0; sides_.size() > 1 && i < sides_[1].size(); ++i) {
      legend.push_back({sides_[1].varied->name + " = " + sides_[1].label(i), Pen::number(i)});
    }
    sheet_.add_legend(left, legend);
    const double top = sheet_.y + 6;
    const Scale height = Scale::upward(range, top + panel_height, top);
    const Scale across =
        side.has_numbers()
            ? Scale::across({side.number(0), side.number(side.size() - 1)}, left, right)
            : side.cells_across(left, right);
    sheet_.add_grid(across, top, top + panel_height);
    sheet_.add_levels(height, left, right);
    for (std::size_t i = 0; i < std::max<std::size_t>(legend.size(), 1); ++i) {
      add_curve(tallies.subspan(legend.empty() ? 0 : sides_[1].offset(i)), across, height,
                Pen::number(i), shows_spread);
    }
    sheet_.y = top + panel_height + 6;
    sheet_.add_axis(across, side.varied->name);
  }

  void add_curve(std::span<const Tally> tallies, const Scale& across, const Scale& height,
                 const Pen& pen, bool shows_spread) {
    const Side& side = sides_[0];
    const auto at = [&](std::size_t i) -> const Tally& { return tallies[side.offset(i)]; };
    const auto is_missing = [&](std::size_t i) { return i >= side.size() || at(i).runs == 0; };
    Path line;
    std::string dots;
    std::string spread;
    for (std::size_t i = 0; i < side.size(); ++i) {
      if (is_missing(i)) {
        line.lift();
        continue;
      }
      const double x = across(side.has_numbers() ? side.number(i) : static_cast<double>(i));
      line.line_to(x, height(at(i).mean));
      if (side.size() <= 60 || (is_missing(i - 1) && is_missing(i + 1))) {
        dots += fmt::format("M{} {}h0.01", coordinate(x), coordinate(height(at(i).mean)));
      }
      if (!shows_spread) continue;
      spread += fmt::format("M{} {}V{}", coordinate(x), coordinate(height(at(i).low)),
                            coordinate(height(at(i).high)));
    }
    sheet_.add_path(spread, Pen{pen.colour, "", 3, 0.28}.attributes());
    sheet_.add_path(line.finish(), pen.attributes());
    sheet_.add_path(dots, Pen{pen.colour, "", 5}.attributes() + R"( stroke-linecap="round")");
  }

  void add_map(const std::string& heading, std::span<const Tally> tallies, const Range& range) {
    constexpr double map_height = 340;
    const double top = sheet_.y + 22;
    const Scale up = sides_[1].cells(top + map_height, top, 22);
    const Scale key = Scale::upward(range, up.from, top);
    const double left = std::max(up.label_width() + 36, 56.0);
    const double right = sheet_.width - key.label_width() - 50;
    const Scale across = sides_[0].cells_across(left, right);
    sheet_.add_heading(left, heading);
    sheet_.add_levels(up, left, left);
    sheet_.add_text(-(top + (map_height / 2)), 16, sides_[1].varied->name,
                    {"middle", font_size, map_height, R"svg(transform="rotate(-90)")svg"});
    std::vector<Path> paths(shades);
    const bool is_whole = add_cells(paths, tallies, across, up, key.range);
    for (std::size_t shade = 0; shade < shades; ++shade) {
      const double height = map_height / shades;
      paths[shade].add_box(right + 18, right + 32,
                           up.from - (height * static_cast<double>(shade + 1)), height);
      // The outline closes the hairlines that a viewer leaves between cells.
      sheet_.add_path(
          paths[shade].finish(),
          fmt::format(R"(fill="{0}" stroke="{0}" stroke-width="0.5")", shade_colour(shade)));
    }
    for (const auto& [at, label] : key.marks) {
      sheet_.add_text(right + 37, key(at) + 3.8, label, {.size = small_font_size});
    }
    sheet_.y = up.from;
    sheet_.add_axis(across, sides_[0].varied->name);
    if (!is_whole) sheet_.add_note(left, "White cells have no value.");
  }

  // Returns whether every cell has a value.
  bool add_cells(std::vector<Path>& paths, std::span<const Tally> tallies, const Scale& across,
                 const Scale& up, const Range& range) const {
    const std::size_t columns = sides_[0].size();
    const std::size_t rows = sides_[1].size();
    const std::size_t wide = (columns + most_cells - 1) / most_cells;
    const std::size_t high = (rows + most_cells - 1) / most_cells;
    const auto edge = [](std::size_t i) { return static_cast<double>(i) - 0.5; };
    bool is_whole = true;
    for (std::size_t row = 0; row < rows; row += high) {
      for (std::size_t column = 0; column < columns; column += wide) {
        const std::size_t row_end = std::min(row + high, rows);
        const std::size_t column_end = std::min(column + wide, columns);
        Tally cell;
        for (std::size_t y = row; y < row_end; ++y) {
          for (std::size_t x = column; x < column_end; ++x) {
            cell.add(tallies[sides_[0].offset(x) + sides_[1].offset(y)]);
          }
        }
        is_whole &= cell.runs > 0;
        if (cell.runs == 0) continue;
        const double shade = std::clamp(range.share_of(cell.mean) * shades, 0.0, shades - 1.0);
        paths[static_cast<std::size_t>(shade)].add_box(across(edge(column)),
                                                       across(edge(column_end)), up(edge(row_end)),
                                                       up(edge(row)) - up(edge(row_end)));
      }
    }
    return is_whole;
  }

  std::vector<Side> sides_;
  Sheet sheet_{620};
};

}  // namespace

void SweepPicture::Tally::add(const Tally& other) {
  if (other.runs == 0) return;
  low = runs == 0 ? other.low : std::min(low, other.low);
  high = runs == 0 ? other.high : std::max(high, other.high);
  runs += other.runs;
  mean = std::lerp(mean, other.mean, static_cast<double>(other.runs) / static_cast<double>(runs));
}

SweepPicture::SweepPicture(std::vector<Varied> varied, std::vector<Outcome> outcomes)
    : varied_(std::move(varied)), outcomes_(std::move(outcomes)) {
  if (varied_.empty()) {
    throw Error({}, "a picture of a sweep needs a parameter that varies", "add `--vary`");
  }
  if (outcomes_.empty()) {
    throw Error({}, "there is nothing to draw, as the model has no measure and no property",
                "add one, such as `measure peak = highest(level)`");
  }
  const std::size_t panels = facets_of(sides_of(varied_)) * outcomes_.size();
  if (panels > most_sweep_panels) {
    throw Error({},
                fmt::format("the picture would have {} panels, and the limit is {}", panels,
                            most_sweep_panels),
                "vary fewer parameters, or write a .csv file");
  }
  std::size_t points = 1;
  for (const Varied& one : varied_) points *= one.labels.size();
  tallies_.assign(outcomes_.size(), std::vector<Tally>(points));
}

void SweepPicture::add(std::size_t point, std::span<const double> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) tallies_[i][point].add({values[i], values[i], values[i], 1});
  }
}

std::string SweepPicture::svg() const {
  SweepPainter painter(varied_);
  for (std::size_t i = 0; i < outcomes_.size(); ++i) painter.add_outcome(outcomes_[i], tallies_[i]);
  return painter.finish();
}

}  // namespace ensue::picture
