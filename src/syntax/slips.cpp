#include "syntax/slips.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

#include "base/spelling.hpp"
#include "syntax/unicode.hpp"

namespace ensue::syntax {
namespace {

struct Habit {
  std::string_view spelling;
  std::string_view advice;
};

// From other languages. Where one spelling starts another, the longer comes first.
constexpr auto habits = std::to_array<Habit>({
    {"==", "equality is written `=`"},
    {"<=>", "for \"if and only if\", compare the two: `(A) = (B)`"},
    {"⇔", "for \"if and only if\", compare the two: `(A) = (B)`"},
    {"²", "write `^ 2`"},
    {"³", "write `^ 3`"},
    {"=<", "write `<=`"},
    {"<>", "write `!=`"},
    {"\\=", "write `!=`"},
    {":=", "write `=`"},
    {"&&", "write `&`"},
    {"||", "write `|`"},
    {"**", "a power is written `^`"},
    {"//", "a comment starts with `#`"},
    {"/*", "a comment starts with `#`"},
    {"->", "`->` stands once in a rule, as in `rule name: a -> b`; implication is `=>`"},
    {"and", "write `&` for `and`"},
    {"or", "write `|` for `or`"},
    {"%", "a comment starts with `#`, and a remainder is written `mod`"},
    {"!", "negation is written `not`"},
    {"~", "negation is written `not`"},
    {";", "a statement needs no terminator: the next one starts on a new line"},
    {".", "a statement needs no terminator, and a number needs a digit after its point"},
    {"'", "text goes in double quotes, and an unusual name in backquotes"},
});

// Each starts with its keyword.
constexpr auto statement_forms = std::to_array<std::string_view>({
    R"(include "loop.ens")",
    "time from 0 to 100 step 0.5",
    "delay lambda 0.5",
    R"(param name "description": real = 0.9 within [0, 1])",
    "set name = 0.5",
    "sort Name = {a, f(Other)}",
    "state name(Sort): real default 0",
    "function name(A, B) = A * B",
    "define name(I: Sort) = 2 * level(I)",
    "fact edge(I, I + 1) for I in 1..9",
    "initially: level(a, 0) & awake",
    "input from 0 to 10 every 30: level(a, 1)",
    R"(load edge from "edges.csv")",
    R"(rule name "description": a & b ->[e, f, g, h] c)",
    "show level(_), total",
    R"(property name "description": always (a => eventually[0, 8] b))",
    "refuted property name: eventually a",
    "measure name = highest(total)",
    "run name = this with a = 1, b = 2 until 500 seed 3",
});

const std::vector<std::string> inner_keywords{
    "default", "persistent", "open",   "within", "from",  "step", "every", "then",    "else",
    "for",     "mod",        "lambda", "until",  "since", "with", "seed",  "property"};
const std::vector<std::string> temporal_prefixes{"always", "eventually", "historically", "once"};

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

bool is_word_byte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_';
}

const Habit* find_habit(std::string_view rest) {
  const auto* const found = std::ranges::find_if(habits, [&](const Habit& habit) {
    const std::size_t size = habit.spelling.size();
    return rest.starts_with(habit.spelling) &&
           !(is_word_byte(rest.front()) && rest.size() > size && is_word_byte(rest[size]));
  });
  return found == habits.end() ? nullptr : found;
}

std::string_view first_token(std::string_view rest) {
  if (const Habit* habit = find_habit(rest)) return habit->spelling;
  const auto size =
      static_cast<std::size_t>(std::ranges::find_if_not(rest, is_word_byte) - rest.begin());
  return rest.substr(0, std::clamp<std::size_t>(size, first_character(rest).size, 40));
}

// A character that has no place in a model, and that its author may not even see.
std::optional<Diagnostic> stray_character(Character character, Span span) {
  const std::int32_t code = character.code;
  if (code <= 0) return Diagnostic{span, "this is not UTF-8 text", "save the file as UTF-8"};
  if ((code >= 0x2018 && code <= 0x201F) || code == 0xAB || code == 0xBB) {
    return Diagnostic{span, "this is a typographic quotation mark", "write a straight `\"`"};
  }
  if (code >= 0x2010 && code <= 0x2015) {
    return Diagnostic{span, "this is a dash, not a minus sign", "write `-`"};
  }
  if (code < ' ' || (code >= 0x7F && code < 0xA0) || code == 0xAD || code == 0x3000 ||
      code == 0xFEFF || (code >= 0x2000 && code <= 0x200F) || (code >= 0x2028 && code <= 0x202E) ||
      (code >= 0x205F && code <= 0x206F)) {
    return Diagnostic{span, fmt::format("there is an invisible character here, U+{:04X}", code),
                      "delete it, or replace it with an ordinary space"};
  }
  return std::nullopt;
}

// Of the statement with this keyword; empty if there is none.
std::string form_of(std::string_view keyword) {
  const auto* const form = std::ranges::find(statement_forms, keyword, first_token);
  return form == statement_forms.end() ? "" : fmt::format("write it like `{}`", *form);
}

std::string advise_on_statement(std::string_view rest) {
  const std::string_view word = first_token(rest);
  if (std::string form = form_of(word); !form.empty()) return form;
  std::vector<std::string> keywords;
  keywords.reserve(statement_forms.size());
  for (const std::string_view form : statement_forms) keywords.emplace_back(first_token(form));
  std::string guess = suggest(word, keywords);
  if (!guess.empty() && !rest.substr(word.size()).starts_with('(')) return guess;
  const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  if (line.find("->") != std::string_view::npos || line.find("→") != std::string_view::npos) {
    return "a rule starts with `rule` and its name, as in `rule LP1: a -> b`";
  }
  return "every statement starts with a keyword, such as `param`, `sort`, `state` or `rule`";
}

std::string_view last_word(std::string_view text) {
  std::size_t start = text.size();
  while (start > 0 && is_word_byte(text[start - 1])) --start;
  return text.substr(start);
}

// `read` is the statement up to the end of its last token.
std::string advise(std::string_view expected, std::string_view read, std::string_view token) {
  const std::string_view keyword = read.empty() ? "" : first_token(read);
  const std::string_view previous = last_word(read);
  if (keyword != "run" && (std::ranges::count(temporal_prefixes, previous) > 0 ||
                           token == "until" || token == "since")) {
    return "temporal operators stand only in properties and measures; a model looks back with "
           "`prev` or a rule's timing";
  }
  if (!form_of(token).empty() && token != "time") return "a statement starts on a new line";
  if (expected.ends_with("rule's name") && (token == "." || token == "-" || is_digit(token[0]))) {
    return "put a name like this in backquotes";
  }
  if (token == "," && !expected.starts_with("an ")) {
    return keyword == "state" || keyword == "param" || keyword == "set"
               ? "give each a statement of its own, and write decimals with a point"
               : "join atoms with `&`, and write decimals with a point";
  }
  if (token == ")") {
    return read.ends_with('(') ? "without arguments, leave out the brackets"
                               : "the brackets do not match";
  }
  if (std::ranges::count(inner_keywords, token) > 0) return form_of(keyword);
  if (std::string guess = suggest(token, inner_keywords); !guess.empty()) return guess;
  // A misspelt prefix is read as a name, so the parser stops just after it.
  std::vector<std::string> prefixes = temporal_prefixes;
  prefixes.insert(prefixes.end(), {"exists", "forall"});
  if (std::string guess = suggest(previous, prefixes); !guess.empty()) return guess;
  if (!previous.empty() && is_digit(previous[0]) && (token == "(" || starts_with_capital(token))) {
    return "to multiply, write `*`";
  }
  return form_of(keyword);
}

}  // namespace

Diagnostic explain(const Stop& stop, std::string_view text, FileId file) {
  const auto span = [&](std::size_t begin, std::size_t size) {
    return Span{file, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(begin + size)};
  };
  std::size_t position = stop.position;
  if (position == text.size() || text[position] == '\n' || text[position] == '\r') {
    const bool is_in_quotes = stop.expected.starts_with("a closing");
    return {span(is_in_quotes ? position : stop.last_token_end, 0),
            fmt::format("expected {}, but the {} ends here", stop.expected,
                        is_in_quotes      ? "line"
                        : file == no_file ? "text"
                                          : "statement")};
  }
  // The first half of `&&` or `**` is an operator, so the parser stops at the second.
  if (position > 0) {
    const Habit* doubled = find_habit(text.substr(position - 1));
    if (doubled != nullptr && doubled->spelling.size() == 2 && !is_word_byte(text[position]) &&
        doubled->spelling != "->") {
      --position;
    }
  }
  const std::string_view rest = text.substr(position);
  const Character character = first_character(rest);
  if (auto stray = stray_character(character, span(position, character.size))) return *stray;

  const std::string_view token = first_token(rest);
  const std::string_view before = text.substr(0, position);
  const std::size_t last_mark = before.find_last_not_of(" \t");
  const bool starts_line =
      last_mark == std::string_view::npos || before[last_mark] == '\n' || before[last_mark] == '\r';
  const bool wants_statement = starts_line && stop.expected.ends_with(" statement");
  const std::string_view read =
      text.substr(stop.statement, std::max(stop.last_token_end, stop.statement) - stop.statement);
  // After a name, a full stop is no terminator.
  const Habit* habit = stop.expected.ends_with("'s name") ? nullptr : find_habit(rest);
  return {span(position, token.size()),
          fmt::format("expected {}, but found `{}`",
                      wants_statement ? "a statement" : stop.expected, token),
          habit != nullptr  ? std::string(habit->advice)
          : wants_statement ? advise_on_statement(rest)
                            : advise(stop.expected, read, token)};
}

}  // namespace ensue::syntax
