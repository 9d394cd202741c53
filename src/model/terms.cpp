#include "model/terms.hpp"

#include <absl/container/inlined_vector.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/limits.hpp"

namespace ensue {
namespace {

// Text that could be taken for a number or for structure needs backquotes to stay one name.
bool is_plain_name(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_word = [&](char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           static_cast<unsigned char>(c) >= 0x80;
  };
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_word);
}

}  // namespace

std::string number_text(Value number) {
  if (number.is(Kind::integer)) return fmt::to_string(number.as_integer());
  return fmt::to_string(number.as_real() + 0.0);
}

Terms::Spelt& Terms::spelt(std::string_view text) {
  const auto [entry, is_new] = spellings_.try_emplace(absl::string_view(text.data(), text.size()),
                                                      Spelt{static_cast<Symbol>(symbols_.size())});
  if (is_new) symbols_.push_back({entry->first, hash_text(text)});
  return entry->second;
}

Value Terms::name(std::string_view text) {
  Spelt& known = spelt(text);
  if (known.name == none) known.name = make(known.symbol).as_term();
  return Value::term(known.name);
}

Value Terms::make(Symbol functor, Values arguments) {
  if (nodes_.size() * 2 >= slots_.size()) grow();
  Hash hash = symbols_[functor].hash;
  for (const Value argument : arguments) hash = combine(hash, stable_hash(argument));
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = hash & mask;
  for (; slots_[slot] != none; slot = (slot + 1) & mask) {
    const Value known = Value::term(slots_[slot]);
    const Node& node = nodes_[slots_[slot]];
    if (node.hash == hash && node.functor == functor &&
        std::ranges::equal(this->arguments(known), arguments)) {
      return known;
    }
  }
  std::uint32_t depth = 0;
  std::size_t size = 1 + arguments.size();
  for (const Value argument : arguments) {
    if (!argument.is(Kind::term)) continue;
    const Node& part = nodes_[argument.as_term()];
    depth = std::max<std::uint32_t>(depth, part.depth + 1);
    size += part.size - 1;
  }
  static_assert(limits::term_depth < 1 << 11 && limits::term_size < 1 << 21);
  if (depth > limits::term_depth) {
    throw Error({}, fmt::format("a term `{}(...)` is nested more than {} deep", spelling(functor),
                                limits::term_depth));
  }
  if (size > limits::term_size) {
    throw Error({}, fmt::format("a term `{}(...)` has more than the limit of {} parts",
                                spelling(functor), limits::term_size));
  }
  if (nodes_.size() >= limits::terms) {
    throw Error({}, fmt::format("the model makes more than {} different terms", limits::terms));
  }
  // The arguments may be a view of `arguments_` itself.
  const absl::InlinedVector<Value, 8> copy(arguments.begin(), arguments.end());
  slots_[slot] = static_cast<TermId>(nodes_.size());
  nodes_.push_back({hash, functor, static_cast<std::uint32_t>(arguments_.size()),
                    static_cast<std::uint32_t>(copy.size()), depth,
                    static_cast<std::uint32_t>(size)});
  arguments_.insert(arguments_.end(), copy.begin(), copy.end());
  return Value::term(slots_[slot]);
}

void Terms::grow() {
  slots_.assign(std::max<std::size_t>(64, slots_.size() * 2), none);
  const std::size_t mask = slots_.size() - 1;
  for (TermId id = 0; id < nodes_.size(); ++id) {
    std::size_t slot = nodes_[id].hash & mask;
    while (slots_[slot] != none) slot = (slot + 1) & mask;
    slots_[slot] = id;
  }
}

Hash Terms::stable_hash(Value value) const {
  return value.is(Kind::term) ? nodes_[value.as_term()].hash : value.hash();
}

std::strong_ordering Terms::compare(Value a, Value b) const {
  if (a == b) return std::strong_ordering::equal;
  if (a.is_number() && b.is_number() && a.as_real() != b.as_real()) {
    return a.as_real() < b.as_real() ? std::strong_ordering::less : std::strong_ordering::greater;
  }
  if (a.kind() != b.kind()) return a.kind() <=> b.kind();
  if (!a.is(Kind::term)) return a.as_integer() <=> b.as_integer();
  if (functor(a) != functor(b)) return spelling(functor(a)) <=> spelling(functor(b));
  const Values left = arguments(a);
  const Values right = arguments(b);
  if (left.size() != right.size()) return left.size() <=> right.size();
  const auto [x, y] = std::ranges::mismatch(left, right);
  return compare(*x, *y);
}

std::string Terms::text(Value value) const {
  std::string out;
  write(out, value);
  return out;
}

std::string Terms::text(Symbol functor, Values arguments) const {
  std::string out;
  write(out, functor, arguments);
  return out;
}

void Terms::write(std::string& out, Value value) const {
  switch (value.kind()) {
    case Kind::truth: out += value.is_true() ? "true" : "false"; break;
    case Kind::integer: out += number_text(value); break;
    case Kind::real:
      out += number_text(value);
      // A whole real is only ever stored where it differs from the integer.
      if (canonical(value) != value && std::abs(value.as_real()) < 1e16) out += ".0";
      break;
    case Kind::term: write(out, functor(value), arguments(value)); break;
    default: out += "unknown";
  }
}

void Terms::write(std::string& out, Symbol functor, Values arguments) const {
  const std::string& name = spelling(functor);
  if (name == "|" && arguments.size() == 2) {
    const bool needs_brackets = has_form(arguments[0], functor, 2);
    if (needs_brackets) out += '(';
    write(out, arguments[0]);
    out += needs_brackets ? ")|" : "|";
    write(out, arguments[1]);
    return;
  }
  const bool is_list = name == "[]";
  if (!is_list) out += is_plain_name(name) ? name : '`' + name + '`';
  if (arguments.empty() && !is_list) return;
  out += is_list ? '[' : '(';
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (i > 0) out += ',';
    write(out, arguments[i]);
  }
  out += is_list ? ']' : ')';
}

}  // namespace ensue
