// Names and compound terms, each stored once, so that comparing two is comparing their ids.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/value.hpp"

namespace ensue {

using Symbol = std::uint32_t;
using Values = std::span<const Value>;

class Terms {
 public:
  Symbol symbol(std::string_view text) { return spelt(text).symbol; }
  const std::string& spelling(Symbol symbol) const { return symbols_[symbol].text; }

  /// A name is a term with no arguments. Throws an Error past the limits on terms.
  Value make(Symbol functor, Values arguments = {});
  Value name(std::string_view text);

  Symbol functor(Value term) const { return nodes_[term.as_term()].functor; }
  /// Valid until the next `make`.
  Values arguments(Value term) const {
    const Node& node = nodes_[term.as_term()];
    return {arguments_.data() + node.first, node.arity};
  }
  bool has_form(Value value, Symbol wanted, std::size_t arity) const {
    return value.is(Kind::term) && functor(value) == wanted && arguments(value).size() == arity;
  }

  /// Depends only on how the value is spelt, never on ids.
  Hash stable_hash(Value value) const;
  /// Numbers by value, then terms by name, arity and arguments. It too is independent of ids.
  std::strong_ordering compare(Value a, Value b) const;

  /// As in messages and column names, without spaces: `price(home,9.5)`, `input(a)|told(b)`.
  std::string text(Value value) const;
  std::string text(Symbol functor, Values arguments) const;

 private:
  struct Name {
    std::string text;
    Hash hash;
  };
  struct Node {
    Hash hash;
    Symbol functor;
    std::uint32_t first;
    std::uint32_t arity;
    std::uint32_t depth : 11;
    std::uint32_t size : 21;
  };

  /// A table may spell millions of names, so each takes just one lookup.
  struct Spelt {
    Symbol symbol;
    TermId name = none;
  };

  Spelt& spelt(std::string_view text);
  void grow();
  void write(std::string& out, Value value) const;
  void write(std::string& out, Symbol functor, Values arguments) const;

  std::vector<Name> symbols_;
  absl::flat_hash_map<std::string, Spelt> spellings_;
  std::vector<Node> nodes_;
  std::vector<Value> arguments_;
  std::vector<TermId> slots_;  ///< Open addressing over `nodes_`.
};

/// The shortest text that reads back as the same number. -0 is written 0.
std::string number_text(Value number);

}  // namespace ensue
