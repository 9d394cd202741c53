// Asks a source for the values that are worth trying.
//
// The atoms of a state that may hold at one time are found through an index: their stretches,
// grouped by the parts that the search already knows and sorted by their starts. The cost follows
// the number found, however many atoms the trace has.
#pragma once

#include <map>

#include "check/maxima.hpp"
#include "check/reader.hpp"

namespace ensue::checking {

/// Tuples for the variables of a source, one after another, each once and in the order of sorts.
using Candidates = absl::InlinedVector<Value, 4>;

class Finder : public Reader {
 public:
  using Reader::Reader;

 protected:
  /// For any source but an axis or a sort. Returns true, or the failure that
  /// keeps it from saying.
  Value propose(const Source& source, Candidates& candidates);
  /// Whether it stands for the values that the trace does not have.
  bool has_unseen_value(VariableId variable);
  /// What a leaf that came out pending is, if it is the same for all such values.
  Value for_unseen_values(ExprId leaf, Value pending);

 private:
  struct Stretch {
    Hash group;
    Position from;
    const Column* column;
    std::size_t entry;
  };
  struct Index {
    std::vector<Stretch> stretches;
    std::vector<Position> ends;
    Maxima<Position> latest;
  };

  Value match_now(const Source& source, Candidates& candidates);
  Value match_anywhere(const Source& source, Candidates& candidates);
  const Index& index_of(const Source& source);
  template <class Known, class Open>
  bool compare(const Source& source, const Column& column, Value held, Known known, Open open);
  void take(const Source& source, const Column& column, Value held, Candidates& candidates);
  void take(VariableId variable, Value value, Candidates& candidates);
  void take_range(const Source& source, Value first, Value last, Candidates& candidates);
  void put_in_order(const std::vector<VariableId>& variables, Candidates& candidates);

  std::map<std::pair<const Source*, std::uint32_t>, Index> indexes_;
  std::map<const Source*, Candidates> anywhere_;
};

}  // namespace ensue::checking
