#include "resolve/definitions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <queue>
#include <set>
#include <utility>

#include "base/limits.hpp"
#include "resolve/constants.hpp"
#include "resolve/sort_expressions.hpp"
#include "resolve/typing.hpp"
#include "resolve/warnings.hpp"

namespace ensue::resolve {
namespace {

// One argument of a head: `I: Cell`, `I`, `a` or `srs(X: Item)`.
DraftId draft_head(Draft& draft, const Node& node) {
  Context& context = draft.context;
  if (node.is(Tag::labelled) || node.is(Tag::membership)) {
    const VariableId id = draft.declare_variable(node[0], draft.root());
    const SortId sort = resolve_sort(context, node[1]);
    if (!context.model.sorts[sort].is_finite()) {
      throw Error(node[1].span, "the arguments of a definition need finite sorts",
                  "for a formula of any number, use `function`");
    }
    context.model.variables[id].sort = sort;
    draft.facts(id) = {.is_placed = true, .is_fixed = true, .placed_at = node.span};
    return draft.variable(id, node.span);
  }
  const Binding* known =
      node.is(Tag::variable) && node.text != "_" ? Draft::find(node.text, draft.root()) : nullptr;
  if (known != nullptr) return draft.variable(known->variable, node.span);
  if (draft.is_variable(node)) {
    const VariableId id = draft.declare_variable(node, draft.root());
    if (Declaration* sort = context.find(node.text)) {
      context.model.variables[id].sort = context.need(*sort, node.span).id;
    }
    return draft.variable(id, node.span);
  }
  if (!node.is_named() || !context.is_element(node)) {
    const Value value = canonical(constant_value(context, node));
    if (value.is(Kind::truth)) throw Error(node.span, "an argument must be a number or a term");
    return draft.constant(value, node.span);
  }
  std::vector<DraftId> parts;
  parts.reserve(node.size());
  for (const Node& part : node.children) parts.push_back(draft_head(draft, part));
  return draft.compound(node, std::move(parts));
}

Error needs_sort(const Variable& variable) {
  return {variable.span, fmt::format("it is not clear what `{}` ranges over", variable.name),
          fmt::format("give it a finite sort: `{}: Sort`", variable.name)};
}

// All that an argument of a head can be.
SortId extent(Draft& draft, DraftId id) {
  Model& model = draft.context.model;
  const Expr& node = draft[id];
  const std::string name = "{...}";
  if (node.op == Op::constant) return model.sorts.list(name, {&node.constant, 1});
  if (node.op == Op::variable) {
    if (!model.sort_of(node.ref).is_finite()) throw needs_sort(model.variables[node.ref]);
    return model.variables[node.ref].sort;
  }
  Form form{node.ref, {}};
  for (const DraftId part : node.operands) form.arguments.push_back(extent(draft, part));
  return model.sorts.compounds(name, form, model.terms);
}

struct Case {
  StateId state;
  const Node* statement;
  bool is_broken = false;
  bool is_waiting = true;
};

// A case, read as far as the first pass goes.
class DraftedCase {
 public:
  DraftedCase(Context& context, const Case& read)
      : draft(context, key(*read.statement)),
        effect{.state = read.state, .span = read.statement->span} {
    const Node& statement = *read.statement;
    for (const Node& argument : statement[2].children) {
      effect.arguments.push_back(draft_head(draft, argument));
    }
    const bool has_other_cases = context.find(statement[0].text)->statements.size() > 1;
    for (std::size_t i = 0; i < effect.arguments.size(); ++i) {
      const SortId column = context.model.states[read.state].arguments[i];
      const Expr& argument = draft[effect.arguments[i]];
      if (argument.op != Op::variable || column == Sorts::anything) continue;
      if (context.model.variables[argument.ref].sort == Sorts::anything) {
        draft.constrain(effect.arguments[i], column, Use::set);
        draft.facts(argument.ref).is_fixed = has_other_cases;
      }
    }
    effect.value = draft.expression(statement[4], draft.root(), {.takes_either = true});
    draft.finish();
  }

  Draft draft;
  Effect effect;

 private:
  // Cases differ in their heads.
  static Hash key(const Node& statement) {
    return combine(hash_text("define " + statement[0].text), fingerprint(statement[2]));
  }
};

// Tries a case, and returns whether that changed what is known of its state.
bool learn(Context& context, const Case& tried, std::vector<StateId>& reads) {
  Model& model = context.model;
  const Context::Scratch scratch(model);
  DraftedCase drafted(context, tried);
  reads = drafted.draft.definitions_read;
  bool has_changed = false;
  for (std::size_t i = 0; i < drafted.effect.arguments.size(); ++i) {
    const Expr& argument = drafted.draft[drafted.effect.arguments[i]];
    if (argument.op != Op::variable) continue;
    VariableFacts& facts = drafted.draft.facts(argument.ref);
    SortId& column = model.states[tried.state].arguments[i];
    const SortId inferred = model.variables[argument.ref].sort;
    if (!facts.is_fixed && facts.is_placed && inferred != column) {
      has_changed |=
          !model.sorts[column].is_finite() || model.sorts[inferred].size < model.sorts[column].size;
      column = inferred;
    }
    // Its sort may still become finite, so `prev` must not object yet.
    facts.is_fixed = true;
  }
  Typing typing(drafted.draft);
  typing.infer_variables();
  const ExprId value = typing.emit(drafted.effect.value);
  if (typing.is_guess(value)) return has_changed;

  State& state = model.states[tried.state];
  const bool is_first = context.untyped[tried.state];
  const bool is_truth = model[value].type == Type::truth;
  if (!is_first && is_truth != (state.type == Type::truth)) {
    throw Error((*tried.statement)[4].span,
                fmt::format("some cases of `{}` are true or false, and others have values",
                            model.name_of(tried.state)));
  }
  const Type type = is_first ? model[value].type : wider(state.type, model[value].type);
  SortId values = Sorts::anything;
  if (type == Type::real) {
    values = Sorts::numbers;
  } else if (!is_truth) {
    values =
        is_first ? typing.sort_of(value) : context.sorts.unite(state.values, typing.sort_of(value));
    if (!is_first && !model.sorts[values].is_finite() && values != state.values)
      values = Sorts::anything;
  }
  has_changed |= is_first || type != state.type || values != state.values;
  context.untyped[tried.state] = false;
  state.type = type;
  state.values = values;
  if (is_truth) state.fallback = Value::truth(false);
  return has_changed;
}

void infer_types(Context& context, std::vector<Case>& cases) {
  std::vector<std::set<std::size_t>> readers(context.model.states.size());
  std::queue<std::size_t> waiting;
  for (std::size_t i = 0; i < cases.size(); ++i) waiting.push(i);
  for (; !waiting.empty(); waiting.pop()) {
    Case& next = cases[waiting.front()];
    next.is_waiting = false;
    std::vector<StateId> reads;
    bool has_changed = false;
    next.is_broken =
        !context.attempt(next.statement->span, [&] { has_changed = learn(context, next, reads); });
    for (const StateId read : reads) readers[read].insert(waiting.front());
    if (!has_changed) continue;
    for (const std::size_t reader : readers[next.state]) {
      if (!cases[reader].is_broken && !std::exchange(cases[reader].is_waiting, true)) {
        waiting.push(reader);
      }
    }
  }
}

void add_case(Context& context, const Case& added) {
  Model& model = context.model;
  const Node& statement = *added.statement;
  DraftedCase drafted(context, added);
  Definition definition;
  definition.variables = drafted.draft.root().variables;
  for (const VariableId id : definition.variables) {
    if (!model.sort_of(id).is_finite()) throw needs_sort(model.variables[id]);
  }
  Typing typing(drafted.draft);
  typing.infer_variables();
  definition.name = statement[0].text;
  definition.description = statement[statement[1].is_given() ? 1 : 3].text;
  definition.span = statement.span;
  definition.condition = model.add_constant(Value::truth(true), statement.span);
  definition.effects = {typing.effect(drafted.effect)};
  check_variables(drafted.draft, definition.variables);
  model.definitions.push_back(std::move(definition));
}

bool covers_all(const Model& model, const Definition& definition) {
  const Effect& effect = definition.effects.front();
  return definition.variables.size() == effect.arguments.size() &&
         std::ranges::equal(
             effect.arguments, model.states[effect.state].arguments, [&](ExprId id, SortId sort) {
               return model[id].op == Op::variable && model.variables[model[id].ref].sort == sort;
             });
}

void check_coverage(Evaluator& evaluator, StateId id, const std::vector<const Definition*>& cases) {
  const Model& model = evaluator.model();
  const State& state = model.states[id];
  const bool is_one_case = cases.size() == 1 && covers_all(model, *cases.front());
  const std::size_t count = model.sorts.count(state.arguments);
  // An atom that is false takes no room, so only the run can tell how many a truth has.
  if (count > limits::atoms && !(is_one_case && state.type == Type::truth)) {
    throw Error(
        state.span,
        fmt::format("`{}` has more than the limit of {} atoms", model.name_of(id), limits::atoms),
        "a `function` is computed only where it is called");
  }
  if (is_one_case) return;
  const auto atom = [&](std::size_t position) {
    return model.terms.text(state.name, model.sorts.tuple(state.arguments, position));
  };
  std::vector<const Definition*> owners(count);
  for (const Definition* next : cases) {
    std::vector<SortId> sorts;
    sorts.reserve(next->variables.size());
    for (const VariableId variable : next->variables)
      sorts.push_back(model.variables[variable].sort);
    for (std::size_t instance = 0; instance < model.sorts.count(sorts); ++instance) {
      const std::vector<Value> values = model.sorts.tuple(sorts, instance);
      for (std::size_t i = 0; i < values.size(); ++i) evaluator[next->variables[i]] = values[i];
      std::size_t position = 0;
      for (std::size_t i = 0; i < state.arguments.size(); ++i) {
        const Sort& sort = model.sorts[state.arguments[i]];
        const Value value = evaluator.argument(next->effects.front().arguments[i]);
        if (sort.position(value) == none)
          throw Error(outside_sort(model, value, state.arguments[i], next->span));
        position = (position * sort.size) + sort.position(value);
      }
      if (const Definition* earlier = std::exchange(owners[position], next)) {
        throw Error(Diagnostic{
            next->span,
            fmt::format("`{}` is defined twice", atom(position)),
            state.arguments.empty() ? "" : "the cases must not overlap; for an exception, use `if`",
            {{earlier->span, "it is also defined here"}}});
      }
    }
  }
  if (const auto gap = std::ranges::find(owners, nullptr); gap != owners.end()) {
    throw Error(
        state.span,
        fmt::format("no case defines `{}`", atom(static_cast<std::size_t>(gap - owners.begin()))),
        "the cases must cover every element once");
  }
}

}  // namespace

void read_argument_sorts(Context& context, const Declaration& definition) {
  Model& model = context.model;
  const std::size_t arity = definition.statement()[2].size();
  std::vector<std::vector<SortId>> columns(arity);
  std::vector<bool> is_plain(arity, true);
  for (const Node* statement : definition.statements) {
    const Node& head = (*statement)[2];
    if (head.size() != arity) {
      throw Error(Diagnostic{
          (*statement)[0].span,
          fmt::format("this case of `{}` has {}", definition.name, arguments_text(head.size())),
          "",
          {{definition.statement()[0].span, "this one has " + arguments_text(arity)}}});
    }
    const Context::Scratch scratch(model);
    Draft draft(context);
    for (std::size_t i = 0; i < arity; ++i) {
      const DraftId id = draft_head(draft, head[i]);
      const bool is_variable = draft[id].op == Op::variable;
      if (is_variable && model.variables[draft[id].ref].sort == Sorts::anything) continue;
      const SortId sort = extent(draft, id);
      if (columns[i].empty() || columns[i].back() != sort) columns[i].push_back(sort);
      is_plain[i] = is_variable && columns[i].size() == 1;
    }
  }
  std::vector<SortId> sorts(arity, Sorts::anything);
  for (std::size_t i = 0; i < arity; ++i) {
    if (columns[i].empty()) continue;
    sorts[i] = is_plain[i] ? columns[i].front()
                           : context.sorts.cover(model.sorts.either(
                                 fmt::format("cases of {}", definition.name), columns[i]));
  }
  model.states[definition.id].arguments = std::move(sorts);
}

void add_definitions(Context& context, const std::vector<Declaration*>& order) {
  Model& model = context.model;
  std::vector<Case> cases;
  for (const Declaration* declared : order) {
    if (declared->tag != Tag::definition || declared->progress != Declaration::Progress::done)
      continue;
    for (const Node* statement : declared->statements) cases.push_back({declared->id, statement});
  }
  infer_types(context, cases);
  std::ranges::stable_sort(cases, {}, &Case::state);
  std::set<StateId> incomplete;
  for (const Case& next : cases) {
    if (next.is_broken ||
        !context.attempt(next.statement->span, [&] { add_case(context, next); })) {
      incomplete.insert(next.state);
    }
  }
  std::map<StateId, std::vector<const Definition*>> by_state;
  for (const Definition& definition : model.definitions) {
    const StateId state = definition.effects.front().state;
    if (!incomplete.contains(state)) by_state[state].push_back(&definition);
  }
  Evaluator evaluator(model);
  for (const auto& entry : by_state) {
    context.attempt({}, [&] { check_coverage(evaluator, entry.first, entry.second); });
  }
}

}  // namespace ensue::resolve
