#include "check/explain.hpp"

#include <fmt/core.h>

#include <map>

#include "model/aggregates.hpp"

namespace ensue::checking {
namespace {

// What is to be explained: that a grade is at least this, or at most.
struct Claim {
  Grade grade;
  bool is_high;

  bool fits(Grade other) const { return is_high ? other >= grade : other <= grade; }
};

struct Story {
  std::optional<Position> time;
  std::vector<std::pair<VariableId, Value>> bindings;
  std::vector<Finding::Reason> reasons;
  std::vector<Finding::Clue> clues;
  Value failure;
};

class Explainer {
 public:
  explicit Explainer(Judge& judge) : judge_(judge), model_(judge.model()) {}

  Story story;

  void explain(const Formula& formula, Claim claim) {
    switch (formula.kind) {
      case Formula::Kind::constant:
        if (formula.expr != none) tell(formula, formula.grade);
        break;
      case Formula::Kind::leaf:
      case Formula::Kind::at_most: explain_leaf(formula); break;
      case Formula::Kind::all:
      case Formula::Kind::any:
        for (const Formula* member : formula.members) {
          if (!claim.fits(judge_.grade(*member))) continue;
          explain(*member, claim);
          if ((formula.kind == Formula::Kind::all) != claim.is_high) break;
        }
        break;
      case Formula::Kind::mirror:
        explain(*formula.members[0], {mirror(claim.grade), !claim.is_high});
        break;
      case Formula::Kind::frame: {
        const Restorer restorer(judge_.here);
        const Value status = judge_.enter(formula.expr);
        note_time(formula.expr, status);
        if (status.is_true()) return explain(*formula.members[0], claim);
        note_failure(status);
        tell(formula, judge_.grade_of(status, formula.sense));
        break;
      }
      default: explain_search(formula, claim);
    }
  }

 private:
  // When and where, as far as the reader has not been told.
  std::string whereabouts(ExprId id) const {
    std::string text;
    const Standpoint& here = judge_.here;
    if (judge_.compiler.reads_now(id) && told_time_ != here.time) {
      text = fmt::format(" {} time {}", here.time % 2 == 0 ? "at" : "just after",
                         judge_.timeline.time(here.time).text());
    }
    if (here.run == told_run_) return text;
    return text + " in " + model_.terms.text(model_.runs[here.run].name);
  }

  Finding::Reason& tell(const Formula& formula, Grade grade) {
    const char* account = "cannot be computed";
    switch (formula.sense(grade)) {
      case Grade::yes: account = "is true"; break;
      case Grade::no: account = "is false"; break;
      case Grade::unknown: account = "is unknown"; break;
      case Grade::absent: account = is_whole(formula) ? "does not hold" : "is unknown"; break;
      case Grade::pending: account = "looks past the end of the trace"; break;
      case Grade::fault: break;
    }
    told_time_ = story.time;
    told_run_ = none;
    return story.reasons.emplace_back(
        Finding::Reason{model_[formula.expr].span, account + whereabouts(formula.expr)});
  }

  static bool is_whole(const Formula& formula) { return formula.kind >= Formula::Kind::exists; }

  // A property without a time of its own, such as `x @ 100 < 1`, fails at the first that it names.
  void note_time(ExprId frame, Value status) {
    if (!story.time && status.is_true() && model_[frame].op != Op::in_run) {
      told_time_ = story.time = judge_.here.time;
    }
  }

  void note_failure(Value value) {
    if (value.is_failure() && !is_pending(value) && value.kind() > story.failure.kind()) {
      story.failure = value;
    }
  }

  // The atoms that an expression reads here and now, or at a time that it names.
  void note_clues(ExprId id) {
    constexpr std::size_t most_clues = 8;
    const Expr& node = model_[id];
    if (story.clues.size() >= most_clues || judge_.timeline.has_intervals()) return;
    const Restorer restorer(judge_.here);
    if (is_frame(node.op)) {
      if (judge_.enter(id).is_true()) note_clues(node.operands[0]);
    } else if (reads_state(node.op)) {
      const Finding::Clue clue{judge_.atom_of(node), judge_.timeline.time(judge_.here.time),
                               judge_.here.run};
      if (clue.atom.is_definite() && std::ranges::count(story.clues, clue) == 0) {
        story.clues.push_back(clue);
      }
    } else if (node.op >= Op::count && node.op <= Op::greatest) {
      note_weightiest(id);
    } else if (!depends_on_run(node.op)) {
      for (const ExprId operand : node.operands) note_clues(operand);
    }
  }

  // Of an aggregate, what its weightiest terms read, or else what their conditions do.
  void note_weightiest(ExprId id) {
    const Expr& node = model_[id];
    const std::size_t most_terms = node.op >= Op::least ? 1 : 3;
    const std::vector<const Level*>& levels = judge_.compiler.levels_of(id);
    std::vector<Finding::Clue> earlier = std::exchange(story.clues, {});
    std::multimap<double, std::vector<Finding::Clue>, std::greater<>> terms;
    const auto weigh = [&] {
      const double weight =
          node.op == Op::count ? 0 : weight_of(node.op, judge_.value(node.operands[1]));
      if (terms.size() == most_terms && !(weight > terms.rbegin()->first)) return;
      note_clues(node.operands.back());
      if (story.clues.empty()) note_clues(node.operands.front());
      terms.emplace(weight, std::exchange(story.clues, {}));
      if (terms.size() > most_terms) terms.erase(std::prev(terms.end()));
    };
    const auto descend = [&](const auto& self, std::size_t depth) -> void {
      if (depth == levels.size()) return weigh();
      judge_.scan(*levels[depth], [&](Grade grade) {
        if (grade == Grade::yes) self(self, depth + 1);
        return --terms_left_ > 0;
      });
    };
    if (terms_left_ > 0) descend(descend, 0);
    story.clues = std::move(earlier);
    for (const auto& [weight, clues] : terms) {
      for (const Finding::Clue& clue : clues) {
        if (std::ranges::count(story.clues, clue) == 0) story.clues.push_back(clue);
      }
    }
  }

  // What never came about is asked for at its last chance.
  void note_last_chance(const Formula& temporal) {
    const Period sight = judge_.sight(temporal);
    if (sight.from >= sight.to) return;
    const Restorer restorer(judge_.here);
    judge_.here = {sight.to - 1, nullptr, judge_.here.run};
    const Expr& node = model_[temporal.expr];
    if (is_temporal(node.op)) note_clues(node.operands[node.op >= Op::until ? 1 : 0]);
  }

  void explain_leaf(const Formula& leaf) {
    note_clues(leaf.expr);
    const Value value = judge_.value(leaf.expr);
    note_failure(value);
    if (!story.time && judge_.compiler.reads_now(leaf.expr)) story.time = judge_.here.time;
    std::vector<Finding::Reading> readings;
    const Expr& node = model_[leaf.expr];
    // With the bindings, an atom says it all by itself.
    told_time_ = judge_.compiler.reads_now(leaf.expr) ? judge_.here.time : story.time;
    told_run_ = judge_.here.run;
    if (node.op != Op::holds) read(leaf.expr, readings);
    tell(leaf, judge_.grade_of(value, leaf.sense)).readings = std::move(readings);
  }

  std::string account_of(Value value) const {
    if (is_pending(value)) return "is past the end of the trace";
    if (value.is(Kind::truth)) return value.is_true() ? "is true" : "is false";
    if (value.is_definite()) return "= " + model_.terms.text(canonical(value));
    return value.is(Kind::fault) ? "cannot be computed" : "has no value";
  }

  // The body of a function is quoted as it is written, without the run that was passed to it.
  std::string passed_run(ExprId id) {
    const Scope scope = judge_.compiler.scope({&id, 1}, none, {});
    if (scope.named.size() != 1 || scope.has_current || scope.has_all_named) return {};
    const Expr& run = model_[scope.named[0]];
    const Span quoted = model_[id].span;
    const bool is_quoted = run.span.file == quoted.file && quoted.begin <= run.span.begin &&
                           run.span.end <= quoted.end;
    return is_quoted || run.op != Op::constant ? "" : " in " + model_.terms.text(run.constant);
  }

  // The atoms, measures and aggregates in an expression, with their values.
  void read(ExprId id, std::vector<Finding::Reading>& readings) {
    constexpr std::size_t most_readings = 8;
    const Expr& node = model_[id];
    if (readings.size() >= most_readings || is_pure(model_, id)) return;
    const Restorer restorer(judge_.here);
    if (is_frame(node.op)) {
      const Value status = judge_.enter(id);
      note_time(id, status);
      if (status.is_true()) return read(node.operands[0], readings);
      return read(node.operands[1], readings);
    }
    Finding::Reading reading{node.span};
    if (reads_state(node.op)) {
      // The states of an .fm file are not the modeller's, and its bindings hold the values.
      if (judge_.timeline.has_intervals()) return;
      const Value atom = judge_.atom_of(node);
      if (atom.is_definite()) reading.atom = model_.terms.text(atom);
      const Value held = judge_.stored(id);
      const bool is_unknown = node.op == Op::holds && held.is(Kind::unknown);
      reading.account = (is_unknown ? "is unknown" : account_of(held)) + whereabouts(id);
    } else if (depends_on_run(node.op) && node.op != Op::exact_time) {
      reading.account = account_of(judge_.value(id)) + whereabouts(id) + passed_run(id);
    } else {
      for (const ExprId operand : node.operands) read(operand, readings);
      return;
    }
    const auto repeats = [&](const Finding::Reading& other) {
      return other.account == reading.account && other.atom == reading.atom &&
             (!other.atom.empty() || other.part == reading.part);
    };
    if (std::ranges::none_of(readings, repeats)) readings.push_back(std::move(reading));
  }

  void explain_search(const Formula& formula, Claim claim) {
    const Grade grade = judge_.grade(formula);
    const Grade meant = formula.sense(grade);
    const bool is_error =
        meant == Grade::fault || (meant == Grade::absent && judge_.timeline.has_intervals());
    // Where there is no witness, there is nothing to show but the cause of an error or a doubt.
    const bool goes_deeper = claim.is_high || is_error || meant == Grade::pending;
    const Grade least = claim.is_high ? claim.grade : grade;
    if (goes_deeper && (formula.kind == Formula::Kind::exists ? show_witness(formula, least)
                                                              : show_time(formula, least))) {
      return;
    }
    if (is_error) note_failure(judge_.latest(meant));
    if (formula.kind != Formula::Kind::exists) note_last_chance(formula);
    if (!story.time && judge_.compiler.reads_now(formula.expr)) story.time = judge_.here.time;
    tell(formula, grade);
  }

  bool show_time(const Formula& formula, Grade least) {
    if (formula.members.size() > 1) return false;
    const Position time = judge_.firsts(*formula.members[0], judge_.sight(formula)).reaching(least);
    if (time == forever) return false;
    const Restorer restorer(judge_.here);
    judge_.here = {time, nullptr, judge_.here.run};
    if (!story.time) story.time = time;
    explain(*formula.members[0], {least, true});
    return true;
  }

  // Of witnesses that have no time of their own, the one whose story begins first.
  bool show_witness(const Formula& exists, Grade least) {
    const Level& level = *exists.level;
    const bool is_timed = level.sources[0].kind == Source::Kind::axis;
    const Story before = story;
    std::optional<Story> best;
    judge_.scan(level, [&](Grade grade) {
      if (grade < least) return true;
      story = before;
      for (const VariableId variable : level.variables) {
        story.bindings.emplace_back(variable, judge_[variable]);
      }
      if (is_timed && !story.time) story.time = judge_.marks[level.variables[0]].time;
      for (const Formula* member : exists.members) {
        if (!is_bound(level, *member)) explain(*member, {least, true});
      }
      if (!best || story.time < best->time) best = story;
      return !before.time && !is_timed && story.time;
    });
    story = best.value_or(before);
    return best.has_value();
  }

  // The bindings show that these hold.
  static bool is_bound(const Level& level, const Formula& member) {
    const auto is_it = [&](const Formula* bound) { return bound->expr == member.expr; };
    const std::size_t others =
        level.local.size() + level.falling.size() + level.rising.size() + level.others.size();
    return others > 0 && (std::ranges::any_of(level.lower_bounds, is_it) ||
                          std::ranges::any_of(level.upper_bounds, is_it));
  }

  Judge& judge_;
  const Model& model_;
  std::optional<Position> told_time_;
  std::uint32_t told_run_ = none;
  /// The checker may have answered from tables, where going through every term takes far longer.
  std::int64_t terms_left_ = 2'000'000;
};

}  // namespace

Diagnostic describe_failure(const Model& model, Value failure) {
  const Expr& node = model[failure.where()];
  if (failure.cause() != Fault::no_value) return describe(model, failure);
  if (node.op > Op::last_interval) {
    return {node.span,
            fmt::format("this has no value: {} lies outside the time line",
                        model.terms.text(failure.culprit())),
            "keep the argument between the first and the last interval"};
  }
  if (is_measure(node.op)) return {node.span, "this never occurs, so it has no value"};
  return describe(model, failure);
}

void explain(Judge& judge, const Formula& formula, Grade grade, Finding& finding) {
  Explainer explainer(judge);
  explainer.explain(formula, {grade, false});
  Story& story = explainer.story;
  const Model& model = judge.model();
  finding.time = judge.timeline.time(story.time.value_or(judge.here.time));
  std::ranges::stable_sort(
      story.bindings, {}, [&](const auto& binding) { return model.variables[binding.first].span; });
  for (const auto& [variable, value] : story.bindings) {
    const std::string& name = model.variables[variable].name;
    if (!name.empty() && name != "_" && !is_pending(value))
      finding.bindings.push_back({name, value});
  }
  finding.reasons = std::move(story.reasons);
  finding.clues = std::move(story.clues);
  if (finding.verdict != Verdict::error) return;
  const Value failure = story.failure.is_failure() ? story.failure : judge.latest(grade);
  finding.errors.push_back(describe_failure(model, failure));
}

}  // namespace ensue::checking
