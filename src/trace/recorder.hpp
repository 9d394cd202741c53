// Turns what an engine reports into the rows of a table, in memory that does not grow with the run.
//
// Where the columns are known beforehand, each row goes straight to the sinks. Otherwise the
// changes wait in a spool until the last run has ended.
#pragma once

#include <memory>
#include <vector>

#include "trace/curves.hpp"
#include "trace/selection.hpp"
#include "trace/sink.hpp"

namespace ensue {

struct Take {
  Selection selection;
  std::string name = {};  ///< Of the run, if the file holds several.
  /// Whether atoms that differ only in a number become one column, where one holds at a time.
  bool makes_curves = false;
  std::vector<NumberPlace> number_places = {};
};

class Recorder {
 public:
  Recorder(Sampling sampling, std::vector<Sink*> sinks);
  ~Recorder();

  /// The observer for the next run. There is one run, unless all have names. The models must
  /// outlive `finish`.
  Observer& observe(Take take);
  /// After the last run.
  void finish();

  /// One of the two ways to record.
  class Method;

 private:
  Sampling sampling_;
  std::vector<Sink*> sinks_;
  std::unique_ptr<Method> method_;
};

}  // namespace ensue
