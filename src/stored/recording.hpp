// A trace as a .csv or .json file holds it: named columns of values over time.
//
// A file does not say what its columns are to the reader, and most are of no interest. So whoever
// reads one gives a ColumnChooser, which sees all the names first and says how to read which.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "legacy/tr/history.hpp"
#include "trace/column.hpp"

namespace ensue {

/// Stands in a form where the value belongs.
inline constexpr std::string_view value_place = "_";

struct ColumnHeading {
  Value atom;  ///< Without its value.
  /// The whole atoms that it may stand for: `level(a)` if it is true or false, and `level(a,_)` or
  /// `level(a(_))` if it has values. Only a .json file says which.
  std::vector<Value> forms;
  Span span;
};

struct Reading {
  enum class Cells : std::uint8_t { truths, elements, alike };

  /// With `alike` they are all numbers and truths, or all terms.
  Cells cells = Cells::alike;
  SortId sort = Sorts::anything;  ///< Of elements.
  Value gap = {};                 ///< What an empty cell stands for,
  bool persists = false;          ///< unless it leaves the value as it was.
  std::vector<Value> forms = {};  ///< Those of the heading that are of use, for `history_of`.
};

class ColumnChooser {
 public:
  virtual ~ColumnChooser() = default;

  /// The names that it knows. A column may spell them in another letter case.
  virtual std::vector<std::string> names() const = 0;
  /// One for each heading. `header` is the place for an Error about what is missing.
  virtual std::vector<std::optional<Reading>> choose(std::span<const ColumnHeading> headings,
                                                     Span header) = 0;
};

struct Recording {
  struct Series {
    Reading reading;
    Column column;
  };

  std::optional<Value> name;  ///< In a file with several traces.
  Clock clock;
  std::vector<Tick> steps;  ///< As in Trace.
  std::vector<Series> series;
  std::vector<std::pair<Symbol, Value>> parameters;
};

enum class TraceFormat : std::uint8_t { csv, json, tr };

/// By the file's ending.
std::optional<TraceFormat> find_trace_format(const std::string& path);
/// The same, but it throws an Error for any other ending.
TraceFormat trace_format(const std::string& path, Span named_at = {});

/// Terms are made in `model`. Its time statement, if it has one, says which rows are steps.
std::vector<Recording> read_csv(Sources& sources, const std::string& path, Span named_at,
                                const Model& model, ColumnChooser& chooser);
std::vector<Recording> read_json(Sources& sources, const std::string& path, Span named_at,
                                 const Model& model, ColumnChooser& chooser);

/// An old model may have both `p(1)` and `p(1.0)`. Read from a table they are one atom, which is
/// true where either is. Throws an Error at `place` if the two have different values at once.
void unite_twins(Recording& recording, const Terms& terms, Span place);

/// With every number in its one spelling, as a table gives it.
Value canonical_term(Value term, Terms& terms);

bool has_value_place(Value form, const Terms& terms);
/// With a wildcard in the value's place.
legacy::Term open_form(Value form, const Terms& terms);

/// The series that have forms, as atoms. One with a value is false while the value is another.
legacy::History history_of(const Recording& recording, Terms& terms);

}  // namespace ensue
