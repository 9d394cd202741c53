#include "legacy/prolog/text.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace ensue::legacy {
namespace {

bool is_plain(std::string_view name) {
  static constexpr auto is_word = [] {
    std::array<bool, 256> table{};
    for (int c = 'a'; c <= 'z'; ++c) table[c] = table[c - 'a' + 'A'] = true;
    for (int c = '0'; c <= '9'; ++c) table[c] = true;
    table['_'] = true;
    return table;
  }();
  return !name.empty() && name.front() >= 'a' && name.front() <= 'z' &&
         std::ranges::all_of(name, [](unsigned char c) { return is_word[c]; });
}

// The layout of a compound, whichever way its arguments are held.
template <class WriteArgument>
void write_compound(std::string& out, std::string_view name, std::size_t arity, bool is_argument,
                    const WriteArgument& write_argument) {
  if (name == "|" && arity == 2) {
    if (is_argument) out += '(';
    write_argument(0, true);
    out += '|';
    write_argument(1, false);
    if (is_argument) out += ')';
    return;
  }
  const bool is_list = name == list_functor;
  if (!is_list) write_name(out, name);
  if (!is_list && arity == 0) return;
  out += is_list ? '[' : '(';
  for (std::size_t i = 0; i < arity; ++i) {
    if (i > 0) out += ',';
    write_argument(i, true);
  }
  out += is_list ? ']' : ')';
}

void write(std::string& out, const Terms& terms, Symbol functor, Values values, bool is_argument) {
  write_compound(
      out, terms.spelling(functor), values.size(), is_argument, [&](std::size_t i, bool is_inner) {
        if (values[i].is_number()) return write_number(out, values[i]);
        write(out, terms, terms.functor(values[i]), terms.arguments(values[i]), is_inner);
      });
}

void write(std::string& out, const Term& term, bool is_argument) {
  if (term.is_number()) {
    write_number(out, term.number);
  } else if (term.is_wildcard()) {
    out += term.name;
  } else {
    write_compound(out, term.name, term.arguments.size(), is_argument,
                   [&](std::size_t i, bool is_inner) { write(out, term[i], is_inner); });
  }
}

}  // namespace

void write_name(std::string& out, std::string_view name) {
  if (is_plain(name)) {
    out += name;
    return;
  }
  out += '\'';
  for (const char c : name) {
    if (c == '\'' || c == '\\' || c == '\n' || c == '\t') out += '\\';
    out += c == '\n' ? 'n' : c == '\t' ? 't' : c;
  }
  out += '\'';
}

void write_number(std::string& out, Value number) {
  std::array<char, 32> buffer{};
  const bool is_integer = number.is(Kind::integer);
  const char* const end =
      is_integer ? fmt::format_to(buffer.data(), FMT_COMPILE("{}"), number.as_integer())
                 : fmt::format_to(buffer.data(), FMT_COMPILE("{}"), number.as_real());
  const std::string_view text(buffer.data(), end);
  if (is_integer || text.find('.') != std::string_view::npos) {
    out += text;
    return;
  }
  const std::size_t exponent = std::min(text.find('e'), text.size());
  out.append(text.substr(0, exponent)).append(".0").append(text.substr(exponent));
}

void write_term(std::string& out, const Terms& terms, Symbol functor, Values arguments) {
  write(out, terms, functor, arguments, false);
}

std::string text_of(const Term& term) {
  std::string out;
  write(out, term, false);
  return out;
}

std::string argument_text(const Term& term) {
  std::string out;
  write(out, term, true);
  return out;
}

std::string signature(const Term& term) {
  if (term.shape != Term::Shape::compound) return text_of(term);
  return fmt::format("{}/{}", term.name, term.arguments.size());
}

std::string as_utf8(std::string_view text) {
  const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  std::string out;
  for (std::size_t at = 0; at < text.size();) {
    utf8proc_int32_t code = 0;
    const auto size = utf8proc_iterate(bytes + at, std::ssize(text.substr(at)), &code);
    std::array<utf8proc_uint8_t, 4> encoded{};
    const auto length = utf8proc_encode_char(size > 0 ? code : bytes[at], encoded.data());
    out.append(encoded.begin(), encoded.begin() + length);
    at += size > 0 ? size : 1;
  }
  return out;
}

}  // namespace ensue::legacy
