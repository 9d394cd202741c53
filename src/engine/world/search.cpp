// Carries out a join: depth first, binding the world's variables as it goes.
#include <fmt/core.h>

#include <cmath>

#include "base/limits.hpp"
#include "engine/world/world.hpp"
#include "model/operators.hpp"

namespace ensue {

// Each member returns false once the caller wants no more bindings.
class Search {
 public:
  Search(World& world, absl::FunctionRef<bool(bool)> found)
      : world_(world), model_(world.model()), found_(found) {}

  bool run(Join& join, std::size_t first, bool doubtful) {
    ++world_.effort_;
    if (first == 0 && join.opening_tests > 0) {
      if (!passes_opening(join, doubtful)) return true;
      first = join.opening_tests;
    }
    for (Step& step : std::span(join.steps).subspan(first)) {
      switch (step.action) {
        case Step::Action::test:
          if (!passes(step.literal, doubtful)) return true;
          break;
        case Step::Action::fetch:
        case Step::Action::assign: {
          Value status = Value::truth(true);
          const Value value =
              step.index != none
                  ? world_.relation(model_[step.literal.formula].ref).value(step.index)
                  : look_up(step, status);
          if (!status.is_true()) return branch(join, step, doubtful, status);
          if (!value.is_definite() || !world_.match(step.matcher.matches[0], value)) return true;
          break;
        }
        case Step::Action::each: {
          const VariableId variable = *step.matcher.binds.begin();
          if (model_.sort_of(variable).size != 1) return branch(join, step, doubtful);
          world_[variable] = model_.sort_of(variable)[0];
          break;
        }
        default: return branch(join, step, doubtful);
      }
    }
    return join.choices.empty() ? found_(doubtful) : choose(join, doubtful);
  }

 private:
  using Next = absl::FunctionRef<bool(bool)>;

  // What an index holds under a scan's key, unless the key could not be computed.
  struct Probe {
    Value status;
    Buckets::Bucket bucket;
    const std::uint32_t* order = nullptr;  ///< Among fixed facts, the bucket is a range of this.
  };

  bool passes(const Literal& literal, bool& doubtful) {
    return keeps_binding(literal, world_.evaluate(literal.formula), doubtful);
  }

  bool passes_opening(Join& join, bool& doubtful) {
    for (std::size_t left = join.opening_tests; left > 0; --left) {
      if (!passes(join.steps[join.watched].literal, doubtful)) return false;
      if (++join.watched == join.opening_tests) join.watched = 0;
    }
    return true;
  }

  // Takes a step that may give several bindings, and the rest of the join for each.
  bool branch(Join& join, Step& step, bool doubtful, Value failure = {}) {
    const std::size_t rest = &step - join.steps.data() + 1;
    const auto next = [&](bool more_doubt) { return run(join, rest, doubtful || more_doubt); };
    switch (step.action) {
      case Step::Action::each:
        return each(*step.matcher.binds.begin(), [&] { return next(false); });
      case Step::Action::range: return range(step, next);
      case Step::Action::scan: return scan(step, probe(step), next);
      case Step::Action::merge: return merge(step, next);
      default: return despite(step, failure, next);
    }
  }

  [[gnu::noinline]] Value look_up(Step& step, Value& status) {
    for (const ExprId part : step.matcher.key)
      status = worse_if_failed(status, world_.argument(part));
    if (step.action == Step::Action::assign) {
      const Value value = canonical(world_.evaluate(step.source));
      status = worse_if_failed(status, value);
      if (value.is(Kind::real) && !std::isfinite(value.as_real())) {
        status = Value::fault(Fault::not_finite, step.source, value);
      }
      return value;
    }
    const Expr& atom = model_[step.literal.formula];
    Tuple arguments(arguments_of(atom).size());
    status = worse(status, world_.gather(arguments_of(atom), arguments));
    if (!status.is_true()) return {};
    const Relation& relation = world_.relation(atom.ref);
    if (step.matcher.key.empty() && world_.is_fixed(atom.ref, arguments_of(atom))) {
      step.index = relation.rows().find(arguments);
    }
    return relation.read(arguments);
  }

  static Value worse_if_failed(Value status, Value value) {
    return value.is_definite() ? status : worse(status, value);
  }

  bool each(VariableId variable, absl::FunctionRef<bool()> next) {
    const Sort& sort = model_.sort_of(variable);
    for (std::size_t position = 0; position < sort.size; ++position) {
      world_[variable] = sort[position];
      if (!next()) return false;
    }
    return true;
  }

  // Something that the literal needs has failed, so it is in doubt whatever its variables are.
  bool despite(const Step& step, Value failure, Next next, std::size_t place = 0) {
    if (failure.kind() < step.literal.doubt) return true;
    if (place == step.matcher.binds.size()) return next(true);
    const VariableId variable = step.matcher.binds.begin()[static_cast<std::ptrdiff_t>(place)];
    const auto rest = [&] { return despite(step, failure, next, place + 1); };
    if (model_.sort_of(variable).is_finite()) return each(variable, rest);
    world_[variable] = failure;
    return rest();
  }

  bool range(const Step& step, Next next) {
    const Expr& node = model_[step.literal.formula];
    const VariableId variable = *step.matcher.binds.begin();
    const Value first = world_.evaluate(node.operands[1]);
    const Value last = world_.evaluate(node.operands[2]);
    const auto is_usable = [](Value bound) {
      return bound.is_number() && std::abs(bound.as_real()) < 0x1p53;
    };
    const Sort& sort = model_.sort_of(variable);
    const auto most = static_cast<double>(sort.is_finite() ? sort.size : limits::sort_elements);
    if (!is_usable(first) || !is_usable(last) || last.as_real() - first.as_real() > most) {
      if (sort.is_finite()) return each(variable, [&] { return next(false); });
      const Value worst = worse(first, last);
      if (!worst.is_definite()) return despite(step, worst, next);
      throw Error(node.span,
                  fmt::format("this is not a range of at most {} integers", limits::sort_elements));
    }
    const auto end = static_cast<std::int64_t>(last.as_real());
    for (auto n = static_cast<std::int64_t>(first.as_real()); n <= end; ++n) {
      if (world_.match(step.matcher.matches[0], Value::integer(n)) && !next(false)) return false;
    }
    return true;
  }

  Probe probe(Step& step) {
    const Expr& atom = model_[step.literal.formula];
    Relation& relation = world_.relation(atom.ref);
    if (step.index == none) step.index = relation.index_by(step.matcher.projection);
    Value status = Value::truth(true);
    Hash hash = 0;
    Value first;
    for (const ExprId& part : step.matcher.key) {
      const Value value = world_.argument(part);
      if (&part == step.matcher.key.data()) first = value;
      status = worse_if_failed(status, value);
      hash = mix(hash, value);
    }
    if (!status.is_true()) return {status, {.size = UINT32_MAX}};
    if (atom.op == Op::holds) hash = mix(hash, Value::truth(step.literal.positive));
    hash = step.matcher.hash(hash);
    if (relation.fixed_facts() == nullptr) return {status, relation.index(step.index).find(hash)};
    const FixedFacts::Range range = relation.fixed_facts()->find(step.index, first, hash);
    return {status, {range.first, range.end - range.first}, range.order};
  }

  template <class Then>
  bool scan(const Step& step, Probe probe, const Then& next) {
    if (!probe.status.is_true()) return despite(step, probe.status, next);
    const Relation& relation = world_.relation(model_[step.literal.formula].ref);
    if (const FixedFacts* const facts = relation.fixed_facts()) {
      const FixedFacts::Range range{probe.bucket.first, probe.bucket.first + probe.bucket.size,
                                    probe.order};
      const Value fallback = model_.states[model_[step.literal.formula].ref].fallback;
      world_.effort_ += probe.bucket.size;
      for (std::uint32_t i = range.first; i < range.end; ++i) {
        const Value value = facts->value(range[i]);
        if (value != fallback && matches(step, facts->layout().atom(range[i]), value) &&
            !next(false))
          return false;
      }
      return true;
    }
    for (RowId row = probe.bucket.first; row != none; row = relation.index(step.index).next(row)) {
      ++world_.effort_;
      if (matches(step, relation.rows()[row], relation.value(row)) && !next(false)) return false;
    }
    return true;
  }

  bool matches(const Step& step, Values arguments, Value value) {
    const std::vector<Match>& parts = step.matcher.matches;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (!world_.match(parts[i], arguments[i])) return false;
    }
    return parts.size() > arguments.size() ? world_.match(parts.back(), value)
                                           : value == Value::truth(step.literal.positive);
  }

  bool merge(Step& step, Next next) {
    const VariableSet& variables = step.matcher.binds;
    const std::vector<SortId> unsorted(variables.size(), Sorts::anything);
    Rows distinct(model_.sorts, unsorted);
    for (Join& alternative : step.branches) {
      world_.search(alternative, [&](bool /*doubtful*/) {
        distinct.insert(world_.values_of(variables));
        return true;
      });
    }
    for (RowId row = 0; row < distinct.capacity(); ++row) {
      const Value* value = distinct[row].data();
      for (const VariableId variable : variables) world_[variable] = *value++;
      if (!next(false)) return false;
    }
    return true;
  }

  bool choose(Join& join, bool doubtful) {
    Join::Choice* best = &join.choices.front();
    Probe fewest = probe(best->scan);
    for (std::size_t i = 1; i < join.choices.size() && fewest.bucket.size > 1; ++i) {
      const Probe other = probe(join.choices[i].scan);
      if (other.bucket.size >= fewest.bucket.size) continue;
      best = &join.choices[i];
      fewest = other;
    }
    return scan(best->scan, fewest, [&](bool more_doubt) {
      return run(best->rest ? *best->rest : rest_of(model_, join, *best), 0,
                 doubtful || more_doubt);
    });
  }

  World& world_;
  const Model& model_;
  absl::FunctionRef<bool(bool)> found_;
};

void World::search(Join& join, absl::FunctionRef<bool(bool)> found) {
  Search(*this, found).run(join, 0, false);
}

}  // namespace ensue
