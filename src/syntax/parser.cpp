#include "syntax/parser.hpp"

#include <fmt/core.h>

#include <iterator>
#include <tao/pegtl/contrib/analyze.hpp>

#include "base/limits.hpp"
#include "grammar/ensue.hpp"
#include "syntax/slips.hpp"
#include "syntax/unicode.hpp"

namespace ensue::syntax {
namespace {

namespace pegtl = tao::pegtl;
using Input = pegtl::memory_input<pegtl::tracking_mode::lazy>;

// Keeps the finished nodes that have no parent yet.
class Builder {
 public:
  Builder(std::string_view text, FileId file) : text_(text), file_(file) {}

  std::vector<Node> nodes;
  std::size_t nesting = 0;
  bool is_temporal = false;
  std::size_t statement = 0;  ///< Where the one that is being read starts.

  void end_token(const char* end) { token_end_ = offset(end); }

  /// Replaces the nodes from `first` on by their parent.
  void make(Tag tag, std::size_t first, const char* start) {
    Node node{.tag = tag, .span = {file_, offset(start), std::max(offset(start), token_end_)}};
    const auto begin = nodes.begin() + static_cast<std::ptrdiff_t>(first);
    if (begin != nodes.end()) node.span.begin = std::min(node.span.begin, begin->span.begin);
    if (tag == Tag::call) {
      node.text = std::move(begin->text);
      node.text_end = begin->text_end;
      node.backquoted = begin->backquoted;
    } else if (tag >= Tag::number && tag <= Tag::name) {
      take_text(node);
    }
    node.children.assign(std::make_move_iterator(tag == Tag::call ? begin + 1 : begin),
                         std::make_move_iterator(nodes.end()));
    nodes.erase(begin, nodes.end());
    for (const Node& child : node.children) node.depth = std::max(node.depth, child.depth);
    if (++node.depth > limits::expression_depth) {
      throw Error(place(start),
                  fmt::format("this expression has more than the limit of {} levels",
                              limits::expression_depth),
                  "split it into definitions, or use an aggregate");
    }
    nodes.push_back(std::move(node));
  }

  void descend(const char* at) {
    // The outermost expression is not itself in brackets.
    if (nesting++ <= limits::nesting) return;
    throw Error(place(at), fmt::format("this is nested more than {} deep", limits::nesting));
  }

  [[noreturn]] void stop(std::string_view expected, const char* at) const {
    throw Error(explain({expected, offset(at), token_end_, statement}, text_, file_));
  }

 private:
  std::uint32_t offset(const char* at) const {
    return static_cast<std::uint32_t>(at - text_.data());
  }
  Span place(const char* at) const { return {file_, offset(at), offset(at)}; }

  void take_text(Node& leaf) const {
    std::string_view text = text_.substr(leaf.span.begin, leaf.span.end - leaf.span.begin);
    leaf.text_end = leaf.span.end;
    leaf.backquoted = text.starts_with('`');
    if (leaf.backquoted || leaf.is(Tag::string)) {
      text = text.substr(1, text.size() - 2);
    } else if (text == "Δt" || text == "∆t") {
      text = "dt";
    } else if (text.starts_with('_') || starts_with_capital(text)) {
      leaf.tag = Tag::variable;
    }
    leaf.text = composed(text);
  }

  std::string_view text_;
  FileId file_;
  std::uint32_t token_end_ = 0;
};

// Acts on the marks of grammar/notation.hpp, except while the grammar only looks ahead.
template <class Rule>
struct Build : pegtl::normal<Rule> {
  template <pegtl::apply_mode Apply, pegtl::rewind_mode Rewind, template <class...> class Action,
            template <class...> class Control>
  static bool match(Input& in, Builder& builder) {
    constexpr bool builds = Apply == pegtl::apply_mode::action;
    [[maybe_unused]] const char* const start = in.current();
    [[maybe_unused]] const std::size_t made = builder.nodes.size();
    if constexpr (requires { Rule::expected; }) builder.stop(Rule::expected, start);
    if constexpr (requires { Rule::nests; }) builder.descend(start);
    if constexpr (requires { Rule::is_temporal; }) builder.is_temporal = true;
    if constexpr (requires { Rule::asks_if_temporal; }) {
      if (!builder.is_temporal) return false;
    }
    const bool matched = pegtl::match<Rule, Apply, Rewind, Action, Control>(in, builder);
    if constexpr (requires { Rule::nests; }) --builder.nesting;
    if constexpr (builds && requires { Rule::is_lexeme; }) {
      if (matched) builder.end_token(in.current());
    }
    if constexpr (builds && requires { Rule::makes; }) {
      if (matched) builder.make(Rule::makes, made - Rule::adopts, start);
    }
    return matched;
  }
};

void collect_words(std::string_view text, std::vector<std::string>& words) {
  Input in(text, "");
  while (!in.empty()) {
    const char* const start = in.current();
    if (pegtl::parse<grammar::bare_word>(in)) {
      words.push_back(composed({start, in.current()}));
    } else {
      in.bump();
    }
  }
}

}  // namespace

File parse_file(const Sources& sources, FileId file) {
  const std::string_view text = sources[file].text;
  File parsed;
  Builder builder(text, file);
  for (std::size_t done = 0; done < text.size();) {
    Input in(text.substr(done), "");
    pegtl::parse<grammar::spacing>(in);
    builder.statement = done + in.byte();
    try {
      pegtl::parse<grammar::file_item, pegtl::nothing, Build>(in, builder);
      std::ranges::move(builder.nodes, std::back_inserter(parsed.statements));
    } catch (const Error& error) {
      parsed.errors.push_back(error.diagnostics().front());
      in.restart();
      pegtl::parse<pegtl::seq<grammar::spacing, grammar::rest_of_statement>>(in);
      collect_words({in.begin(), in.current()}, parsed.unread_words);
      builder.nesting = 0;
    }
    builder.nodes.clear();
    builder.is_temporal = false;
    done += in.byte();
  }
  return parsed;
}

Node parse_expression(std::string_view text) {
  Builder builder(text, no_file);
  Input in(text, "");
  pegtl::parse<grammar::lone_expression, pegtl::nothing, Build>(in, builder);
  return std::move(builder.nodes.front());
}

std::size_t count_grammar_faults() {
  return pegtl::analyze<
      pegtl::sor<grammar::file_item, grammar::lone_expression, grammar::rest_of_statement>>();
}

}  // namespace ensue::syntax
