#include "plan/match.hpp"

namespace ensue {
namespace {

using Use = Projection::Place::Use;

// Negative, so as not to cancel out against a key that is the same small number.
Hash mix_functor(Hash hash, Symbol functor) {
  return mix(hash, Value::integer(INT64_MIN + functor));
}

bool hash_parts(const Terms& terms, const Projection::Place*& next, Values parts, Hash& key,
                Hash& functors) {
  for (const Value part : parts) {
    const Projection::Place& place = *next++;
    if (place.use == Use::key) {
      key = mix(key, part);
    } else if (place.use == Use::enter) {
      if (!part.is(Kind::term) || terms.arguments(part).size() != place.arity) return false;
      functors = mix_functor(functors, terms.functor(part));
      if (!hash_parts(terms, next, terms.arguments(part), key, functors)) return false;
    }
  }
  return true;
}

Match compile(const Model& model, ExprId id, const VariableSet& bound, Reach reach, Matcher& out) {
  const Expr& node = model[id];
  std::vector<Projection::Place>& places = out.projection.places;
  if (node.op == Op::compound) {
    places.push_back({Use::enter, static_cast<std::uint32_t>(node.operands.size())});
    out.functors = mix_functor(out.functors, node.ref);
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
  Hash key = 0;
  Hash functors = 0;
  const Place* next = places.data();
  if (!hash_parts(terms, next, arguments, key, functors)) return std::nullopt;
  if (next == places.data() + places.size()) return key ^ functors;
  if (next->use == Use::key) return mix(key, value) ^ functors;
  if (!hash_parts(terms, next, {&value, 1}, key, functors)) return std::nullopt;
  return key ^ functors;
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
