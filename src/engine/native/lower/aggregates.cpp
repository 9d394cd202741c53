// Quantifiers and aggregates: unrolled if they have few members, and otherwise a loop over them.
#include <numeric>

#include "engine/native/lower/expressions.hpp"
#include "model/summation.hpp"

namespace ensue::native {
namespace {

/// Within a loop, up to this many members are unrolled, so that the loop stays in vectors.
constexpr std::size_t most_unrolled_in_loop = 8;

bool rises_in_rows(const Column& column, const Candidates& candidates) {
  if (!column.sort().is_finite()) return false;
  Places room;
  const std::span places = column.places(candidates.size, room);
  std::size_t falls = 0;
  for (std::size_t i = 1; i < places.size(); ++i) falls += places[i] < places[i - 1] ? 1 : 0;
  Word before = 0;
  for (const Word start : candidates.row_starts) {
    if (std::exchange(before, start) == start || start == places.size()) continue;
    falls -= places[start] < places[start - 1] ? 1 : 0;
  }
  return falls == 0;
}

}  // namespace

class Aggregate {
 public:
  Aggregate(Expressions& expressions, const Expr& node, Level& level, NodeId guard)
      : expressions_(expressions),
        algebra_(expressions.algebra),
        model_(expressions.model),
        node_(node),
        level_(level),
        guard_(guard),
        question_{node.locals,
                  {node.operands[0], node.op != Op::forall,
                   node.op <= Op::forall ? Kind::unknown : Kind::absent},
                  node.span} {
    for (const VariableId local : node.locals) {
      if (!expressions.world.plan().carried[local]) keys_.push_back(local);
    }
    has_lanes_ = (node.op == Op::sum || node.op == Op::mean) && node.type == Type::real &&
                 node.ref == 1 && keys_.size() == 1 && model_.sort_of(keys_[0]).is_finite();
  }

  Lowered lower() {
    add_members();
    std::vector<Lowered> conditions;
    conditions.reserve(members_.size());
    for (const Member& member : members_) conditions.push_back(member.condition);
    const auto lift = [&](NodeId flag) { return folded(Fold::any, flag); };
    if (node_.op == Op::exists) return algebra_.disjunction(conditions, lift);
    if (node_.op == Op::forall) return algebra_.conjunction(conditions, lift);

    NodeId count = algebra_.integer(0);
    NodeId is_any = no;
    NodeId fault = no;
    for (const Member& member : members_) {
      const NodeId one = algebra_.select(member.counts, algebra_.integer(1), algebra_.integer(0));
      count = algebra_.make(Code::add, count, one);
      is_any = algebra_.either(is_any, member.counts);
      fault = algebra_.either(fault, algebra_.failed(member.condition));
      fault = algebra_.either(fault, algebra_.both(member.counts, algebra_.failed(member.term)));
    }
    count = folded(Fold::sum, count);
    Lowered result = node_.op == Op::count ? Lowered{Type::integer, count} : total();
    if (node_.op == Op::mean) {
      result.value = algebra_.make(Code::divide, algebra_.as_real(result),
                                   algebra_.make(Code::to_real, count));
      result.type = Type::real;
    }
    if (node_.op >= Op::mean) result.absent = algebra_.flip(lift(is_any));
    result.fault = algebra_.either(result.fault, lift(fault));
    return result;
  }

 private:
  struct Member {
    Lowered condition;
    NodeId counts;
    Lowered term;
    std::size_t position;  ///< In its sort, for a sum in lanes.
  };
  using Lanes = LaneSum<NodeId, std::function<NodeId(NodeId, NodeId)>>;

  NodeId folded(Fold fold, NodeId term) {
    return loop_ == root ? term
                         : algebra_.fold(fold, loop_, loop_guard_, term,
                                         fold == Fold::lane_sum ? breaks_ : nothing);
  }

  void add_members() {
    Finder& finder = expressions_.finder;
    const bool is_in_loop = level_.scope != root;
    std::optional<Candidates> few =
        is_in_loop ? finder.all(question_, most_unrolled_in_loop) : std::nullopt;
    Candidates candidates = few ? std::move(*few) : finder.find(question_, level_);
    const bool is_short = few || candidates.size <= (is_in_loop ? 0 : expressions_.most_unrolled);
    if (has_lanes_ && !is_short && !is_in_loop) {
      candidates = finder.all(question_, SIZE_MAX).value_or(candidates);
    } else if (node_.op >= Op::sum && node_.op <= Op::mean) {
      put_in_order(candidates, has_lanes_ && !is_short);
    }
    for (std::size_t i = 0; is_short && i < candidates.size; ++i) {
      Levels levels(level_);
      for (const Column& column : candidates.columns) levels.bind(column, i);
      add_member(levels, candidates, guard_, has_lanes_ ? position_of(candidates, i) : 0);
    }
    if (is_short) return;

    loop_ = algebra_.loop(level_.scope, candidates.row_starts);
    if (has_lanes_ && is_in_loop) mark_breaks(candidates);
    Levels levels(level_);
    levels.enter(loop_, candidates.size, std::move(candidates.columns),
                 is_in_loop ? std::move(candidates.row_starts) : Words());
    add_member(levels, candidates, guard_, 0);
    const NodeId matters = node_.op == Op::forall ? yes : members_[0].condition.value;
    loop_guard_ = algebra_.both(guard_, matters);
    ++expressions_.guarded_;
  }

  void add_member(Levels& levels, const Candidates& candidates, NodeId guard,
                  std::size_t position) {
    const NodeId exists = expressions_.complete(levels, candidates, question_, guard);
    const Lowered condition = algebra_.selected(
        exists, expressions_.lower(node_.operands[0], levels.last(), algebra_.both(guard, exists)),
        {Type::truth, node_.op == Op::forall ? yes : no});
    const NodeId counts = algebra_.is_true(condition);
    Lowered term{Type::integer, nothing};
    if (node_.op >= Op::sum) {
      term = expressions_.lower(node_.operands[1], levels.last(), algebra_.both(guard, counts));
      if (term.type != Type::integer && term.type != node_.type) {
        throw Obstacle{node_.span, "only the run can tell the type of its terms"};
      }
    }
    members_.push_back({condition, counts, term, position});
  }

  std::size_t position_of(const Candidates& candidates, std::size_t i) const {
    const auto column = std::ranges::find(candidates.columns, keys_[0], &Column::variable);
    return column->place(i);
  }

  // Rounding depends on the order of the terms, which is that of the sorts within each row.
  void put_in_order(Candidates& candidates, bool by_lanes) const {
    std::vector<const Column*> columns;
    columns.reserve(keys_.size());
    for (const VariableId key : keys_) {
      columns.push_back(&*std::ranges::find(candidates.columns, key, &Column::variable));
    }
    const auto rank = [&](std::size_t position) {
      const std::size_t lane = by_lanes ? position % Lanes::lanes : 0;
      return ((((position / Lanes::block) * Lanes::lanes) + lane) * Lanes::block) +
             (position % Lanes::block);
    };
    const auto is_before = [&](std::uint32_t a, std::uint32_t b) {
      for (const Column* column : columns) {
        const std::strong_ordering order = column->sort().is_finite()
                                               ? rank(column->place(a)) <=> rank(column->place(b))
                                               : model_.terms.compare((*column)[a], (*column)[b]);
        if (order != std::strong_ordering::equal) return order == std::strong_ordering::less;
      }
      return false;
    };
    if (!by_lanes && columns.size() == 1 && rises_in_rows(*columns[0], candidates)) return;
    std::vector<std::uint32_t> order(candidates.size);
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t row = 0; row + 1 < candidates.row_starts.size(); ++row) {
      const std::span members(order.data() + candidates.row_starts[row],
                              order.data() + candidates.row_starts[row + 1]);
      if (!std::ranges::is_sorted(members, is_before)) std::ranges::sort(members, is_before);
    }
    if (!std::ranges::is_sorted(order)) candidates.keep(order);
  }

  void mark_breaks(const Candidates& candidates) {
    Words breaks(candidates.size, 2);
    for (std::size_t row = 0; row + 1 < candidates.row_starts.size(); ++row) {
      for (Word i = candidates.row_starts[row]; i + 1 < candidates.row_starts[row + 1]; ++i) {
        const std::size_t here = position_of(candidates, i);
        const std::size_t next = position_of(candidates, i + 1);
        if (here / Lanes::block != next / Lanes::block) continue;
        breaks[i] = here % Lanes::lanes == next % Lanes::lanes ? 0 : 1;
      }
    }
    breaks_ = algebra_.column(loop_, Rep::integer, std::move(breaks));
  }

  Lowered total() {
    const bool is_real = node_.type == Type::real;
    const auto number = [&](double x, std::int64_t n) {
      return is_real ? algebra_.real(x) : algebra_.integer(n);
    };
    Expr step{.op = Op::add};
    Fold fold = has_lanes_ ? Fold::lane_sum : Fold::sum;
    NodeId neutral = number(0, 0);
    if (node_.op == Op::product) {
      std::tie(step.op, fold, neutral) = std::tuple(Op::multiply, Fold::product, number(1, 1));
    } else if (node_.op == Op::least) {
      std::tie(step.op, fold, neutral) =
          std::tuple(Op::minimum, Fold::least, number(HUGE_VAL, INT64_MAX));
    } else if (node_.op == Op::greatest) {
      std::tie(step.op, fold, neutral) =
          std::tuple(Op::maximum, Fold::greatest, number(-HUGE_VAL, INT64_MIN));
    }
    const Type type = is_real ? Type::real : Type::integer;
    const auto term_of = [&](const Member& member) {
      const NodeId value = is_real ? algebra_.as_real(member.term) : member.term.value;
      return algebra_.select(member.counts, value, neutral);
    };
    if (loop_ != root) return total_of_loop(fold, type, term_of(members_[0]));
    if (has_lanes_) {
      Lanes sum(neutral, [&](NodeId a, NodeId b) { return algebra_.make(Code::add, a, b); });
      for (const Member& member : members_) sum.add(member.position, term_of(member));
      return {type, sum.total()};
    }
    Lowered result{type, members_.empty() ? neutral : term_of(members_[0])};
    for (std::size_t i = 1; i < members_.size(); ++i) {
      result = algebra_.apply(step, result, {type, term_of(members_[i])}, guard_);
    }
    return result;
  }

  Lowered total_of_loop(Fold fold, Type type, NodeId term) {
    Lowered result{type, folded(fold, term)};
    if (type == Type::real && node_.op >= Op::least) {
      const NodeId counts = members_[0].counts;
      const NodeId value = algebra_.as_real(members_[0].term);
      const NodeId is_nan = algebra_.unless(counts, algebra_.equal(value, value));
      result.value = algebra_.select(folded(Fold::any, is_nan), algebra_.real(NAN), result.value);
    } else if (type == Type::integer && fold == Fold::product) {
      throw Obstacle{node_.span, "it multiplies many integers"};
    } else if (type == Type::integer && fold == Fold::sum) {
      // Only a large term can make the sum overflow. If it does not, the event engine finds out.
      const auto safe = static_cast<std::int64_t>(INT64_MAX / algebra_.kernel().scopes[loop_].size);
      const NodeId is_large = algebra_.either(algebra_.less(algebra_.integer(safe), term),
                                              algebra_.less(term, algebra_.integer(-safe)));
      if (algebra_.bounds(term).magnitude() > static_cast<double>(safe) / 2) {
        result.fault = folded(Fold::any, is_large);
      }
    }
    return result;
  }

  Expressions& expressions_;
  Algebra& algebra_;
  const Model& model_;
  const Expr& node_;
  Level& level_;
  NodeId guard_;
  Question question_;
  std::vector<VariableId> keys_;
  bool has_lanes_ = false;
  std::vector<Member> members_;  ///< In a loop, one stands for all.
  ScopeId loop_ = root;
  NodeId loop_guard_ = yes;
  NodeId breaks_ = nothing;
};

Lowered Expressions::aggregate(const Expr& node, Level& level, NodeId guard) {
  return Aggregate(*this, node, level, guard).lower();
}

}  // namespace ensue::native
