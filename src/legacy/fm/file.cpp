#include "legacy/fm/file.hpp"

#include <fmt/core.h>

#include <array>

#include "base/spelling.hpp"
#include "legacy/prolog/reader.hpp"
#include "legacy/prolog/text.hpp"

namespace ensue::legacy {
namespace {

// Unlike in .lt files, `:` binds tightest and orderings chain.
Operators ttl_operators() {
  using enum Operator::Grouping;
  static constexpr auto table = std::to_array<Operator>({
      {":", 150, right},
      {"^", 200, right},
      {"**", 200, right},
      {"*", 400, left},
      {"/", 400, left},
      {"//", 400, left},
      {"mod", 400, left},
      {"+", 500, left},
      {"-", 500, left},
      {"<", 700, right},
      {"<=", 700, right},
      {"=<", 700, right},
      {">", 700, right},
      {">=", 700, right},
      {"=", 700, neither},
      {"\\=", 700, neither},
      {"|", 1100, right},
      {":-", 1200, neither},
  });
  return table;
}

void warn(FmFile& file, Span span, std::string message, std::string suggestion = {}) {
  file.diagnostics.push_back(
      {span, std::move(message), std::move(suggestion), {}, Severity::warning});
}

void add_definition(Term entry, FmFile& file) {
  if (entry.arguments.empty() || entry[0].shape != Term::Shape::compound) {
    const bool is_capital = !entry.arguments.empty() && entry[0].is_wildcard();
    throw Error(entry.arguments.empty() ? entry.span : entry[0].span,
                "`denotes` needs the name of a property first",
                is_capital ? "put a name that starts with a capital in single quotes" : "");
  }
  FmFile::Denotation definition{std::move(entry.arguments[0])};
  definition.has_parameters = !definition.head.is_name();
  if (entry.arguments.size() == 2) {
    definition.body = std::move(entry.arguments[1]);
  } else {
    definition.errors = {{entry.span, "expected `denotes(Head, Formula)`, with one formula"}};
  }
  file.definitions.push_back(std::move(definition));
}

void add_fm_entry(Term entry, FmFile& file) {
  if (entry.is("content") || entry.is("specification")) return;
  find_within(entry, [&](const Term& part) {
    if (part.shape == Term::Shape::compound) {
      file.signatures.emplace(part.name, part.arguments.size());
    }
    return false;
  });
  if (entry.is("denotes")) return add_definition(std::move(entry), file);
  if (entry.is("sortdef", 2)) return file.sorts.push_back(std::move(entry));
  if (entry.is("constant", 2) && entry[0].shape == Term::Shape::compound) {
    file.constant_signatures.emplace(entry[0].name, entry[0].arguments.size());
    if (!file.constants.define({entry[0], entry[1]})) {
      warn(file, entry[0].span,
           fmt::format("the constant `{}` is defined already, so this is skipped",
                       text_of(entry[0])));
    }
    return;
  }
  warn(
      file, entry.span,
      fmt::format("the entry `{}` is no part of a property file, and is skipped", signature(entry)),
      entry.is("sortdef") || entry.is("constant")
          ? "it takes a name and one more argument"
          : suggest(entry.name, {"denotes", "sortdef", "constant"}));
}

// The definition that a syntax error broke: the last `denotes(` between the entry before and it.
std::optional<FmFile::Denotation> broken_definition(std::string_view text, std::uint32_t from,
                                                    const Diagnostic& error) {
  constexpr std::string_view opener = "denotes(";
  const std::size_t start = text.substr(0, error.span.begin).rfind(opener);
  if (start == std::string_view::npos || start < from) return std::nullopt;
  const std::size_t first = text.find_first_not_of(" \t\r\n", start + opener.size());
  if (first >= error.span.begin) return std::nullopt;
  const std::size_t quote = text[first] == '\'' ? text.find('\'', first + 1) : first;
  const std::size_t end = text.find_first_of("(,", quote);
  if (end > error.span.begin) return std::nullopt;
  const Span span{error.span.file, static_cast<std::uint32_t>(first),
                  static_cast<std::uint32_t>(end)};
  Diagnostics ignored;
  Term name{.shape = Term::Shape::wildcard};
  attempt(span, ignored, [&] { name = read_term(text.substr(first, end - first), {}, span); });
  if (!name.is_name()) return std::nullopt;
  return FmFile::Denotation{name, {}, {error}, text[end] == '('};
}

}  // namespace

FmFile::FmFile(const Sources& sources, FileId file) {
  Diagnostics syntax;
  std::uint32_t read_up_to = 0;
  const auto place_errors = [&] {
    for (const Diagnostic& error : std::exchange(syntax, {})) {
      if (auto broken = broken_definition(sources[file].text, read_up_to, error)) {
        definitions.push_back(std::move(*broken));
      } else {
        diagnostics.push_back(error);
      }
      read_up_to = error.span.begin;
    }
  };
  read_entries(sources, file, ttl_operators(), syntax, [&](Term entry) {
    place_errors();
    const Span span = entry.span;
    read_up_to = span.end;
    attempt(span, diagnostics, [&] { add_fm_entry(std::move(entry), *this); });
  });
  place_errors();
  for (std::size_t i = 0; i < definitions.size(); ++i) {
    by_name[definitions[i].head.name].push_back(i);
  }
}

}  // namespace ensue::legacy
