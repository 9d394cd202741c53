#include "legacy/prolog/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>

#include "base/limits.hpp"
#include "legacy/prolog/text.hpp"

namespace ensue::legacy {
namespace {

using Grouping = Operator::Grouping;

constexpr int prefix_priority = 200;

bool is_ascii(std::string_view text) {
  return std::accumulate(text.begin(), text.end(), 0, std::bit_or()) >> 7 == 0;
}

// An escape that means nothing keeps its backslash, as in a Windows path.
std::string unquoted(std::string_view text, char quote) {
  std::string name;
  name.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == quote) ++i;
    if (text[i] == '\r') continue;
    if (text[i] != '\\') {
      name += text[i];
      continue;
    }
    switch (const char escaped = text[++i]) {
      case 'n': name += '\n'; break;
      case 't': name += '\t'; break;
      case '\r': i += text.substr(i).starts_with("\r\n") ? 1 : 0; break;
      case '\n': break;
      case '\\':
      case '\'':
      case '"': name += escaped; break;
      default: name.append({'\\', escaped});
    }
  }
  return name;
}

std::string_view token_at(std::string_view rest) {
  const auto is_word = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c >= 0x80;
  };
  const auto word =
      static_cast<std::size_t>(std::ranges::find_if_not(rest, is_word) - rest.begin());
  return rest.substr(0, std::clamp<std::size_t>(word, 1, 40));
}

}  // namespace

Span TermBuilder::span_of(std::string_view token) const {
  if (file_ == no_file) return place_;
  const auto begin = static_cast<std::uint32_t>(token.data() - text_.data());
  return {file_, begin, begin + static_cast<std::uint32_t>(token.size())};
}

// A trace has tens of millions of terms, so each is made where it will stay.
Term& TermBuilder::add_operand(std::string_view token) {
  return operands_.emplace_back(span_of(token)).term;
}

void TermBuilder::add_name(std::string_view token, std::string_view name) {
  std::string& kept = add_operand(token).name.append(name);
  if (!is_ascii(name)) kept = as_utf8(name);
}

void TermBuilder::add_quoted_name(std::string_view token) {
  const std::string_view text = token.substr(1, token.size() - 2);
  if (std::ranges::all_of(text, [&](char c) { return c >= ' ' && c != '\\' && c != token[0]; })) {
    return add_name(token, text);
  }
  if (!long_quote_ && token.find('\n') != std::string_view::npos) {
    long_quote_ = span_of(token.substr(0, 1));
  }
  add_name(token, unquoted(text, token[0]));
}

void TermBuilder::add_wildcard(std::string_view token) {
  add_plain_name(token);
  operands_.back().term.shape = Term::Shape::wildcard;
}

void TermBuilder::add_number(std::string_view token) {
  const char* const end = token.data() + token.size();
  std::int64_t whole = 0;
  double real = 0;
  auto result = std::from_chars(token.data(), end, whole);
  const bool is_integer = result.ptr == end;
  if (!is_integer) result = std::from_chars(token.data(), end, real);
  if (result.ec != std::errc()) {
    fail({span_of(token), fmt::format("this {} is out of range", is_integer ? "integer" : "number"),
          is_integer ? "integers have 64 bits; add `.0` to make it a real" : ""});
  }
  Term& term = add_operand(token);
  term.shape = Term::Shape::number;
  term.number = is_integer ? Value::integer(whole) : Value::real(real);
}

void TermBuilder::add_prefix(std::string_view token) {
  pending_.push_back({{token, prefix_priority, Grouping::right}, span_of(token), 1});
}

void TermBuilder::add_infix(std::string_view token) {
  const Span span = span_of(token);
  const auto op = std::ranges::find(operators_, token, &Operator::name);
  if (op == operators_.end()) fail({span, fmt::format("`{}` is no operator in this file", token)});
  if (token == "|" && !frames_.empty() && frames_.back().bracket == Bracket::list) {
    fail({span, "syntax error: inside a list, a `|` term needs parentheses"});
  }
  while (has_pending() && pending_.back().op.priority <= op->priority) {
    const Operator& earlier = pending_.back().op;
    if (earlier.priority == op->priority) {
      if (earlier.grouping == Grouping::right) break;
      if (op->grouping != Grouping::left) {
        fail({span, fmt::format("syntax error: `{}` cannot follow `{}`", token, earlier.name),
              "use parentheses, or join two comparisons with `and(...)`"});
      }
    }
    reduce();
  }
  if (token == ":-" && frames_.empty()) head_ = operands_.back().term;
  pending_.push_back({*op, span, 2});
}

bool TermBuilder::has_pending() const {
  return pending_.size() > (frames_.empty() ? 0 : frames_.back().pending);
}

void TermBuilder::reduce() {
  const Pending top = pending_.back();
  pending_.pop_back();
  const std::size_t first = operands_.size() - top.arity;
  Span span = top.arity == 1 ? top.span : operands_[first].term.span;
  span.end = operands_.back().term.span.end;
  Operand compound(span);
  compound.term.name = top.op.name;
  gather(compound, first);
  operands_.push_back(std::move(compound));
}

void TermBuilder::gather(Operand& compound, std::size_t first) {
  compound.term.arguments.reserve(operands_.size() - first);
  for (std::size_t i = first; i < operands_.size(); ++i) {
    compound.depth = std::max(compound.depth, operands_[i].depth + 1);
    compound.term.arguments.push_back(std::move(operands_[i].term));
  }
  while (operands_.size() > first) operands_.pop_back();
  if (compound.depth > limits::expression_depth) {
    fail({compound.term.span,
          fmt::format("this term is more than {} levels deep", limits::expression_depth)});
  }
}

void TermBuilder::open(std::string_view token, Bracket bracket) {
  const Span span = span_of(token);
  if (frames_.size() >= limits::nesting) {
    fail({span, fmt::format("brackets are nested more than {} deep", limits::nesting)});
  }
  if (bracket == Bracket::list) add_name(token, list_functor);
  frames_.push_back({bracket, span, operands_.size(), pending_.size()});
}

void TermBuilder::close(std::string_view token) {
  const Frame frame = frames_.back();
  frames_.pop_back();
  if (frame.bracket == Bracket::group) {
    operands_.back().term.span.begin = frame.opened.begin;
  } else {
    gather(operands_[frame.operands - 1], frame.operands);
  }
  operands_.back().term.span.end = span_of(token).end;
}

void TermBuilder::end_term() {
  while (has_pending()) reduce();
}

void TermBuilder::begin_goal(std::string_view comma) {
  if (!head_) expected("an operator or `.`", comma.data());
}

void TermBuilder::end_goal() {
  operands_.front().term.span.end = operands_.back().term.span.end;
  operands_.front().term.arguments.push_back(std::move(operands_.back().term));
  operands_.pop_back();
}

Term TermBuilder::take() {
  Term term = std::move(operands_.back().term);
  reset();
  return term;
}

void TermBuilder::reset() {
  operands_.clear();
  pending_.clear();
  frames_.clear();
  head_.reset();
  long_quote_.reset();
}

void TermBuilder::expected(std::string_view wanted, const char* position) const {
  const std::string_view rest = text_.substr(position - text_.data());
  const std::string_view token = token_at(rest);
  if (operands_.empty() && rest.starts_with(":-")) {
    throw Error(span_of(rest.substr(0, 2)),
                fmt::format("the Prolog directive `{}` is not supported",
                            as_utf8(rest.substr(0, rest.substr(0, 60).find_first_of(".\r\n")))));
  }
  std::string found = fmt::format("`{}`", as_utf8(token));
  if (rest.empty()) {
    found = "the end of the text";
  } else if (std::iscntrl(static_cast<unsigned char>(rest.front())) != 0) {
    found = fmt::format("the control character {}", static_cast<int>(rest.front()));
  }
  Diagnostic diagnostic{span_of(token),
                        fmt::format("syntax error: expected {}, but found {}", wanted, found)};
  if (rest.starts_with('(') && !operands_.empty()) {
    const Term& last = operands_.back().term;
    diagnostic.suggestion = last.is_wildcard()
                                ? fmt::format("a capitalised name needs quotes: '{}'", last.name)
                                : "no space may stand between a name and its `(`";
  }
  if (long_quote_) {
    diagnostic.notes.push_back({*long_quote_, "this quote is not closed on its line"});
  } else if (!frames_.empty() && (rest.empty() || rest.starts_with('.'))) {
    diagnostic.notes.push_back({frames_.back().opened, "this bracket is still open"});
  }
  fail(std::move(diagnostic));
}

void TermBuilder::unclosed(std::string_view what, std::string_view opener) const {
  throw Error(long_quote_.value_or(span_of(opener)),
              fmt::format("syntax error: this {} is never closed", long_quote_ ? "quote" : what));
}

// The body of a clause may use any of Prolog's syntax, and then the clause is the real obstacle.
void TermBuilder::fail(Diagnostic diagnostic) const {
  if (!head_) throw Error(std::move(diagnostic));
  Diagnostic refusal = unsupported_clause(*head_).diagnostics().front();
  refusal.notes.push_back({diagnostic.span, "it cannot be read from here on"});
  throw Error(std::move(refusal));
}

}  // namespace ensue::legacy
