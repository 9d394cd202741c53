#include "experiment/equilibria/residues.hpp"

#include <cmath>
#include <map>
#include <utility>

#include "model/functions.hpp"

using ensue::experiment::Quad;

// They are glibc's, whose header hides them from Clang.
extern "C" {
using QuadFunction = Quad(Quad) noexcept;
using QuadPairFunction = Quad(Quad, Quad) noexcept;
QuadFunction sqrtf128, expf128, logf128, log2f128, log10f128, sinf128, cosf128, tanf128, asinf128,
    acosf128, atanf128, sinhf128, coshf128, tanhf128;
QuadPairFunction atan2f128, powf128;
}

namespace ensue::experiment {
namespace {

QuadFunction* quad_twin(const RealFunction& function) {
  static const std::map<std::string_view, QuadFunction*> twins{
      {"sqrt", sqrtf128},   {"exp", expf128},   {"log", logf128},   {"log2", log2f128},
      {"log10", log10f128}, {"sin", sinf128},   {"cos", cosf128},   {"tan", tanf128},
      {"asin", asinf128},   {"acos", acosf128}, {"atan", atanf128}, {"sinh", sinhf128},
      {"cosh", coshf128},   {"tanh", tanhf128}};
  return twins.at(function.name);
}

}  // namespace

Residues::Residues(World& world)
    : world_(world), model_(world.model()), origins_(model_.variables.size()) {
  const auto note = [&](ExprId pattern, ExprId origin) {
    if (model_[pattern].op == Op::variable) origins_[model_[pattern].ref].push_back(origin);
  };
  for (ExprId id = 0; id < model_.exprs.size(); ++id) {
    const Expr& node = model_[id];
    if (node.op == Op::has_value) note(node.operands.back(), id);
    if (node.op != Op::equal && node.op != Op::identical) continue;
    note(node.operands[0], node.operands[1]);
    note(node.operands[1], node.operands[0]);
  }
}

double Residues::of(ExprId id, Value rounded) {
  if (!rounded.is_number()) return 0;
  const auto residue = static_cast<double>(precise(id) - rounded.as_real());
  // Rounding may be all that keeps the operand of a root from being negative.
  return std::isfinite(residue) ? residue : 0;
}

Quad Residues::precise(ExprId id) {
  const Expr& node = model_[id];
  if (node.type == Type::integer) return world_.evaluate(id).as_real();
  switch (node.op) {
    case Op::variable: return variable(node.ref);
    case Op::value_of: return atom(node);
    case Op::conditional:
      return precise(node.operands[world_.evaluate(node.operands[0]).is_true() ? 1 : 2]);
    case Op::to_real:
    case Op::finite:
    case Op::canonical:
    case Op::probability: return precise(node.operands[0]);
    case Op::sum:
    case Op::product:
    case Op::mean:
    case Op::least:
    case Op::greatest: return aggregate(id);
    default: {
      const bool is_smooth = (node.op >= Op::negate && node.op <= Op::absolute) ||
                             node.op == Op::minimum || node.op == Op::maximum ||
                             node.op == Op::call;
      return is_smooth ? arithmetic(node) : world_.evaluate(id).as_real();
    }
  }
}

Quad Residues::arithmetic(const Expr& node) {
  const Quad a = precise(node.operands[0]);
  const Quad b = node.operands.size() > 1 ? precise(node.operands[1]) : 0;
  const auto quotient = [&] { return static_cast<double>(a) / static_cast<double>(b); };
  switch (node.op) {
    case Op::negate: return -a;
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide:
    case Op::exact_divide: return a / b;
    case Op::power:
    case Op::exact_power: return b == 2 ? a * a : powf128(a, b);
    case Op::modulo: return a - (b * std::floor(quotient()));
    case Op::quotient: return std::trunc(quotient());
    case Op::absolute: return std::max(a, -a);
    case Op::minimum: return std::min(a, b);
    case Op::maximum: return std::max(a, b);
    default:
      return node.operands.size() > 1 ? atan2f128(a, b) : quad_twin(real_functions()[node.ref])(a);
  }
}

Quad Residues::aggregate(ExprId id) {
  const Expr& node = model_[id];
  const auto [entry, is_new] = joins_.try_emplace(id);
  if (is_new) entry->second = plan_join(model_, id);
  Quad total = node.op == Op::product ? 1 : 0;
  std::size_t count = 0;
  world_.search(entry->second, [&](bool doubtful) {
    if (doubtful && !world_.evaluate(node.operands[0]).is_true()) return true;
    const Quad term = precise(node.operands[1]);
    total = count++ == 0              ? term
            : node.op == Op::product  ? total * term
            : node.op == Op::least    ? std::min(total, term)
            : node.op == Op::greatest ? std::max(total, term)
                                      : total + term;
    return true;
  });
  return node.op == Op::mean ? total / count : total;
}

Quad Residues::variable(VariableId id) {
  const Value held = world_[id];
  Quad result = held.as_real();
  // They are put aside meanwhile, as equations may go round in a circle.
  std::vector<ExprId> origins = std::exchange(origins_[id], {});
  for (const ExprId origin : origins) {
    const bool is_atom = model_[origin].op == Op::has_value;
    const Value value = world_.evaluate(origin);
    if (is_atom ? !value.is_true() : canonical(value) != canonical(held)) continue;
    result = is_atom ? atom(model_[origin]) : precise(origin);
    if (is_atom || result != held.as_real()) break;
  }
  origins_[id] = std::move(origins);
  return result;
}

Quad Residues::atom(const Expr& read) {
  Tuple arguments;
  world_.gather(arguments_of(read), arguments);
  const Relation& relation = world_.relation(read.ref);
  const Quad rounded = relation.read(arguments).as_real();
  if (model_.states[read.ref].role != State::Role::defined) return rounded;
  const auto found = defined_.find({read.ref, relation.rows().find(arguments)});
  return found == defined_.end() ? rounded : rounded + found->second;
}

}  // namespace ensue::experiment
