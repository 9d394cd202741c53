// What is drawn of one run, or of several that are laid over each other. It holds only numbers and
// text, so the runs may come from different models: atoms are matched by their names.
#pragma once

#include <string>
#include <vector>

#include "report/sketch.hpp"

namespace ensue::picture {

/// One atom in one run. Each value holds from its time until the next.
struct Series {
  std::size_t run;
  std::vector<double> times = {};
  /// A number, 1 or 0 for truth, or a place among the track's names. NaN for no value.
  std::vector<double> values = {};
  /// Between two times that are closer than this, changes may have been left out.
  double blur = 0;
};

struct Track {
  enum class Look : std::uint8_t { truth, names, curve };

  std::string atom;
  std::string state;
  Look look;
  std::vector<Series> series = {};
  std::vector<std::string> names = {};
  Range range = {};
};

struct Figure {
  struct Run {
    std::string name;
    double start;
    double end;
    double step;  ///< Between two recorded times.
  };

  /// A time that is pointed out.
  struct Flag {
    double time;
    std::string label;
  };

  std::string title;
  std::vector<Run> runs = {};
  std::vector<Track> tracks = {};
  std::vector<Flag> flags = {};
  bool lacks_atoms = false;   ///< There were too many to draw.
  std::size_t runs_made = 0;  ///< Drawn or not.

  Range time() const;
  /// `name` serves for a run that has none of its own.
  void add(const Sketch& sketch, const std::string& name);
};

/// A picture for paper is as fine as print; one for a page has detail to zoom in on.
enum class Medium : std::uint8_t { paper, page };

/// Adds the runs of one recorder to a figure.
class FigureSketcher final : public Sketcher {
 public:
  FigureSketcher(Figure& figure, Medium medium, std::string name)
      : figure_(figure), medium_(medium), name_(std::move(name)) {}

  void finish() override {}

 private:
  std::size_t lay_out(std::span<const Heading> headings, const Clock& clock) override;
  void draw(const Sketch& sketch) override { figure_.add(sketch, name_); }

  Figure& figure_;
  Medium medium_;
  std::string name_;
};

}  // namespace ensue::picture
