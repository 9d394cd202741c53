#include "legacy/fm/translator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.hpp"

namespace ensue::legacy {
namespace {

// The first definition of a sort wins, so the file may override this one.
std::vector<Term> with_trace_sort(std::vector<Term> sortdefs, const Model& model) {
  Term names{std::string(list_functor)};
  for (const NamedRun& run : model.runs) names.arguments.push_back(term_of(run.name, model.terms));
  sortdefs.push_back({"sortdef", {{"TRACE"}, std::move(names)}});
  return sortdefs;
}

Type type_of_result(Op op, const std::vector<ExprId>& operands, const Model& model) {
  const bool is_whole =
      std::ranges::all_of(operands, [&](ExprId id) { return model[id].type == Type::integer; });
  switch (op) {
    case Op::negate:
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::modulo:
    case Op::absolute:
    case Op::minimum:
    case Op::maximum: return is_whole ? Type::integer : Type::any;
    case Op::floor:
    case Op::ceiling:
    case Op::round:
    case Op::truncate:
    case Op::last_interval:
    case Op::interval_of: return Type::integer;
    case Op::to_real: return Type::real;
    case Op::in_run:
    case Op::at_interval: return Type::truth;
    default: return op >= Op::less && op <= Op::disjunction ? Type::truth : Type::any;
  }
}

}  // namespace

Translator::Level::Level(Translator& translator, Span span) : depth_(translator.depth_) {
  // A level here takes several large frames of the stack, and may make several nodes.
  constexpr std::size_t deepest = limits::expression_depth / 2;
  if (depth_ >= deepest) {
    throw Error(span,
                fmt::format("with what it refers to, this is more than {} levels deep", deepest));
  }
  if (++translator.size_ > limits::expression_size) {
    throw Error({}, fmt::format("with what it refers to, this property has more than {} parts",
                                limits::expression_size));
  }
  ++depth_;
}

Translator::Translator(const FmFile& file, const LoadedTraces& traces, Model& model,
                       AtomStates& atoms)
    : model_(model),
      atoms_(atoms),
      is_canonical_(traces.is_canonical),
      names_(file),
      sortdefs_(with_trace_sort(file.sorts, model)),
      expressions_(model),
      sorts_(model, expressions_, file.constants, sortdefs_),
      evaluator_(model) {}

ExprId Translator::property(const Term& name, std::vector<Mention>& mentions) {
  names_.clear();
  locals_.clear();
  supplied_.clear();
  aliases_.clear();
  reads_.clear();
  orders_.clear();
  branches_ = size_ = 0;
  const ExprId whole = formula(names_.call({&name}), true);
  for (const auto& [earlier, later, span] : orders_) review_order(earlier, later, span);
  for (const Read& each : reads_) mentions.push_back(each.mention);
  return whole;
}

ExprId Translator::add(Expr node) {
  const bool is_known =
      !depends_on_run(node.op) && node.op != Op::variable &&
      std::ranges::all_of(node.operands, [&](ExprId id) { return model_[id].op == Op::constant; });
  const Span span = node.span;
  const ExprId id = model_.add(std::move(node));
  const Value result = is_known ? evaluator_.evaluate(id) : Value();
  if (!result.is_definite()) return id;
  model_.exprs.pop_back();
  return constant(result, span);
}

ExprId Translator::add(Op op, std::vector<ExprId> operands, Span span) {
  if (op == Op::conjunction || op == Op::disjunction) {
    if (operands.size() == 1) return operands.front();
  }
  const Type type = type_of_result(op, operands, model_);
  return add({.op = op, .type = type, .operands = std::move(operands), .span = span});
}

}  // namespace ensue::legacy
