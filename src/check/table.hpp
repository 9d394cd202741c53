// What a level keeps between searches: where along its axis the local conjuncts hold.
#pragma once

#include <array>
#include <optional>

#include "check/formula.hpp"
#include "check/maxima.hpp"
#include "check/timeline.hpp"

namespace ensue::checking {

/// Rows are sorted onto shelves, and within a shelf by time. All rows of a shelf have the same
/// grade and the same joined value, so any one of them is as good a witness as the next.
class Table {
 public:
  /// What the joined value or the extreme of a row is. Margins count as its extreme.
  enum class Sort : std::uint8_t { ordinary, irregular, absent, fault, pending };

  struct Row {
    Grade grade;
    Sort joined;
    Sort extreme;
    std::uint32_t
        values;  ///< Where the level's other variables are in `values`, and then its margins.
    Hash group;  ///< Of the joined value.
    std::int64_t from;  ///< Places on the grid; for the goal of a temporal operator, positions.
    std::int64_t to;
  };
  /// The rows [from, to).
  struct Shelf {
    std::size_t from;
    std::size_t to;
  };

  /// The level's own part of a margin.
  struct Margins {
    std::vector<double> by_row;
    Maxima<double> widest;
  };

  Grid grid;
  std::vector<Row> rows;
  std::vector<Value> values;
  std::vector<double> extremes;  ///< By row, if the level has one.
  std::vector<Margins> margins;
  double magnitude = 0;     ///< No row's own terms of a margin are larger together.
  Grade floor = Grade::no;  ///< If it is more, a source failed, and the rows are not all.
  std::array<std::int64_t, 2> hints = {};

  /// All the rows that have been added since the last call last until here.
  void close_rows(std::int64_t end) {
    for (; open_rows_ < rows.size(); ++open_rows_) rows[open_rows_].to = end;
  }
  /// Call it once all rows are in.
  void arrange(const Level& level);
  /// Of the rows that differ in nothing but their groups and times.
  const std::vector<Shelf>& racks() const { return racks_; }
  Shelf shelf(Shelf rack, Hash group) const;
  /// Those that have a place in [from, to).
  Shelf overlap(Shelf shelf, std::int64_t from, std::int64_t to) const;
  std::size_t highest(Shelf part) const { return highest_.find(part.from, part.to); }
  std::size_t lowest(Shelf part) const { return lowest_.find(part.from, part.to); }

  static Sort sort_of(Value value, bool must_be_number);

 private:
  std::size_t open_rows_ = 0;
  std::vector<Shelf> racks_;
  Maxima<double> highest_;
  Maxima<double, std::greater<>> lowest_;
  mutable Shelf latest_ = {};
};

/// The terms of an aggregate along an axis, ready for any range of it.
struct Totals {
  Grid grid;
  std::vector<std::int64_t> places;  ///< Of the terms.
  std::vector<double> terms;
  std::vector<double> sums;            ///< Of the terms before each, added from the left.
  std::vector<std::int64_t> failures;  ///< The places that give no plain number.
  /// No sum of terms is ever rounded, so one sum may be taken from another.
  bool is_exact = true;
  double magnitude = 0;  ///< The sum of the sizes of the terms.
  Maxima<double> highest;
  Maxima<double, std::greater<>> lowest;
  std::array<std::int64_t, 2> hints = {};
  std::array<std::size_t, 2> latest = {};
};

}  // namespace ensue::checking
