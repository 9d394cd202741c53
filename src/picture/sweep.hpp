// A sweep as a picture: for each measure or property, curves over one varied parameter or a heat
// map over two. Further parameters get a panel for each of their combinations.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace ensue::picture {

struct Varied {
  std::string name;
  std::vector<std::string> labels;   ///< Of its values, in the order of the sweep.
  std::vector<double> numbers = {};  ///< The same values, if all are numbers.
};

struct Outcome {
  std::string name;
  bool is_verdict = false;  ///< It is 1 where the property holds, and 0 where it fails.
};

/// Takes the runs as they come, in memory that grows with the points and not with the seeds.
class SweepPicture {
 public:
  /// Throws an Error if there is nothing to draw or too much, so make it before the first run.
  SweepPicture(std::vector<Varied> varied, std::vector<Outcome> outcomes);

  /// One run. `point` counts the combinations, the last parameter changing fastest; the seeds of a
  /// point share it. There is a value for each outcome, and NaN stands for none.
  void add(std::size_t point, std::span<const double> values);
  std::string svg() const;

  /// What the runs at one point came to.
  struct Tally {
    double mean = 0;
    double low = 0;
    double high = 0;
    std::size_t runs = 0;

    void add(const Tally& other);
  };

 private:
  std::vector<Varied> varied_;
  std::vector<Outcome> outcomes_;
  std::vector<std::vector<Tally>> tallies_;  ///< By outcome, then by point.
};

}  // namespace ensue::picture
