// The part of Translator for declarations, with their sorts and constraints.
#include <algorithm>

#include "base/limits.hpp"
#include "legacy/fm/translator.hpp"

namespace ensue::legacy {

VariableId Translator::add_variable(std::string name, SortId sort, Span span) {
  model_.variables.push_back({std::move(name), sort, span});
  const auto id = static_cast<VariableId>(model_.variables.size() - 1);
  locals_[id] = {.branches = branches_};
  return id;
}

ExprId Translator::use(VariableId variable, Span span) {
  if (const auto alias = aliases_.find(variable); alias != aliases_.end()) return alias->second;
  locals_[variable].is_used = true;
  // A variable of type real would turn the 4 of `level(4)` into 4.0.
  const Type type = model_.sort_of(variable).type;
  return add({Op::variable, type == Type::real ? Type::any : type, variable, {}, {}, {}, span});
}

bool Translator::is_known(VariableId variable) const {
  return !locals_.at(variable).is_unbounded || std::ranges::count(supplied_, variable) > 0;
}

bool Translator::is_over_intervals(ExprId id) const {
  return model_[id].op == Op::variable &&
         model_.variables[model_[id].ref].over == Variable::Over::intervals;
}

// Whether a bound cannot lie beyond its end of the time line. `inwards` leads away from that end.
bool Translator::stays_on_time_line(ExprId bound, Op inwards) const {
  const auto is_natural = [&](ExprId id) {
    return model_[id].constant.is(Kind::integer) && model_[id].constant.as_integer() >= 0;
  };
  const Expr& node = model_[bound];
  if (node.op == inwards) {
    return stays_on_time_line(node.operands[0], inwards) && is_natural(node.operands[1]);
  }
  return is_over_intervals(bound) ||
         (inwards == Op::add ? is_natural(bound) : node.op == Op::last_interval);
}

// The declarations are the first `count` arguments, each of which may be a list of them.
Translator::Binder Translator::open(Phrase owner, std::size_t count) {
  Binder binder{{}, owner.frame};
  for (std::size_t i = 0; i < count; ++i) {
    const Term* item = owner[i].term;
    if (!Names::is_declaration(*item)) item = names_.resolve({item, binder.frame}).term;
    for (const Term& each : item->is_list() ? item->arguments : std::span(item, 1)) {
      declare({&each, binder.frame}, binder);
    }
  }
  return binder;
}

void Translator::declare(Phrase declaration, Binder& binder) {
  const Level level(*this, declaration->span);
  Binder::Entry entry{none, Names::declared_in(*declaration.term)};
  const Phrase annotated{entry.declared.annotated, declaration.frame};
  const Span span = annotated->span;
  const Phrase sort =
      names_.resolve({annotated[1].term, annotated[1]->is_name() ? nullptr : annotated.frame});
  const VariableId id = entry.variable = add_variable(annotated[0]->name, Sorts::integers, span);
  entry.frame = binder.frame = names_.declare(annotated, id);
  if (entry.frame->sort == "interval") {
    model_.variables[id].over = Variable::Over::intervals;
  } else if (sort->is("between", 2)) {
    const ExprId from = number(sort[0]);
    const ExprId to = number(sort[1]);
    const ExprId low = add(Op::ceiling, {from}, span);
    const ExprId high = add(Op::floor, {to}, span);
    const Value first = model_[low].constant;
    const Value last = model_[high].constant;
    if (first.is_number() && last.is_number() &&
        last.as_real() - first.as_real() < limits::sort_elements) {
      model_.variables[id].sort =
          model_.sorts.range(entry.frame->sort, first.as_integer(), last.as_integer());
    } else {
      entry.range = add(Op::in_range, {use(id, span), low, high}, span);
      locals_[id].is_ranged = true;
      if (stays_on_time_line(from, Op::add) && stays_on_time_line(to, Op::subtract)) {
        model_.variables[id].over = Variable::Over::intervals;
      }
    }
  } else if (sort->is("TIME", 0) && std::ranges::none_of(sortdefs_, [](const Term& definition) {
               return definition[0].is("TIME");
             })) {
    throw Error(sort->span, "the old sort `TIME` cannot be used",
                "use `interval` with `time(t)`, or `integer` for whole clock times");
  } else {
    const std::optional<Term> name = names_.ground(sort);
    if (!name) throw Error(sort->span, "of all sorts, only `between` may depend on a variable");
    Scope empty;
    const SortId found = model_.variables[id].sort = sorts_.sort(*name, empty);
    const bool is_enclosed = found == Sorts::integers && entry.declared.has_two_sides;
    locals_[id].is_unbounded = !model_.sorts[found].is_finite() && !is_enclosed;
    locals_[id].is_ranged = is_enclosed;
  }
  binder.entries.push_back(entry);
}

// The whole numbers between the two sides of a constraint, whichever of them is the lower.
ExprId Translator::range_of(const Binder::Entry& entry) {
  const Phrase chain{entry.declared.constraint, entry.frame};
  const bool leans_right = comparison_of(*chain[1].term).has_value();
  const Span span = chain->span;
  const Op first = *comparison_of(leans_right ? *chain.term : *chain[0].term);
  const Op second = *comparison_of(leans_right ? *chain[1].term : *chain.term);
  const bool rises = first <= Op::less_equal;
  if (first >= Op::equal || second >= Op::equal || rises != (second <= Op::less_equal)) {
    throw Error(span, "this constraint does not bound the variable on both sides",
                "write `Low <= x:integer <= High`");
  }
  const ExprId left = number(leans_right ? chain[0] : chain[0][0]);
  const ExprId right = number(leans_right ? chain[1][1] : chain[1]);
  return add(Op::in_range,
             {use(entry.variable, span), add(Op::ceiling, {rises ? left : right}, span),
              add(Op::floor, {rises ? right : left}, span)},
             span);
}

std::vector<ExprId> Translator::close(const Binder& binder, std::vector<VariableId>& variables) {
  std::vector<ExprId> conditions;
  for (const Binder::Entry& entry : binder.entries) {
    if (entry.range != none) conditions.push_back(entry.range);
    if (entry.declared.constraint == nullptr) continue;
    conditions.push_back(comparison({entry.declared.constraint, entry.frame}));
    if (entry.declared.has_two_sides && entry.frame->sort == "integer")
      conditions.push_back(range_of(entry));
  }
  for (const Binder::Entry& entry : binder.entries) {
    const Local& local = locals_[entry.variable];
    if (local.is_used || !local.is_unbounded) variables.push_back(entry.variable);
    std::erase(supplied_, entry.variable);
  }
  return conditions;
}

}  // namespace ensue::legacy
