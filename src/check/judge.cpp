#include "check/judge.hpp"

#include "model/operators.hpp"

namespace ensue::checking {

Grade Firsts::best() const {
  std::size_t grade = grades - 1;
  while (grade > 0 && times[grade] == forever) --grade;
  return static_cast<Grade>(grade);
}

Position Firsts::reaching(Grade grade) const {
  return *std::min_element(times.begin() + static_cast<std::size_t>(grade), times.end());
}

std::size_t Judge::KeyHash::operator()(const Key& key) const {
  Hash hash = 0;
  for (const Value part : key.parts) hash = part.hash(hash);
  return hash;
}

Judge::Key Judge::key_of(const void* thing, const VariableSet& variables) {
  Key key{{Value::integer(reinterpret_cast<std::intptr_t>(thing)), Value::integer(here.run)}};
  for (const VariableId variable : variables) {
    if (variable != compiler.now()) key.parts.push_back((*this)[variable]);
  }
  return key;
}

void Judge::make_room(std::size_t items) {
  constexpr std::size_t most_items = 20'000'000;
  constexpr std::size_t overhead = 16;
  remembered_ += items + overhead;
  if (remembered_ <= most_items + items) return;
  graded_.clear();
  courses_.clear();
  tables_.clear();
  totals_.clear();
  firsts_.clear();
  trails_.clear();
  remembered_ = items;
}

void Judge::report_progress(double share, std::size_t work) {
  constexpr std::size_t work_between_reports = 1 << 14;
  if (depth_ == 1) share_ = share;
  work_ += work;
  if (work_ < work_between_reports) return;
  work_ = 0;
  if (progress) progress(share_);
}

Grade Judge::grade_of(Value given, Sense sense) {
  if (given.is(Kind::truth)) return sense(given.is_true() ? Grade::yes : Grade::no);
  if (!given.is_failure()) return sense(Grade::unknown);
  if (is_pending(given)) return sense(Grade::pending);
  (given.is(Kind::fault) ? fault_ : absence_) = given;
  return sense(given.is(Kind::fault) ? Grade::fault : Grade::absent);
}

Value Judge::failure_of(Grade failure, ExprId where) const {
  if (failure == Grade::unknown) return {};
  return failure == Grade::pending ? pending_value(where) : latest(failure);
}

Grade Judge::grade_all(const Formulas& conjuncts, Grade ceiling) {
  for (std::size_t i = 0; i < conjuncts.size() && ceiling != Grade::no; ++i) {
    ceiling = std::min(ceiling, grade(*conjuncts[i]));
  }
  return ceiling;
}

// What comes out the same for every estimate, high or low, does so for the true sums.
Grade Judge::grade_by_estimates(const Formula& leaf) {
  const Restorer restorer(leaning_);
  leaning_ = {leaf.sums};
  const Value first = value(leaf.expr);
  if (!leaning_.was_used) return grade_of(first, leaf.sense);
  bool is_settled = first.is(Kind::truth);
  while (is_settled && ++leaning_.high < 1U << leaf.sums.size()) {
    is_settled = value(leaf.expr) == first;
  }
  leaning_ = {};
  return grade_of(is_settled ? first : value(leaf.expr), leaf.sense);
}

Grade Judge::grade(const Formula& formula) {
  switch (formula.kind) {
    case Formula::Kind::constant: return formula.grade;
    case Formula::Kind::leaf: {
      if (!formula.sums.empty()) return grade_by_estimates(formula);
      const Value result = value(formula.expr);
      return grade_of(is_pending(result) ? for_unseen_values(formula.expr, result) : result,
                      formula.sense);
    }
    case Formula::Kind::at_most: {
      static const Expr at_most{.op = Op::less_equal, .operands = {none, none}};
      static const Expr below{.op = Op::less, .operands = {none, none}};
      static const Expr negate{.op = Op::negate, .operands = {none}};
      Value left = value(formula.left);
      if (formula.negates_left) left = apply(negate, formula.expr, left);
      const Expr& test = formula.is_strict ? below : at_most;
      return grade_of(apply(test, formula.expr, left, value(formula.right)), formula.sense);
    }
    case Formula::Kind::all: return grade_all(formula.members);
    case Formula::Kind::any: {
      Grade best = Grade::no;
      for (std::size_t i = 0; i < formula.members.size() && best != Grade::yes; ++i) {
        best = std::max(best, grade(*formula.members[i]));
      }
      return best;
    }
    case Formula::Kind::mirror: return mirror(grade(*formula.members[0]));
    case Formula::Kind::frame: {
      const Restorer restorer(here);
      const Value status = enter(formula.expr);
      return status.is_true() ? grade(*formula.members[0]) : grade_of(status, formula.sense);
    }
    case Formula::Kind::exists: return search(formula);
    default: return grade_temporal(formula);
  }
}

Value Judge::consult(ExprId id) {
  const Expr& node = model()[id];
  if (node.op == Op::exists || node.op == Op::forall || is_temporal(node.op)) {
    const Grade result = grade(compiler.formula(id));
    if (result == Grade::yes || result == Grade::no) return Value::truth(result == Grade::yes);
    return failure_of(result, id);
  }
  if (!binds_locals(node.op) && !is_measure(node.op)) return Reader::consult(id);
  const auto is_unseen = [&](VariableId variable) { return has_unseen_value(variable); };
  if (is_measure(node.op) && std::ranges::any_of(compiler.free(id), is_unseen)) {
    return pending_value(id);
  }
  const auto compute = [&] { return is_measure(node.op) ? measure(id) : aggregate(id); };
  if (compiler.has_loose(compiler.free(id))) return compute();
  const Key key = key_of(&node, compiler.free(id));
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  const Value result = compute();
  return known_[key] = result;
}

}  // namespace ensue::checking
