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

const std::vector<std::string> statement_keywords{
    "include",  "time",     "delay",   "param",     "set",   "sort", "state",
    "function", "define",   "fact",    "initially", "input", "rule", "show",
    "load",     "property", "refuted", "measure",   "run"};

const std::vector<std::string> temporal_prefixes{"always", "eventually", "historically", "once"};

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
  if (code == 0xA0 || code == 0x202F) {
    return Diagnostic{span, "this is a non-breaking space", "replace it with an ordinary space"};
  }
  if (code < ' ' || (code >= 0x7F && code < 0xA0) || code == 0xAD || code == 0x3000 ||
      code == 0xFEFF || (code >= 0x2000 && code <= 0x200F) || (code >= 0x2028 && code <= 0x202E) ||
      (code >= 0x205F && code <= 0x206F)) {
    return Diagnostic{span, fmt::format("there is an invisible character here, U+{:04X}", code),
                      "delete it, or replace it with an ordinary space"};
  }
  return std::nullopt;
}

std::string advise_on_statement(std::string_view rest) {
  const std::string_view word = first_token(rest);
  if (std::ranges::count(statement_keywords, word) > 0) {
    return fmt::format("`{}` starts a statement only if a name follows it, after a space", word);
  }
  std::string guess = suggest(word, statement_keywords);
  if (!guess.empty() && !rest.substr(word.size()).starts_with('(')) return guess;
  const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  if (line.find("->") != std::string_view::npos || line.find("→") != std::string_view::npos) {
    return "a rule starts with `rule` and its name, as in `rule LP1: a -> b`";
  }
  return "every statement starts with a keyword, such as `param`, `sort`, `state` or `rule`";
}

std::string_view last_word(std::string_view text) {
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_word_byte).base();
  return {start, text.end()};
}

std::string advise(const Stop& stop, std::string_view previous, std::string_view token) {
  if (std::ranges::count(temporal_prefixes, previous) > 0 || token == "until" || token == "since") {
    return "temporal operators stand only in properties and measures; a model looks back with "
           "`prev` or a rule's timing";
  }
  if (std::ranges::count(statement_keywords, token) > 0) {
    return "a statement starts on a new line";
  }
  if (stop.expected == "`->`") return "a rule reads `rule name: a & b -> c`";
  if (stop.expected == "the end of the statement" && token == ",") {
    return "join atoms with `&`, and write decimals with a point";
  }
  if (token == ")") return "the brackets do not match";
  const std::string guess = suggest(
      token, {"default", "persistent", "open", "within", "from", "step", "every", "then", "else",
              "for", "mod", "lambda", "until", "since", "with", "seed", "property"});
  if (!guess.empty()) return guess;
  // A misspelt prefix is read as a name, so the parser stops just after it.
  return suggest(previous,
                 {"always", "eventually", "historically", "once", "exists", "forall", "not"});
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
  const Habit* habit = find_habit(rest);
  return {span(position, token.size()),
          fmt::format("expected {}, but found `{}`",
                      wants_statement ? "a statement" : stop.expected, token),
          habit != nullptr  ? std::string(habit->advice)
          : wants_statement ? advise_on_statement(rest)
                            : advise(stop, last_word(text.substr(0, stop.last_token_end)), token)};
}

}  // namespace ensue::syntax
