#include "engine/native/kernel/builder.hpp"

#include <algorithm>
#include <functional>

#include "engine/native/kernel/bounds.hpp"

namespace ensue::native {
namespace {

constexpr std::size_t most_hashed_words = 16'384;

Rep result_of(Code code, Rep operand) {
  if (code >= Code::less && code <= Code::either) return Rep::flag;
  if (code >= Code::add_overflows && code <= Code::multiply_overflows) return Rep::flag;
  if (code == Code::to_real || code == Code::draw) return Rep::real;
  if (code == Code::to_integer) return Rep::integer;
  if (code == Code::reinterpret) return operand == Rep::real ? Rep::integer : Rep::real;
  return operand;
}

std::size_t weight_of(Code code) {
  if (code == Code::key) return 60;
  if (code == Code::draw) return 12;
  return code >= Code::call ? 8 : 1;
}

template <class Number>
bool compare(Code code, Word a, Word b) {
  const auto x = std::bit_cast<Number>(a);
  const auto y = std::bit_cast<Number>(b);
  if (code == Code::equal) return x == y;
  return code == Code::less ? x < y : x <= y;
}

}  // namespace

std::size_t Builder::NodeHash::operator()(const Node& node) const {
  Hash hash = combine(static_cast<Word>(node.code) << 32 | node.scope, node.word);
  for (const NodeId operand : node.operands) hash = combine(hash, operand);
  return hash;
}

Builder::Builder(Kernel kernel) : kernel_(std::move(kernel)) {
  kernel_.nodes.clear();
  kernel_.bounds.clear();
  kernel_.weight = 0;
  constant(Rep::flag, 0);
  constant(Rep::flag, 1);
}

NodeId Builder::add(const Node& node) {
  const auto [entry, is_new] = nodes_.try_emplace(node, kernel_.nodes.size());
  if (is_new) {
    kernel_.bounds.push_back(bounds_of_node(kernel_, node, kernel_.bounds));
    kernel_.nodes.push_back(node);
    kernel_.weight += weight_of(node.code);
  }
  return entry->second;
}

NodeId Builder::remake(const Node& node) {
  const auto [a, b, c, d, e] = node.operands;
  switch (node.code) {
    case Code::gather: return gather(a, b);
    case Code::fold: return fold(node.fold, node.word, a, b, c);
    case Code::call: return call_at(node.word, a, b == real(0) ? nothing : b, std::array{c, d, e});
    case Code::key: return key(node.word, a, b);
    default: return node.code >= Code::add ? make(node.code, a, b, c) : add(node);
  }
}

std::optional<Word> Builder::word_of(NodeId id) const {
  if ((*this)[id].code != Code::constant) return std::nullopt;
  return (*this)[id].word;
}

NodeId Builder::make(Code code, NodeId a, NodeId b, NodeId c) {
  if ((code == Code::both || code == Code::either || code == Code::equal) && b < a) std::swap(a, b);
  if (const NodeId known = simplified(code, a, b, c); known != nothing) return known;
  Node node{code, result_of(code, (*this)[code == Code::select ? b : a].rep)};
  node.operands = {a, b, c, nothing, nothing};
  for (const NodeId operand : {a, b, c}) {
    if (operand != nothing) node.scope = inner(node.scope, (*this)[operand].scope);
  }
  return add(node);
}

// Adding zero changes nothing, because -0 and 0 are one value.
NodeId Builder::simplified(Code code, NodeId a, NodeId b, NodeId c) {
  const Node first = (*this)[a];
  const auto is = [&](NodeId id, double x) {
    return word_of(id) == (first.rep == Rep::real ? std::bit_cast<Word>(x) : static_cast<Word>(x));
  };
  switch (code) {
    case Code::add: return is(a, 0) ? b : is(b, 0) ? a : nothing;
    case Code::subtract: return is(b, 0) ? a : nothing;
    case Code::multiply: return is(a, 1) ? b : is(b, 1) ? a : nothing;
    case Code::divide: return is(b, 1) ? a : nothing;
    case Code::add_overflows:
    case Code::subtract_overflows:
    case Code::multiply_overflows: {
      const Code operation = code == Code::add_overflows        ? Code::add
                             : code == Code::subtract_overflows ? Code::subtract
                                                                : Code::multiply;
      return bounds_of_result(operation, bounds(a), bounds(b)).magnitude() < 0x1p62 ? no : nothing;
    }
    case Code::floor:
    case Code::ceiling:
    case Code::round:
    case Code::truncate: return first.code == Code::to_real ? a : nothing;
    case Code::to_integer:
      return first.code == Code::to_real && bounds(a).is_exact() ? first.operands[0] : nothing;
    case Code::to_real:
      return word_of(a) ? real(static_cast<double>(static_cast<std::int64_t>(first.word)))
                        : nothing;
    case Code::unsigned_zero: return is_never_minus_zero(a) ? a : nothing;
    case Code::checked: return is_finite(a) ? a : nothing;
    case Code::not_finite: return is_finite(a) ? no : nothing;
    case Code::less:
    case Code::less_equal:
    case Code::equal: return simplified_comparison(code, a, b);
    case Code::flip:
      if (a <= yes) return yes - a;
      return first.code == Code::flip ? first.operands[0] : nothing;
    case Code::both:
    case Code::either: return simplified_logic(code, a, b);
    case Code::select: return simplified_select(a, b, c);
    default: return nothing;
  }
}

// A sum is -0 only if both of its terms are.
bool Builder::is_never_minus_zero(NodeId id) const {
  const Node& node = (*this)[id];
  const auto is_not_zero = [&](NodeId term) {
    return bounds(term).lowest > 0 || bounds(term).highest < 0;
  };
  if (node.code == Code::add || node.code == Code::subtract) {
    return is_not_zero(node.operands[0]) || is_not_zero(node.operands[1]);
  }
  return node.code == Code::to_real || is_not_zero(id);
}

NodeId Builder::simplified_comparison(Code code, NodeId a, NodeId b) {
  const Rep rep = (*this)[a].rep;
  if (word_of(a) && word_of(b)) {
    const auto holds = rep == Rep::real ? compare<double> : compare<std::int64_t>;
    return holds(code, (*this)[a].word, (*this)[b].word) ? yes : no;
  }
  if (rep == Rep::flag && a <= yes) return a == yes ? b : flip(b);
  if (a == b && is_finite(a)) return code == Code::less ? no : yes;
  const Bounds x = bounds(a);
  const Bounds y = bounds(b);
  if (rep == Rep::integer && std::max(x.magnitude(), y.magnitude()) >= 0x1p63) return nothing;
  if (x.lowest > y.highest) return no;
  if (x.highest < y.lowest) return code == Code::equal ? no : yes;
  if (!x.is_finite() || !y.is_finite()) return nothing;
  if (code == Code::less_equal && x.highest == y.lowest) return yes;
  return code == Code::less && x.lowest == y.highest ? no : nothing;
}

NodeId Builder::simplified_logic(Code code, NodeId a, NodeId b) {
  const NodeId decisive = code == Code::both ? no : yes;
  const Node first = (*this)[a];
  const Node second = (*this)[b];
  if (a == decisive || (second.code == Code::flip && second.operands[0] == a)) return decisive;
  if (a <= yes || a == b) return b;
  if (second.code == code && (second.operands[0] == a || second.operands[1] == a)) return b;
  if (code == Code::either) return merged_checks(a, b);
  // In a vector, masking a real is cheaper than keeping a flag for it.
  if (second.code == Code::not_finite && second.scope != root && first.code != Code::not_finite) {
    return make(Code::not_finite, select(a, second.operands[0], real(0)));
  }
  return nothing;
}

// A flag as one that checks no real, and the real that it also checks, or `nothing`.
std::pair<NodeId, NodeId> Builder::split_check(NodeId flag) const {
  const Node& node = (*this)[flag];
  if (node.code == Code::not_finite) return {no, node.operands[0]};
  for (std::size_t i = 0; node.code == Code::either && i < 2; ++i) {
    const Node& part = (*this)[node.operands[i]];
    if (part.code == Code::not_finite) return {node.operands[1 - i], part.operands[0]};
  }
  return {flag, nothing};
}

// Whether the effect cannot be finite unless the cause is.
bool Builder::taints(NodeId cause, NodeId effect, int depth) const {
  if (effect == cause) return true;
  if (effect == nothing || effect < cause || depth == 0) return false;
  const Node& node = (*this)[effect];
  constexpr std::array passing{Code::add,    Code::subtract, Code::multiply, Code::divide,
                               Code::negate, Code::checked,  Code::taint};
  return node.rep == Rep::real && std::ranges::count(passing, node.code) > 0 &&
         (taints(cause, node.operands[0], depth - 1) ||
          (node.code != Code::divide && taints(cause, node.operands[1], depth - 1)));
}

// Checking many reals takes at most one operation each this way, and one comparison at the end.
NodeId Builder::merged_checks(NodeId a, NodeId b) {
  constexpr int depth = 8;
  const auto [a_rest, x] = split_check(a);
  const auto [b_rest, y] = split_check(b);
  if (x == nothing || y == nothing) {
    const bool is_on_top = (x == nothing || a_rest == no) && (y == nothing || b_rest == no);
    if (is_on_top) return nothing;
    return either(either(a_rest, b_rest), make(Code::not_finite, std::min(x, y)));
  }
  if ((*this)[x].scope != (*this)[y].scope) return nothing;
  const NodeId all = taints(x, y, depth) ? y : taints(y, x, depth) ? x : make(Code::taint, x, y);
  return either(either(a_rest, b_rest), make(Code::not_finite, all));
}

NodeId Builder::simplified_select(NodeId condition, NodeId a, NodeId b) {
  if (condition == yes || a == b) return a;
  if (condition == no) return b;
  if ((*this)[condition].code == Code::flip) return select((*this)[condition].operands[0], b, a);
  if (a <= yes) return a == yes ? either(condition, b) : unless(b, condition);
  if (b <= yes) return b == yes ? either(flip(condition), a) : both(condition, a);
  return nothing;
}

// A guard may always be widened, so the parts of it that lie further in are left out.
NodeId Builder::guard_within(NodeId guard, ScopeId scope) {
  const Node node = (*this)[guard];
  if (node.scope <= scope) return guard;
  if (node.code != Code::both) return yes;
  return both(guard_within(node.operands[0], scope), guard_within(node.operands[1], scope));
}

NodeId Builder::call_at(Word function, NodeId guard, NodeId otherwise,
                        std::span<const NodeId> arguments) {
  Node node{.code = Code::call, .rep = Rep::real, .word = function};
  for (std::size_t i = 0; i < arguments.size() && arguments[i] != nothing; ++i) {
    node.operands[2 + i] = arguments[i];
    node.scope = inner(node.scope, (*this)[arguments[i]].scope);
  }
  node.operands[0] = otherwise == nothing ? guard_within(guard, node.scope) : guard;
  node.operands[1] = otherwise == nothing ? real(0) : otherwise;
  return node.operands[0] == no ? node.operands[1] : add(node);
}

NodeId Builder::key(Word which, NodeId seed, NodeId moment) {
  return add({.code = Code::key,
              .rep = Rep::integer,
              .scope = (*this)[seed].scope,
              .operands = {seed, moment, nothing, nothing, nothing},
              .word = which});
}

ScopeId Builder::loop(std::size_t size) {
  for (ScopeId id = 1; id < kernel_.scopes.size(); ++id) {
    if (kernel_.scopes[id].parent == root && kernel_.scopes[id].size == size) return id;
  }
  kernel_.scopes.push_back({root, size});
  return kernel_.scopes.size() - 1;
}

ScopeId Builder::loop(ScopeId parent, Words row_starts) {
  const std::size_t size = row_starts.back();
  if (parent == root) return loop(size);
  std::size_t longest = 0;
  for (std::size_t row = 1; row < row_starts.size(); ++row) {
    longest = std::max(longest, row_starts[row] - row_starts[row - 1]);
  }
  const ArrayId starts = fixed_array(Rep::integer, std::move(row_starts));
  for (ScopeId id = 1; id < kernel_.scopes.size(); ++id) {
    if (kernel_.scopes[id].parent == parent && kernel_.scopes[id].row_starts == starts) return id;
  }
  kernel_.scopes.push_back({parent, size, starts, nothing, longest});
  return kernel_.scopes.size() - 1;
}

NodeId Builder::fold(Fold fold, ScopeId loop, NodeId guard, NodeId term, NodeId breaks) {
  if (term == no) return no;
  const ScopeId parent = kernel_.scopes[loop].parent;
  if (parent == root && fold == Fold::any && (*this)[term].scope == root) return term;
  if (const auto [rest, checked] = split_check(term); fold == Fold::any && checked != nothing) {
    const NodeId taint = this->fold(Fold::taint, loop, guard, checked);
    return either(this->fold(fold, loop, guard, rest), make(Code::not_finite, taint));
  }
  return add({Code::fold,
              (*this)[term].rep,
              fold,
              parent,
              {parent == root ? yes : guard_within(guard, parent), term, breaks, nothing, nothing},
              loop});
}

NodeId Builder::anywhere(NodeId flag) {
  while ((*this)[flag].scope != root) flag = fold(Fold::any, (*this)[flag].scope, yes, flag);
  return flag;
}

NodeId Builder::gather(NodeId source, NodeId index) {
  const Node from = (*this)[source];
  const Node at = (*this)[index];
  if (from.scope == root || (at.code == Code::position && at.scope == from.scope)) return source;
  if (from.code == Code::position) return index;
  if (from.code == Code::add && word_of(from.operands[1])) {
    return make(Code::add, gather(from.operands[0], index), from.operands[1]);
  }
  if (from.code == Code::flip) return flip(gather(from.operands[0], index));
  if (from.code == Code::checked) return make(Code::checked, gather(from.operands[0], index));
  return add({.code = Code::gather,
              .rep = from.rep,
              .scope = at.scope,
              .operands = {source, index, nothing, nothing, nothing}});
}

ArrayId Builder::fixed_array(Rep rep, Words words) {
  Hash hash = static_cast<Hash>(rep);
  const std::size_t sampling = (words.size() / most_hashed_words) + 1;
  for (std::size_t i = 0; i < words.size(); i += sampling) hash = (hash * 31) + words[i];
  hash = combine(hash, words.size());
  const auto known = fixed_arrays_.find(hash);
  if (known != fixed_arrays_.end() && kernel_.arrays[known->second].contents == words) {
    return known->second;
  }
  const Bounds bounds = bounds_of_words(rep, words);
  kernel_.arrays.push_back(
      {rep, bytes_for(rep, bounds), padded(words.size()), std::move(words), bounds});
  return fixed_arrays_[hash] = kernel_.arrays.size() - 1;
}

NodeId Builder::column(ScopeId scope, Rep rep, Words words) {
  if (std::ranges::adjacent_find(words, std::not_equal_to()) == words.end()) {
    return constant(rep, words.empty() ? 0 : words.front());
  }
  const auto is_gap = [](Word a, Word b) { return b != a + 1; };
  if (rep == Rep::integer && std::ranges::adjacent_find(words, is_gap) == words.end()) {
    return make(Code::add, position(scope), constant(rep, words.front()));
  }
  return load(scope, fixed_array(rep, std::move(words)));
}

ArrayId Builder::array(ScopeId scope, Rep rep) {
  kernel_.arrays.push_back(
      {rep, bytes_for(rep), scope == root ? 1 : padded(kernel_.scopes[scope].size)});
  return kernel_.arrays.size() - 1;
}

NodeId Builder::load(ScopeId scope, ArrayId array) {
  return add({.code = Code::load, .rep = kernel_.arrays[array].rep, .scope = scope, .word = array});
}

NodeId Builder::line(ScopeId scope, Rep rep, std::size_t delay, Words first, Word rest,
                     Bounds bounds) {
  kernel_.lines.push_back({scope, rep, delay, std::move(first), rest, nothing,
                           bytes_for(rep, scope == root ? Bounds{} : bounds)});
  return add({.code = Code::line, .rep = rep, .scope = scope, .word = kernel_.lines.size() - 1});
}

NodeId Builder::recurrence(ScopeId scope, Rep rep, Word first,
                           absl::FunctionRef<NodeId(NodeId)> next) {
  const NodeId before = line(scope, rep, 1, {first}, 0);
  const NodeId now = next(before);
  feed(before, now);
  return now;
}

NodeId Builder::ever(NodeId flag) {
  const auto [rest, checked] = split_check(flag);
  if (checked == nothing) {
    if (flag <= yes) return flag;
    return recurrence((*this)[flag].scope, Rep::flag, 0,
                      [&](NodeId before) { return either(before, flag); });
  }
  const ScopeId scope = (*this)[checked].scope;
  kernel_.lines.push_back(
      {.scope = scope, .rep = Rep::real, .delay = 1, .first = {0}, .rest = 0, .is_finite = false});
  const NodeId before =
      add({.code = Code::line, .rep = Rep::real, .scope = scope, .word = kernel_.lines.size() - 1});
  const NodeId taint = make(Code::taint, checked, before);
  feed(before, taint);
  return either(ever(rest), make(Code::not_finite, taint));
}

NodeId Builder::delayed(NodeId value, std::size_t delay) {
  if (delay == 0 || word_of(value) == 0) return value;
  const auto [entry, is_new] = delays_.try_emplace(combine(value, delay << 32), nothing);
  if (is_new) {
    entry->second = line((*this)[value].scope, (*this)[value].rep, delay, {0}, 0);
    feed(entry->second, value);
  }
  return entry->second;
}

}  // namespace ensue::native
