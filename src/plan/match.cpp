#include "plan/match.hpp"

namespace ensue {
namespace {

using Use = Projection::Place::Use;

bool hash_parts(const Terms& terms, const Projection::Place*& next, Values parts, Hash& hash) {
  for (const Value part : parts) {
    const Projection::Place& place = *next++;
    if (place.use == Use::key) {
      hash = mix(hash, part);
    } else if (place.use == Use::enter) {
      if (!terms.has_form(part, place.functor, place.arity)) return false;
      if (!hash_parts(terms, next, terms.arguments(part), hash)) return false;
    }
  }
  return true;
}

Match compile(const Model& model, ExprId id, const VariableSet& bound, Reach reach, Matcher& out) {
  const Expr& node = model[id];
  std::vector<Projection::Place>& places = out.projection.places;
  if (node.op == Op::compound) {
    places.push_back({Use::enter, node.ref, static_cast<std::uint32_t>(node.operands.size())});
    Match match{Match::Action::compound, node.ref};
    for (const ExprId part : node.operands) {
      match.parts.push_back(compile(model, part, bound, reach, out));
    }
    return match;
  }
  if (bound.covers(free_variables(model, id)) && (reach != Reach::pure || is_pure(model, id))) {
    places.push_back({Use::key});
    out.key.push_back(id);
    return {Match::Action::compare, id};
  }
  places.push_back({Use::ignore});
  if (node.op != Op::variable) {
    out.skipped.push_back(id);
    return {Match::Action::skip, id};
  }
  if (out.binds.contains(node.ref)) return {Match::Action::compare, id};
  out.binds.add(node.ref);
  return {Match::Action::bind, node.ref};
}

}  // namespace

std::optional<Hash> Projection::hash(const Terms& terms, Values arguments, Value value) const {
  Hash hash = 0;
  const Place* next = places.data();
  if (!hash_parts(terms, next, arguments, hash)) return std::nullopt;
  if (next == places.data() + places.size()) return hash;
  if (next->use == Use::key) return mix(hash, value);
  return hash_parts(terms, next, {&value, 1}, hash) ? std::optional(hash) : std::nullopt;
}

Matcher compile_patterns(const Model& model, std::span<const ExprId> patterns,
                         const VariableSet& bound, Reach reach) {
  Matcher matcher;
  for (const ExprId pattern : patterns) {
    matcher.matches.push_back(compile(model, pattern, bound, reach, matcher));
  }
  return matcher;
}

}  // namespace ensue
