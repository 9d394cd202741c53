// Calls of the modeller's functions and of the built-in ones, and aggregates.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "model/functions.hpp"
#include "resolve/draft.hpp"
#include "resolve/sort_expressions.hpp"

namespace ensue::resolve {
namespace {

struct BuiltIn {
  std::string_view name;
  Op op;
  std::string_view example;
  std::size_t arity = 1;
};

// Besides real_functions(). `min` and `max` take their arity or more.
constexpr auto functions = std::to_array<BuiltIn>({
    {"abs", Op::absolute, "abs(X)"},
    {"sign", Op::sign, "sign(X)"},
    {"floor", Op::floor, "floor(X)"},
    {"ceiling", Op::ceiling, "ceiling(X)"},
    {"ceil", Op::ceiling, "ceil(X)"},
    {"pow", Op::power, "pow(BASE, EXPONENT)", 2},
    {"ln", Op::call, "ln(X)"},
    {"round", Op::round, "round(X)"},
    {"min", Op::minimum, "min(A, B)` or `min(level(I) for I in Cell)", 2},
    {"max", Op::maximum, "max(A, B)` or `max(level(I) for I in Cell)", 2},
    {"clip", Op::minimum, "clip(X, LOWEST, HIGHEST)", 3},
    {"uniform", Op::draw, "uniform(LOWEST, HIGHEST)", 2},
    {"normal", Op::normal_draw, "normal(MEAN, DEVIATION)", 2},
    {"chance", Op::draw, "chance(PROBABILITY)"},
    {"prev", Op::previous, "prev(X, START)", 2},
    {"highest", Op::highest, "highest(X)"},
    {"lowest", Op::lowest, "lowest(X)"},
    {"final", Op::final, "final(X)"},
    {"average", Op::average, "average(X)"},
    {"first_time", Op::first_time, "first_time(FORMULA)"},
    {"duration", Op::duration, "duration(FORMULA)"},
});

constexpr auto aggregates = std::to_array<BuiltIn>({
    {"sum", Op::sum, "sum(level(I) for I in Cell)"},
    {"product", Op::product, "product(level(I) for I in Cell)"},
    {"mean", Op::mean, "mean(level(I) for I in Cell)"},
    {"count", Op::count, "count(I for active(I))"},
    {"min", Op::least, ""},
    {"max", Op::greatest, ""},
});

constexpr auto built_in_values =
    std::to_array<std::string_view>({"time", "dt", "true", "false", "pi"});

const BuiltIn* find_in(std::span<const BuiltIn> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &BuiltIn::name);
  return found == table.end() ? nullptr : &*found;
}

[[noreturn]] void wrong_count(const Node& call, std::size_t wanted, std::string advice = {}) {
  throw Error(call.span,
              fmt::format("`{}` takes {}, but here it has {}", call.text, arguments_text(wanted),
                          call.size()),
              std::move(advice));
}

void check_built_in_call(const Node& call) {
  if (call.text == "choose") {
    throw Error(call.name_span(), "`choose` can stand only in a consequent",
                "for a random condition, write `chance(P)`");
  }
  if (const auto real = find_real_function(call.text)) {
    const std::size_t arity = real_functions()[*real].arity();
    if (call.size() != arity) wrong_count(call, arity);
  } else if (const BuiltIn* function = find_in(functions, call.text)) {
    const bool takes_more = call.text == "min" || call.text == "max";
    if (call.size() < function->arity || (call.size() > function->arity && !takes_more)) {
      wrong_count(call, function->arity, fmt::format("write `{}`", function->example));
    }
  } else {
    throw Error(call.span, fmt::format("`{}` needs a `for`", call.text),
                fmt::format("write it like `{}`", find_in(aggregates, call.text)->example));
  }
}

const Node& argument_name(const Node& argument) {
  return argument.is(Tag::labelled) ? argument[0] : argument;
}

}  // namespace

DraftId Draft::function_body(const Node& statement) {
  expands_functions_ = false;
  root().sees_outer = false;
  for (const Node& argument : statement[2].children) {
    const Node& name = argument_name(argument);
    if (!name.is_named() || name.is(Tag::call) || name.backquoted) {
      throw Error(name.span, "the arguments of a function must be variables",
                  "only a `define` can be given case by case");
    }
    if (argument.is(Tag::labelled)) resolve_sort(context, argument[1]);
    if (!root().names.try_emplace(name.text, Binding{.value = blank(name.span)}).second) {
      throw Error(name.span, fmt::format("there are two arguments named `{}`", name.text));
    }
  }
  return expression(statement[4], root(), {.sort = sort_of(blank({}))});
}

DraftId Draft::expand(const Node& call, Declaration& function, Scope& scope, Want want) {
  const Node& statement = context.need(function, call.name_span()).statement();
  const std::vector<Node>& declared = statement[2].children;
  if (call.size() != declared.size()) wrong_count(call, declared.size());
  Scope& inner = open_scope(scope);
  inner.sees_outer = false;
  for (std::size_t i = 0; i < call.size(); ++i) {
    Binding& binding = inner.names[argument_name(declared[i]).text];
    if (declared[i].is(Tag::labelled)) {
      binding.value =
          place(call[i], scope, resolve_sort(context, declared[i][1]), Use::set, nullptr);
    } else {
      binding = {.argument = &call[i], .caller = &scope};
    }
  }
  want.wildcards = nullptr;
  const DraftId result =
      expands_functions_ ? expression(statement[4], inner, want) : blank(call.span);
  // An argument that the body ignores is still checked.
  for (const Node& argument : declared) {
    Binding& binding = inner.names[argument_name(argument).text];
    if (binding.value != none || binding.term != none) continue;
    postponed_.emplace_back([this, &binding, &argument] {
      if (binding.value == none && binding.term == none) {
        bound(binding, argument, {.sort = sort_of(blank({}))});
      }
    });
  }
  return result;
}

bool Draft::is_claim_word(const Node& node) {
  if (!node.is(Tag::call)) return node.text == "start" || node.text == "last";
  const BuiltIn* function = find_in(functions, node.text);
  return function != nullptr && is_measure(function->op);
}

bool Draft::is_built_in(const Node& node) const {
  if (node.backquoted) return false;
  if (is_claim_word(node)) return may_span_time();
  if (!node.is(Tag::call)) return std::ranges::count(built_in_values, node.text) > 0;
  return find_in(functions, node.text) != nullptr || find_in(aggregates, node.text) != nullptr ||
         find_real_function(node.text) || node.text == "choose";
}

std::vector<std::string> Draft::built_in_names() const {
  std::vector<std::string> names(built_in_values.begin(), built_in_values.end());
  names.emplace_back("choose");
  if (may_span_time()) names.insert(names.end(), {"start", "last"});
  for (const BuiltIn& function : functions) {
    if (may_span_time() || !is_measure(function.op)) names.emplace_back(function.name);
  }
  for (const BuiltIn& function : aggregates) names.emplace_back(function.name);
  for (const RealFunction& function : real_functions()) names.emplace_back(function.name);
  return names;
}

DraftId Draft::built_in_value(const Node& node) {
  if (node.text == "time") return add(Op::time, {}, node.span);
  if (is_claim_word(node)) return add(node.text == "start" ? Op::start : Op::last, {}, node.span);
  if (node.text == "pi") return constant(Value::real(std::numbers::pi), node.span);
  if (node.text != "dt") return constant(Value::truth(node.text == "true"), node.span);
  context.need(context.step, node.span);
  return add(Op::step, {}, node.span);
}

DraftId Draft::built_in_call(const Node& call, Scope& scope, Want want) {
  check_built_in_call(call);
  const Span span = call.span;
  if (call.text == "prev") {
    // What is remembered is a value, even where the name could be a term.
    const DraftId remembered = expression(call[0], scope);
    const SortId sort = want.sort != none ? want.sort : sort_of(remembered);
    return add(may_span_time() ? Op::step_before : Op::previous,
               {remembered, expression(call[1], scope, {.sort = sort})}, span);
  }
  std::vector<DraftId> x;
  x.reserve(call.size());
  for (const Node& argument : call.children) x.push_back(expression(argument, scope));
  if (const auto real = find_real_function(call.text == "ln" ? "log" : call.text))
    return add(Op::call, x, span, *real);

  const Op op = find_in(functions, call.text)->op;
  if (call.text == "clip") x = {add(Op::maximum, {x[0], x[1]}, span), x[2]};
  if (is_draw(op)) return drawn(call, op, x, scope);
  if (x.size() == 1) return add(op, x, span);
  DraftId result = x[0];
  for (std::size_t i = 1; i < x.size(); ++i) result = add(op, {result, x[i]}, span);
  return result;
}

DraftId Draft::drawn(const Node& call, Op op, const std::vector<DraftId>& x, Scope& scope) {
  const Span span = call.span;
  // Only numbers that are written in the call are judged here, since the branch may not be taken
  // for others. Those count as NaN.
  const auto written = [&](std::size_t i) {
    const Node& digits = call[i].is(Tag::negate) ? call[i][0] : call[i];
    const Value number = nodes_[x[i]].constant;
    return digits.is(Tag::number) && number.is_number() ? number.as_real() : std::nan("");
  };
  if (call.text == "chance") {
    if (written(0) < 0 || written(0) > 1) {
      throw Error(call[0].span, "this probability is outside 0 to 1");
    }
    return add(Op::less, {draw(op, scope, span), add(Op::probability, x, call[0].span)}, span);
  }
  if (op == Op::draw && written(1) < written(0)) {
    throw Error(span, "this range ends before it starts", "write `uniform(LOWEST, HIGHEST)`");
  }
  if (op == Op::normal_draw && written(1) < 0) {
    throw Error(call[1].span, "a standard deviation cannot be negative");
  }
  const DraftId scale = op == Op::draw ? add(Op::subtract, {x[1], x[0]}, span)
                                       : add(Op::deviation, {x[1]}, call[1].span);
  return add(Op::add, {x[0], add(Op::multiply, {scale, draw(op, scope, span)}, span)}, span);
}

DraftId Draft::aggregate(const Node& call, Scope& scope) {
  const BuiltIn* kind = find_in(aggregates, call.text);
  if (kind == nullptr) {
    throw Error(call.name_span(), fmt::format("`{}` is not an aggregate", call.text),
                call.text == "highest" || call.text == "lowest" || call.text == "average"
                    ? "it runs over time by itself; over anything else, use `max`, `min` or `mean`"
                    : "`for` belongs in `sum`, `product`, `min`, `max`, `mean` or `count`");
  }
  const Node& comprehension = call[0];
  Scope& inner = open_scope(scope);
  declare_variables(comprehension[1], inner);
  declare_variables(comprehension[0], inner);
  std::vector<DraftId> operands{expression(comprehension[1], inner)};
  learn_from(operands[0], inner);
  const DraftId term = expression(comprehension[0], inner);
  if (kind->op != Op::count) operands.push_back(term);

  const Expr* first = &nodes_[operands[0]];
  while (first->op == Op::conjunction) first = &nodes_[first->operands[0]];
  const Expr* ranging = first->op == Op::in_sort ? &nodes_[first->operands[0]] : nullptr;
  const bool starts_with_sort = ranging != nullptr && ranging->op == Op::variable;
  if (starts_with_sort && inner.variables.empty() && expands_functions_) {
    throw Error(ranging->span,
                fmt::format("`{}` is bound outside this aggregate, so it has nothing to run over",
                            context.model.variables[ranging->ref].name),
                "give the aggregate a variable of its own");
  }
  const bool runs_over_sort = starts_with_sort && inner.variables == std::vector{ranging->ref} &&
                              context.model.sorts[first->ref].is_finite() && kind->op >= Op::sum &&
                              kind->op <= Op::mean;
  const auto is_over_time = [&](VariableId id) {
    return context.model.variables[id].over == Variable::Over::steps;
  };
  if (kind->op == Op::sum && std::ranges::any_of(inner.variables, is_over_time)) {
    move_condition_out(operands);
  }
  return add({.op = kind->op,
              .ref = runs_over_sort ? 1U : 0U,
              .operands = std::move(operands),
              .locals = inner.variables,
              .span = call.span});
}

}  // namespace ensue::resolve
