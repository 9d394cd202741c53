// What ensue.hpp adds to PEGTL's notation. These match just as their bases do; their members tell
// the parser (src/syntax/parser.cpp) what to make of a match.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <tao/pegtl.hpp>
#include <utility>

#include "syntax/tree.hpp"

namespace ensue::grammar {

using namespace tao::pegtl;
using syntax::Tag;

/// A string literal as a template argument.
template <std::size_t Size>
struct Text {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): that is what a literal is.
  constexpr Text(const char (&literal)[Size]) { std::copy_n(literal, Size, bytes.begin()); }

  std::array<char, Size> bytes{};
};

template <Text Spelling, std::size_t... Place>
string<Spelling.bytes[Place]...> spell(std::index_sequence<Place...>);

template <Text Spelling>
struct text : decltype(spell<Spelling>(std::make_index_sequence<Spelling.bytes.size() - 1>())) {};

/// The characters of one token, without the gap after it.
template <class... Rules>
struct lexeme : seq<Rules...> {
  static constexpr bool is_lexeme = true;
};

/// Makes a node, whose children are the nodes that the rules make.
template <Tag Made, class... Rules>
struct node : seq<Rules...> {
  static constexpr Tag makes = Made;
  static constexpr std::size_t adopts = 0;
};

/// The same, with the node before it as the first child: an infix or postfix operator.
template <Tag Made, class... Rules>
struct suffix : seq<Rules...> {
  static constexpr Tag makes = Made;
  static constexpr std::size_t adopts = 1;
};

/// Makes one node either way, so that every child keeps its place.
template <class... Rules>
using maybe = sor<seq<Rules...>, node<Tag::omitted, success>>;

/// Counts towards the limit on nesting. Every cycle in the grammar passes through one.
template <class Rule>
struct nested : seq<Rule> {
  static constexpr bool nests = true;
};

/// Within it `always`, `until` and their like are operators. Elsewhere they are ordinary names.
template <class Rule>
struct temporal : seq<Rule> {
  static constexpr bool is_temporal = true;
};

/// Matches nothing, and only within `temporal`.
struct if_temporal : success {
  static constexpr bool asks_if_temporal = true;
};

template <Text What>
struct missing : failure {
  static constexpr std::string_view expected = What.bytes.data();
};

/// Nothing else can stand here, so the parser stops and says what it expected.
template <class Rule, Text What>
using expect = sor<Rule, missing<What>>;

}  // namespace ensue::grammar
