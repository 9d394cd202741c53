// What stays the same over the many runs of a sweep or a fit, and the flat arrays in which those
// runs travel.
//
// A run is what `ensue run` makes of the model with one more `--set` for each varied parameter.
// Values outlive any one model, so a term is not one of its Terms but a place in a list of words.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "check/check.hpp"
#include "engine/simulate.hpp"

namespace ensue::experiment {

/// Values that are not numbers, as text.
class Words {
 public:
  Value add(std::string word);
  /// As it would be typed after `--set NAME=`. A whole real keeps its `.0`, for .lt files.
  std::string text(Value value) const;
  void clear() { words_.clear(); }

 private:
  std::vector<std::string> words_;
};

struct Study {
  /// What has been read so far. Loading adds to it, so every thread works on a copy.
  Sources sources;
  std::string path;
  Overrides overrides = {};
  Engine engine = Engine::automatic;
  std::vector<std::string> varied = {};
  Words words = {};
  std::uint64_t runs = 0;  ///< About how many there will be.

  /// The model's measures and properties, by name. Both are empty if no check is wanted.
  std::vector<std::string> measures = {};
  std::vector<std::string> properties = {};
  /// Atoms to read, named like the columns of a trace, and when: at these rising times, or if there
  /// are none in the last step.
  std::vector<std::string> atoms = {};
  std::vector<Time> times = {};

  /// The values that each run gives: its measures, and then for each time the atoms.
  std::size_t width() const {
    return measures.size() + (atoms.size() * std::max<std::size_t>(times.size(), 1));
  }
  bool is_checked() const { return !measures.empty() || !properties.empty(); }
  /// The study's own, and these values of the varied parameters.
  Overrides overrides_with(Values values) const;
};

struct Batch {
  std::vector<Value> values;  ///< By run, and then by varied parameter.
  std::vector<std::uint64_t> seeds;

  std::size_t size() const { return seeds.size(); }
};

inline Values values_of(const Study& study, const Batch& batch, std::size_t run) {
  return Values(batch.values).subspan(run * study.varied.size(), study.varied.size());
}

struct Outcomes {
  struct Failure {
    std::size_t run;
    std::string message;
  };

  /// By run, Study::width() each. A whole number may be an integer or a real.
  std::vector<Value> values;
  std::vector<Verdict> verdicts;  ///< By run, and then by property.
  std::vector<Failure> failures;  ///< In the order of the runs, at most one for each.
  Words words;

  /// Makes room for a batch in which nothing has a value yet.
  void reset(const Study& study, std::size_t runs);
  /// At a place among the run's values.
  void keep(const Study& study, std::size_t run, std::size_t place, Value value,
            const Terms& terms) {
    values[(run * study.width()) + place] =
        value.is(Kind::term) ? words.add(terms.text(value)) : value;
  }
  /// Returns the first errors among them.
  Diagnostics keep(const Study& study, std::size_t run, const Results& results, const Terms& terms);
  void forget(const Study& study, std::size_t run);
};

/// As `load_model`, but an .lt file is converted, so that its numbers are values and not arguments.
Model load_with_values(Sources& sources, const std::string& path, const Overrides& overrides);

}  // namespace ensue::experiment
