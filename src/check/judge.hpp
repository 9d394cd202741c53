// Grades formulas, and computes the aggregates and measures within them.
//
// Its work is spread over: judge.cpp (formulas at one time), periods.cpp (formulas over a period),
// temporal.cpp (temporal operators), search.cpp (quantifiers) and totals.cpp (aggregates and
// measures).
#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <memory>

#include "check/candidates.hpp"
#include "check/table.hpp"
#include "check/tally.hpp"

namespace ensue::checking {

/// Where a formula first has each grade within a period; `forever` if it does not.
struct Firsts {
  std::array<Position, grades> times{forever, forever, forever, forever, forever, forever};

  Grade best() const;
  /// Where it first reaches this grade or a higher one.
  Position reaching(Grade grade) const;
};

class Judge : public Finder {
 public:
  using Finder::Finder;

  /// Called now and then with the share of the work that is done.
  std::function<void(double)> progress;

  Grade grade(const Formula& formula);
  Grade grade_of(Value value, Sense sense);
  /// The latest value that was given this grade, if it is `absent` or `fault`.
  Value latest(Grade failure) const { return failure == Grade::fault ? fault_ : absence_; }

  /// Of a temporal operator: the times within the trace at which it looks from here.
  Period sight(const Formula& temporal);
  /// It stops at the first `yes`.
  Firsts firsts(const Formula& formula, Period period);

  /// Binds the level's variables in every way that is not `no`, in order, while `visit` returns
  /// true. Of places on an axis that cannot differ it may skip all but the first. Returns the
  /// grade of what it could not go through.
  Grade scan(const Level& level, absl::FunctionRef<bool(Grade)> visit);

  /// Adds what the operand of a measure does in the time that is there to be searched.
  void add_to(Tally& tally);
  /// Takes this as the value of a measure without variables.
  void presume(ExprId measure, Value value) { known_[key_of(&model()[measure], {})] = value; }

 protected:
  Value consult(ExprId id) override;

 private:
  /// What something that is remembered depends on: what it is, the run, and values of variables.
  struct Key {
    absl::InlinedVector<Value, 3> parts;
    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const;
  };
  template <class Thing>
  using Memory = absl::flat_hash_map<Key, Thing, KeyHash>;

  struct Course {
    Signal signal;
    std::size_t piece = 0;
  };
  struct Places {
    std::int64_t from;
    std::int64_t to;
    Grade ceiling = Grade::yes;  ///< Less, if a bound has no definite value.
  };
  /// Where the latest search through a delay has been, and where it last met each grade.
  struct Trail {
    Period tried = {};
    std::array<Position, grades> latest = {};
  };
  struct Sum {
    Table::Sort sort = Table::Sort::ordinary;  ///< Or irregular, or absent.
    double total = 0;
    double magnitude = 0;
  };
  /// Where a temporal operator must look for its goal.
  struct Reach {
    Period sought;
    /// Where only the best grade of the goal matters, and only the worst of what is kept.
    std::array<Period, 2> calm = {};
  };
  /// A table takes no values from spare sources, which may depend on more than its keys.
  enum class Purpose : std::uint8_t { scan, table };
  /// Asks for some sums to be estimated: too high if their bit is set, and otherwise too low.
  struct Leaning {
    std::span<const ExprId> sums;
    unsigned high = 0;
    bool was_used = false;
  };
  /// Gives a level's variables back their values, as it may be running further out too.
  class Borrower {
   public:
    Borrower(Judge& judge, const Level& level);
    Borrower(const Borrower&) = delete;
    ~Borrower();

   private:
    Judge& judge_;
    const Level& level_;
    absl::InlinedVector<Value, 2> values_;
    Mark mark_;
  };

  Key key_of(const void* thing, const VariableSet& variables);
  /// Counts what is about to be remembered, and forgets all else if there is too much.
  void make_room(std::size_t items);
  void report_progress(double share, std::size_t work = 1);
  Grade grade_all(const Formulas& conjuncts, Grade ceiling = Grade::yes);
  Grade grade_by_estimates(const Formula& leaf);
  Grade grade_temporal(const Formula& formula);

  Signal signal(const Formula& formula, Period period);
  Signal signal_by_steps(const Formula& formula, Period period);
  std::optional<Signal> signal_of_column(const Formula& leaf, Period period);
  Signal signal_over_sort(const Formula& exists, Period period);
  void sweep(Period period, absl::FunctionRef<bool()> visit);

  Signal signal_of_goal(const Formula& temporal, Period period, Period shared);
  Grade best_of_goal(const Formula& temporal, Period period);
  std::shared_ptr<Table> table_of_goal(const Formula& temporal);
  Signal signal_of_temporal(const Formula& formula, Period period);
  Signal signal_of_operand(const Formula& temporal, std::size_t member, Period period, Period calm);
  Reach reach_of(const Formula& temporal, Period period, Period sought);
  std::shared_ptr<Course> course(const Key& key, absl::FunctionRef<Signal()> make);
  std::shared_ptr<Course> course_of_operand(const Formula& temporal, std::size_t member);
  bool has_pending_bound(const Formula& temporal);
  Window window_of(const Formula& temporal);

  Grade search(const Formula& exists);
  Grade search_by_scan(const Level& level, Grade ceiling);
  std::optional<Grade> search_delays(const Level& level);
  Grade search_table(const Level& level);
  Grade search_shelf(const Level& level, const Table& table, Table::Shelf shelf, Places places);
  std::optional<Grade> search_by_margins(const Level& level, const Table& table, Table::Shelf part,
                                         Places places);
  bool search_row(const Level& level, const Table& table, std::size_t row, Places places,
                  Grade& best);
  Sum add_up(const Margin::Terms& terms);
  void add_row(const Level& level, Table& table, std::int64_t from, Grade grade);
  void go_to_row(const Level& level, const Table& table, std::size_t row, std::int64_t index);
  std::shared_ptr<Table> table_of(const Level& level);
  Grid grid_of(const Level& level);
  void move_to(VariableId axis, const Grid& grid, std::int64_t index);
  Places bounded(const Level& level, const Grid& grid, std::array<std::int64_t, 2>& hints);
  Grade bind(const Level& level, std::size_t first, Purpose purpose,
             absl::FunctionRef<bool()> visit, bool& goes_on);
  const Source* propose_or_spare(const Source& source, Purpose purpose, Candidates& candidates,
                                 Grade& failure);
  Grade grade_along(VariableId axis, const Formulas& conjuncts, Grade ceiling);
  Grade walk(
      const Level& level, const Grid& grid, Places places, Purpose purpose,
      absl::FunctionRef<bool(std::int64_t, Grade)> visit,
      absl::FunctionRef<void(std::int64_t)> move_on = [](std::int64_t) {},
      absl::FunctionRef<Grade(Grade)> temper = [](Grade failure) { return failure; });

  Value aggregate(ExprId id);
  Value aggregate_by_scan(ExprId id, const std::vector<const Level*>& levels);
  Value fold(ExprId id, const std::vector<const Level*>& levels);
  Grade each_binding(std::span<const Level* const> levels, absl::FunctionRef<void()> visit);
  std::optional<Value> extreme_of_extremes(ExprId id, std::span<const Level* const> levels);
  std::optional<Value> aggregate_by_totals(ExprId id, const Level& level);
  std::optional<Value> extreme_by_totals(ExprId id, const Level& level, const Totals& totals,
                                         std::size_t from, std::size_t to);
  double sum_by_totals(ExprId id, const Totals& totals, std::size_t from, std::size_t to);
  std::shared_ptr<Totals> totals_of(ExprId id, const Level& level);
  Value failure_of(Grade grade, ExprId where) const;
  Value measure(ExprId id);

  Leaning leaning_;
  Value absence_;
  Value fault_;
  Memory<Value> known_;
  Memory<Grade> graded_;
  Memory<std::shared_ptr<Course>> courses_;
  Memory<std::shared_ptr<Table>> tables_;
  Memory<std::shared_ptr<Totals>> totals_;
  Memory<std::pair<Period, Firsts>> firsts_;
  Memory<Trail> trails_;
  std::size_t remembered_ = 0;
  std::size_t work_ = 0;
  std::size_t depth_ = 0;  ///< Of loops over time.
  double share_ = 0;
};

}  // namespace ensue::checking
