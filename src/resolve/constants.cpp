#include "resolve/constants.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "resolve/draft.hpp"
#include "resolve/typing.hpp"

namespace ensue::resolve {
namespace {

void note_parameters(Context& context, ExprId id) {
  const Expr& node = context.model[id];
  if (node.op == Op::parameter) context.parameters[node.ref].shapes_model = true;
  for (const ExprId operand : node.operands) note_parameters(context, operand);
}

}  // namespace

Time evaluate_time(Context& context, ExprId id) {
  note_parameters(context, id);
  return context.evaluator.exact(id);
}

Value evaluate_constant(Context& context, ExprId id) {
  note_parameters(context, id);
  Value value = context.evaluator.evaluate(id);
  if (value.is(Kind::real) && !std::isfinite(value.as_real())) {
    value = Value::fault(Fault::not_finite, id, value);
  }
  if (value.is_failure()) throw Error(describe(context.model, value));
  return value;
}

Value constant_value(Context& context, const Node& node, SortId sort) {
  const Context::Scratch scratch(context.model);
  Draft draft(context);
  const DraftId id = draft.expression(node, draft.root(), {.sort = sort, .takes_either = true});
  return evaluate_constant(context, Typing(draft.finish()).emit(id));
}

Value constant_in(Context& context, const Node& node, SortId sort) {
  const Model& model = context.model;
  const Value value = canonical(constant_value(context, node, sort));
  if (value.is(Kind::truth) || !model.sorts.contains(sort, value, model.terms)) {
    throw Error(outside_sort(model, value, sort, node.span));
  }
  return value;
}

Time constant_time(Context& context, const Node& node) {
  const Context::Scratch scratch(context.model);
  Draft draft(context);
  const DraftId id = draft.expression(node, draft.root());
  return evaluate_time(context, Typing(draft.finish()).number(id));
}

Value number_value(const Node& number, bool is_negative) {
  const std::string text = is_negative ? '-' + number.text : number.text;
  const auto read = [&](auto result, std::string_view what, const char* advice) {
    if (std::from_chars(text.data(), text.data() + text.size(), result).ec != std::errc()) {
      throw Error(number.span, fmt::format("this number is outside the range of {}", what), advice);
    }
    return result;
  };
  if (text.find_first_of(".eE") != std::string::npos) return Value::real(read(0.0, "reals", ""));
  return Value::integer(read(std::int64_t{0}, "integers", "add `.0` to make it a real"));
}

}  // namespace ensue::resolve
