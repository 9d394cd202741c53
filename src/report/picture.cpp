#include "report/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "report/axis.hpp"
#include "report/canvas.hpp"

namespace ensue {
namespace {

constexpr std::size_t most_runs_drawn = 12;
constexpr std::size_t most_atoms_drawn = 48;
/// With more panels than this, each curve gets one line.
constexpr std::size_t most_panels = 8;
constexpr std::size_t least_margin = 10;
/// Right of a one-line curve, for its range.
constexpr std::size_t range_width = 22;
constexpr std::array curve_inks{Ink::blue, Ink::orange, Ink::green, Ink::pink, Ink::sky};

/// What one atom held in a stretch of time.
struct Slice : Range {
  Value last = {};  ///< Unknown if the atom had no value throughout.

  void add(Value value) {
    if (value.is_definite()) last = value;
    widen(value);
  }
};

bool varies(const Stroke& stroke) { return stroke.range.low < stroke.range.high; }

class Painter {
 public:
  Painter(const Sketch& sketch, std::size_t width, std::size_t margin, std::size_t cells,
          bool colour)
      : sketch_(sketch), width_(width), margin_(margin), cells_(cells), colour_(colour) {}

  std::string paint() && {
    const Strokes chosen = sketch_.choose(most_atoms_drawn);
    const std::vector<Strokes> panels = panels_of(chosen);
    const bool has_room = panels.size() <= most_panels;
    for (const Stroke* stroke : chosen) {
      if (stroke->heading->type == Type::truth) {
        add_bar(*stroke);
      } else if (!stroke->is_curve() || !varies(*stroke)) {
        add_names(*stroke);
      } else if (!has_room) {
        add_small_curve(*stroke);
      }
    }
    static constexpr std::array<std::size_t, most_panels + 1> heights{0, 12, 8, 6, 5, 4, 4, 3, 3};
    for (std::size_t i = 0; has_room && i < panels.size(); ++i)
      add_panel(panels[i], heights[panels.size()]);
    add_time_axis();
    add_footnotes(chosen);
    return std::move(text_);
  }

 private:
  // Only colour can tell curves apart, so without it each has a panel. With it, those of one state
  // share theirs, unless that would flatten one.
  std::vector<Strokes> panels_of(const Strokes& chosen) const {
    std::vector<Strokes> panels;
    for (const Stroke* stroke : chosen) {
      if (!stroke->is_curve() || !varies(*stroke)) continue;
      const bool may_join = colour_ && !panels.empty() &&
                            panels.back().size() < curve_inks.size() &&
                            panels.back()[0]->heading->state == stroke->heading->state &&
                            have_like_scales(panels.back()[0]->range, stroke->range);
      if (!may_join) panels.emplace_back();
      panels.back().push_back(stroke);
    }
    return panels;
  }

  // Over `count` of the sketch's slices.
  Slice slice_of(const Stroke& stroke, std::size_t first, std::size_t count = 1) const {
    const auto& changes = stroke.changes;
    const Tick end = sketch_.start_of(first + count);
    auto change =
        std::ranges::upper_bound(changes, sketch_.tick_at(first), {}, &Stroke::Change::at);
    Slice slice;
    for (--change; change != changes.end() && change->at < end; ++change) slice.add(change->value);
    return slice;
  }

  Slice cell_of(const Stroke& stroke, std::size_t cell) const {
    return slice_of(stroke, cell * Canvas::dots_across, Canvas::dots_across);
  }

  void add_line(std::string_view label, std::string_view rule, std::string_view body) {
    std::string fitted = shortened(label, margin_ + cells_);
    // Cut down to the margin, long names would look alike.
    if (width_of(fitted) > margin_) text_ += std::exchange(fitted, {}) + '\n';
    text_ += fmt::format("{}{} {}{}\n", repeated(" ", margin_ - width_of(fitted)), fitted,
                         inked(rule, Ink::faint, colour_), body);
  }

  std::string_view bar_sign(const Stroke& stroke, std::size_t cell) const {
    const Slice left = slice_of(stroke, cell * Canvas::dots_across);
    const Slice right = slice_of(stroke, (cell * Canvas::dots_across) + 1);
    if (left.high < 1 && right.high < 1) return left.high == 0 || right.high == 0 ? "·" : " ";
    if (left.low < left.high || right.low < right.high) return "▒";
    return left.high < 1 ? "▐" : right.high < 1 ? "▌" : "█";
  }

  void add_bar(const Stroke& stroke) {
    // Runs of one sign are inked together.
    std::string bar;
    for (std::size_t from = 0, to = 0; from < cells_; from = to) {
      const std::string_view sign = bar_sign(stroke, from);
      signs_.insert(sign);
      while (to < cells_ && bar_sign(stroke, to) == sign) ++to;
      const Ink ink = sign == "·" ? Ink::faint : Ink::blue;
      bar += inked(repeated(sign, to - from), ink, colour_ && sign != " ");
    }
    add_line(stroke.heading->name, "│", bar.substr(0, bar.find_last_not_of(' ') + 1));
  }

  void add_names(const Stroke& stroke) {
    std::string line;
    std::size_t stretches = 0;
    for (std::size_t from = 0, to = 0; from < cells_; from = to) {
      const Value value = cell_of(stroke, from).last;
      while (to < cells_ && cell_of(stroke, to).last == value) ++to;
      if (!value.is_definite()) {
        line += repeated(" ", to - from);
        continue;
      }
      const std::size_t room = to - from - 1;
      const std::string name = room == 0 ? "" : cut_short(value_text(value), room);
      line += inked("├" + name + repeated("─", room - width_of(name)),
                    stretches++ % 2 == 0 ? Ink::green : Ink::orange, colour_);
    }
    add_line(stroke.heading->name, "│", line.substr(0, line.find_last_not_of(' ') + 1));
  }

  void add_small_curve(const Stroke& stroke) {
    static constexpr std::array levels{"▁", "▂", "▃", "▄", "▅", "▆", "▇"};
    const Range& range = stroke.range;
    double usual = 0;
    double count = 0;
    for (std::size_t x = 0; x < sketch_.slices; ++x) {
      const Slice slice = slice_of(stroke, x);
      if (slice.has_numbers()) usual += (range.share_of(slice.last.as_real()) - usual) / ++count;
    }
    std::string line;
    for (std::size_t cell = 0; cell < cells_; ++cell) {
      const Slice slice = cell_of(stroke, cell);
      const double low = range.share_of(slice.low);
      const double high = range.share_of(slice.high);
      // A cell has one height, so it shows the extreme that is the more unusual.
      const double shown = usual - low > high - usual ? low : high;
      line += slice.has_numbers() ? levels[std::lround(shown * (levels.size() - 1))] : " ";
    }
    const double extent = range.high - range.low;
    const std::string ends =
        brief_number(range.low, extent) + " … " + brief_number(range.high, extent);
    add_line(stroke.heading->name, "│",
             inked(line, Ink::sky, colour_) + ' ' + inked(ends, Ink::faint, colour_));
  }

  void add_panel(const Strokes& strokes, std::size_t lines) {
    Range range;
    for (const Stroke* stroke : strokes) range.widen(stroke->range);
    const double extent = range.high - range.low;
    const auto height_of = [&](double x) -> std::size_t {
      return std::lround((1 - range.share_of(x)) *
                         static_cast<double>((lines * Canvas::dots_down) - 1));
    };
    Canvas canvas(cells_, lines);
    for (const Stroke* stroke : strokes) {
      const Ink ink = curve_inks[curves_++ % curve_inks.size()];
      add_legend(*stroke, ink, extent);
      Value before;
      for (std::size_t x = 0; x < sketch_.slices; ++x) {
        // Reaching back to the slice before keeps a steep curve in one piece.
        Slice slice = slice_of(*stroke, x);
        const Value last = slice.last;
        if (last.is_definite()) {
          slice.add(before);
          canvas.draw(x, height_of(slice.high), height_of(slice.low), ink);
        }
        before = last;
      }
    }
    for (std::size_t line = 0; line < lines; ++line) {
      const bool is_end = line == 0 || line + 1 == lines;
      add_line(is_end ? brief_number(line == 0 ? range.high : range.low, extent) : "",
               is_end ? "┤" : "│", canvas.line(line, colour_));
    }
  }

  void add_legend(const Stroke& stroke, Ink ink, double extent) {
    const std::string name = shortened(stroke.heading->name, cells_ - 2);
    const Value last = stroke.changes.back().value;
    std::string end = last.is_number() ? "  ends at " + brief_number(last.as_real(), extent) : "";
    if (margin_ + width_of(name) + end.size() + 4 >= width_) end.clear();
    add_line("", " ",
             fmt::format("{} {}{}", inked("━", ink, colour_), inked(name, Ink::bold, colour_),
                         inked(end, Ink::faint, colour_)));
  }

  void add_time_axis() {
    const Clock& clock = sketch_.run.clock;
    const double start = clock.real(clock.start);
    const double end = clock.real(clock.end);
    const std::size_t label_width = std::max(clock.text(clock.end).size() + 4, std::size_t{8});
    std::string axis = "└";
    std::string labels;
    std::size_t drawn = 0;
    for (const auto& [at, label] : marks_between(start, end, cells_ / label_width)) {
      const double place = ((at - start) / (end - start) * static_cast<double>(cells_)) + 1e-6;
      const auto cell = std::min(static_cast<std::size_t>(std::max(place, 0.0)), cells_ - 1);
      const std::size_t from = std::min(cell - std::min(cell, label.size() / 2),
                                        cells_ - std::min(cells_, label.size()));
      if (cell < drawn || (!labels.empty() && from <= labels.size())) continue;
      axis += repeated("─", cell - drawn) + "┬";
      drawn = cell + 1;
      labels += repeated(" ", from - labels.size()) + label;
    }
    add_line("", axis + repeated("─", cells_ - drawn), "");
    add_line("time", " ", labels);
  }

  void add_footnotes(const Strokes& chosen) {
    if (!signs_.empty()) {
      const std::string key =
          fmt::format("█ true  · false{}{}", signs_.contains("▒") ? "  ▒ both" : "",
                      signs_.contains(" ") ? "  blank: unknown" : "");
      add_line("", " ", inked(key, Ink::faint, colour_));
    }
    if (chosen.size() < sketch_.atoms) {
      text_ +=
          fmt::format("Only {} atoms are drawn; choose others with --record.\n", chosen.size());
    }
  }

  std::string value_text(Value value) const {
    return value.is_number() ? brief_number(value.as_real()) : sketch_.run.model->terms.text(value);
  }

  const Sketch& sketch_;
  std::size_t width_;
  std::size_t margin_;
  std::size_t cells_;
  bool colour_;
  std::size_t curves_ = 0;
  std::set<std::string_view> signs_;  ///< Those that the bars use.
  std::string text_;
};

}  // namespace

std::size_t Picture::lay_out(std::span<const Heading> headings, const Clock& clock) {
  const std::size_t width = std::clamp<std::size_t>(width_, 40, 200);
  const auto curves =
      std::ranges::count_if(headings, [](const Heading& h) { return is_number_type(h.type); });
  const bool may_be_crowded = static_cast<std::size_t>(curves) > most_panels;
  const std::size_t beside = may_be_crowded ? std::min(range_width, width / 4) : 0;
  margin_ = least_margin;
  for (const Heading& heading : headings) {
    const std::size_t needed = width_of(heading.name);
    if (needed <= (width - beside) * 3 / 10) margin_ = std::max(margin_, needed);
  }
  cells_ = width - margin_ - beside - 3;
  // Where there is room, every step is equally wide, and its edges are sharp.
  const auto steps = static_cast<std::size_t>(clock.steps());
  const std::size_t unit = steps % 2 == 0 ? steps / 2 : steps;
  if (unit <= cells_ && cells_ % unit <= cells_ / 3) cells_ -= cells_ % unit;
  return cells_ * Canvas::dots_across;
}

void Picture::draw(const Sketch& sketch) {
  if (++runs_ > most_runs_drawn) return;
  if (runs_ > 1) text_ += '\n';
  if (!sketch.run.name.empty())
    text_ += inked(printable(sketch.run.name), Ink::bold, colour_) + '\n';
  text_ += sketch.atoms == 0
               ? "Nothing is drawn: no atom is shown. Fixed facts appear only with --record.\n"
               : Painter(sketch, width_, margin_, cells_, colour_).paint();
}

void Picture::finish() {
  if (runs_ <= most_runs_drawn) return;
  text_ +=
      fmt::format("\n{} of {} runs are drawn; choose others with --set.\n", most_runs_drawn, runs_);
}

}  // namespace ensue
