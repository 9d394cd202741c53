#include "legacy/convert/notation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "legacy/prolog/text.hpp"
#include "legacy/scope/expressions.hpp"

namespace ensue::legacy::convert {
namespace {

enum class Tightness : std::uint8_t { sum, product, sign, power, primary };

struct Phrase {
  std::string text;
  Tightness tightness = Tightness::primary;

  std::string at_least(Tightness wanted) const {
    return tightness < wanted ? '(' + text + ')' : text;
  }
};

bool is_word_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

std::string call_text(std::string name, const Term& term, std::string (*write)(const Term&)) {
  std::vector<std::string> parts;
  std::ranges::transform(term.arguments, std::back_inserter(parts), write);
  return parts.empty() ? std::move(name) : fmt::format("{}({})", name, joined(parts, ", "));
}

Phrase arithmetic(const Term& term);

// Reals are computed as written, so even `a + (b + c)` keeps its brackets.
Phrase infix(const Term& term, std::string_view sign, Tightness level) {
  const bool is_power = level == Tightness::power;
  const auto tighter = static_cast<Tightness>(static_cast<int>(level) + 1);
  return {fmt::format("{} {} {}", arithmetic(term[0]).at_least(is_power ? tighter : level), sign,
                      arithmetic(term[1]).at_least(is_power ? level : tighter)),
          level};
}

Phrase arithmetic(const Term& term) {
  if (term.is_number()) {
    const std::string text = text_of(term);
    return {text, text.front() == '-' ? Tightness::sign : Tightness::primary};
  }
  if (term.is("pi", 0)) return {term.name};
  if (const auto known = named_number(term)) return {number_text(Value::real(*known))};
  const std::optional<Expr> operation = term.is_wildcard() ? std::nullopt : operation_of(term);
  if (!operation) return {term_text(term)};
  switch (operation->op) {
    case Op::add:
    case Op::subtract: return infix(term, term.name, Tightness::sum);
    case Op::multiply:
    case Op::exact_divide:
    case Op::modulo: return infix(term, term.name, Tightness::product);
    case Op::exact_power: return infix(term, "^", Tightness::power);
    case Op::negate:
      return {'-' + arithmetic(term[0]).at_least(Tightness::primary), Tightness::sign};
    case Op::quotient: return {"truncate(" + infix(term, "/", Tightness::product).text + ')'};
    case Op::to_real: return arithmetic(term[0]);
    case Op::round: return {call_text("round", term, arithmetic_text)};
    default: return {call_text(term.is("atan", 2) ? "atan2" : term.name, term, arithmetic_text)};
  }
}

// Where a line may be broken: after a comma, or before an operator. The lower the rank, the better.
std::optional<int> rank_of_break(std::string_view line, std::size_t space) {
  const std::string_view rest = line.substr(space);
  if (rest.starts_with(" for ")) return 0;
  if (rest.starts_with(" & ")) return 1;
  if (line[space - 1] == ',' || line[space - 1] == ':') return 2;
  if (rest.starts_with(" + ") || rest.starts_with(" - ")) return 3;
  return rest.starts_with(" * ") || rest.starts_with(" / ") ? std::optional(4) : std::nullopt;
}

}  // namespace

bool is_reserved(std::string_view word) {
  static constexpr auto words = std::to_array<std::string_view>(
      {"always",  "choose",  "define",    "delay",   "else",     "eventually",   "exists",
       "fact",    "false",   "for",       "forall",  "function", "historically", "if",
       "in",      "include", "initially", "integer", "last",     "load",         "measure",
       "mod",     "not",     "once",      "param",   "pi",       "property",     "real",
       "refuted", "rule",    "run",       "set",     "show",     "since",        "sort",
       "start",   "state",   "term",      "then",    "time",     "true",         "until",
       "input"});
  return std::ranges::count(words, word) > 0;
}

std::string name_text(std::string_view name) {
  const bool is_plain = !name.empty() && std::islower(static_cast<unsigned char>(name[0])) != 0 &&
                        std::ranges::all_of(name, is_word_character) && !is_reserved(name);
  if (is_plain) return std::string(name);
  return name.find('`') == std::string_view::npos ? fmt::format("`{}`", name)
                                                  : fmt::format("\"{}\"", name);
}

std::string word_from(std::string_view name) {
  std::string word(name);
  std::ranges::replace_if(word, [](char c) { return !is_word_character(c); }, '_');
  return !word.empty() && std::isalpha(static_cast<unsigned char>(word[0])) != 0 ? word
                                                                                 : 'x' + word;
}

std::string camel_case(std::string_view name) {
  const bool shouts = std::ranges::none_of(name, [](unsigned char c) { return std::islower(c); });
  std::string word;
  bool is_first = true;
  for (const unsigned char c : word_from(name)) {
    if (c != '_')
      word += static_cast<char>(is_first ? std::toupper(c) : shouts ? std::tolower(c) : c);
    is_first = c == '_';
  }
  return word;
}

std::string claim(const std::string& word, std::set<std::string>& taken) {
  const bool is_joined = std::isdigit(static_cast<unsigned char>(word.back())) != 0 ||
                         std::islower(static_cast<unsigned char>(word.front())) != 0;
  const std::string stem = is_joined ? word + '_' : word;
  std::string free = word;
  for (int number = 2; is_reserved(free) || !taken.insert(free).second; ++number) {
    free = stem + std::to_string(number);
  }
  return free;
}

std::string term_text(const Term& term) {
  if (term.is_wildcard()) return term.name;
  if (term.is_number() || is_evaluated(term)) return arithmetic_text(term);
  // Before a bracket, the word that opens an `input` statement is an ordinary name.
  const bool is_input = term.is("input") && !term.arguments.empty();
  return call_text(is_input ? term.name : name_text(term.name), term, term_text);
}

std::string arithmetic_text(const Term& term) { return arithmetic(term).text; }

bool truncates(const Term& term) {
  return find_within(term, [](const Term& part) {
           return part.is("//", 2) || part.is("truncate", 1);
         }) != nullptr;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string wrapped(std::string_view line, std::string_view indent) {
  std::string done;
  std::string_view rest = line;
  int depth = 0;
  for (std::size_t width = line_width; rest.size() > width; width = line_width - indent.size()) {
    std::optional<std::pair<int, int>> best;
    std::size_t place = 0;
    char quote = 0;
    for (std::size_t at = 1; at < rest.size() && (at <= width || !best); ++at) {
      const char c = rest[at - 1];
      if (c == '`' || c == '"') quote = quote == 0 ? c : quote == c ? '\0' : quote;
      if (quote != 0) continue;
      depth += c == '(' || c == '{' ? 1 : c == ')' || c == '}' ? -1 : 0;
      const std::optional<int> rank = rest[at] == ' ' ? rank_of_break(rest, at) : std::nullopt;
      if (!rank || at < width / 8 || (best && *best < std::pair(depth, *rank))) continue;
      best = {depth, *rank};
      place = at;
    }
    if (!best) break;
    depth = best->first;
    done.append(rest.substr(0, place)).append("\n").append(indent);
    rest.remove_prefix(place + 1);
  }
  return done.append(rest);
}

}  // namespace ensue::legacy::convert
