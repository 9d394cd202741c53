#include "legacy/prolog/reader.hpp"

#include <fmt/core.h>

#include <array>

#include "grammar/prolog.hpp"
#include "legacy/prolog/builder.hpp"
#include "legacy/prolog/text.hpp"

namespace ensue::legacy {
namespace {

namespace pegtl = tao::pegtl;
namespace rules = grammar::prolog;

using Input = pegtl::memory_input<pegtl::tracking_mode::lazy, pegtl::eol::lf_crlf, const char*>;
using Bracket = TermBuilder::Bracket;

// A file that is not of this kind at all would otherwise give an error on every line.
constexpr std::size_t most_broken_entries = 25;

template <auto Method, auto... Extra>
struct WithToken {
  template <class Token>
  static void apply(const Token& token, TermBuilder& builder) {
    (builder.*Method)(token.string_view(), Extra...);
  }
};

template <auto Method>
struct WithoutToken {
  static void apply0(TermBuilder& builder) { (builder.*Method)(); }
};

// clang-format off
template <class Rule> struct Action : pegtl::nothing<Rule> {};
template <> struct Action<rules::comment>         : WithToken<&TermBuilder::add_comment> {};
template <> struct Action<rules::plain_name>      : WithToken<&TermBuilder::add_plain_name> {};
template <> struct Action<rules::symbol_name>     : WithToken<&TermBuilder::add_plain_name> {};
template <> struct Action<rules::quoted_name>     : WithToken<&TermBuilder::add_quoted_name> {};
template <> struct Action<rules::wildcard>        : WithToken<&TermBuilder::add_wildcard> {};
template <> struct Action<rules::number>          : WithToken<&TermBuilder::add_number> {};
template <> struct Action<rules::prefix>          : WithToken<&TermBuilder::add_prefix> {};
template <> struct Action<rules::infix>           : WithToken<&TermBuilder::add_infix> {};
template <> struct Action<rules::open_arguments>  : WithToken<&TermBuilder::open, Bracket::arguments> {};
template <> struct Action<rules::open_list>       : WithToken<&TermBuilder::open, Bracket::list> {};
template <> struct Action<rules::open_group>      : WithToken<&TermBuilder::open, Bracket::group> {};
template <> struct Action<rules::close_arguments> : WithToken<&TermBuilder::close> {};
template <> struct Action<rules::close_list>      : WithToken<&TermBuilder::close> {};
template <> struct Action<rules::close_group>     : WithToken<&TermBuilder::close> {};
template <> struct Action<rules::goal_comma>      : WithToken<&TermBuilder::begin_goal> {};
template <> struct Action<rules::goal>            : WithoutToken<&TermBuilder::end_goal> {};
template <> struct Action<rules::term>            : WithoutToken<&TermBuilder::end_term> {};

template <class Rule> constexpr std::string_view wanted = "a term";
template <> constexpr std::string_view wanted<rules::close_arguments> = "`,` or `)`";
template <> constexpr std::string_view wanted<rules::close_list>      = "`,` or `]`";
template <> constexpr std::string_view wanted<rules::close_group>     = "`)`";
template <> constexpr std::string_view wanted<rules::full_stop>       = "`.` and a space or a new line";
template <> constexpr std::string_view wanted<rules::nothing_more>    = "nothing more";
// clang-format on

template <class Rule>
struct Control : pegtl::normal<Rule> {
  [[noreturn]] static void raise(const Input& input, TermBuilder& builder) {
    builder.expected(wanted<Rule>, input.current());
  }
};

// What a quote or a comment lacks is best shown where it opens.
template <class Rule, std::size_t OpenerSize>
struct Enclosed : pegtl::normal<Rule> {
  template <pegtl::apply_mode Apply, pegtl::rewind_mode, template <class...> class Actions,
            template <class...> class Controls>
  static bool match(Input& input, TermBuilder& builder) {
    return pegtl::match<Rule, Apply, pegtl::rewind_mode::required, Actions, Controls>(input,
                                                                                      builder);
  }
  [[noreturn]] static void raise(const Input& input, TermBuilder& builder) {
    builder.unclosed(OpenerSize == 1 ? "quote" : "comment",
                     {input.current() - OpenerSize, OpenerSize});
  }
};

template <char Quote>
struct Control<rules::quoted_rest<Quote>> : Enclosed<rules::quoted_rest<Quote>, 1> {};
template <>
struct Control<rules::comment_rest> : Enclosed<rules::comment_rest, 2> {};

template <class Rule, template <class...> class Actions = Action>
void consume(std::string_view& text, TermBuilder& builder) {
  Input input(text.data(), text.size(), "");
  pegtl::parse<Rule, Actions, Control>(input, builder);
  text.remove_prefix(input.current() - text.data());
}

}  // namespace

Operators leadsto_operators() {
  using enum Operator::Grouping;
  static constexpr auto table = std::to_array<Operator>({
      {"|", 1105, right},
      {"+", 500, left},
      {"-", 500, left},
      {"*", 400, left},
      {"/", 400, left},
      {"//", 400, left},
      {"mod", 400, left},
      {":", 600, right},
      {"=", 700, neither},
      {"\\=", 700, neither},
      {"<", 700, neither},
      {">", 700, neither},
      {"=<", 700, neither},
      {"<=", 700, neither},
      {">=", 700, neither},
      {"^", 200, right},
      {"**", 200, neither},
      {":-", 1200, neither},
  });
  return table;
}

std::vector<Span> read_entries(const Sources& sources, FileId file, Operators operators,
                               Diagnostics& diagnostics, const std::function<void(Term)>& take) {
  std::string_view rest = sources[file].text;
  TermBuilder builder(rest, file, {}, operators);
  const auto succeeds = [&](Diagnostics& found, const auto& work) {
    const std::size_t before = found.size();
    attempt({}, found, work);
    return found.size() == before;
  };
  for (std::size_t broken = 0; broken < most_broken_entries;) {
    if (!succeeds(diagnostics, [&] { consume<rules::gap>(rest, builder); }) || rest.empty()) break;
    if (succeeds(diagnostics, [&] { consume<rules::entry>(rest, builder); })) {
      Term entry = builder.take();
      attempt(entry.span, diagnostics, [&] { take(std::move(entry)); });
      continue;
    }
    ++broken;
    builder.reset();
    Diagnostics repeated;
    if (!succeeds(repeated, [&] { consume<rules::broken_entry, pegtl::nothing>(rest, builder); })) {
      break;
    }
  }
  return builder.take_comments();
}

Term read_term(std::string_view text, Operators operators, Span place) {
  TermBuilder builder(text, no_file, place, operators);
  consume<rules::lone_term>(text, builder);
  return builder.take();
}

Error unsupported_clause(const Term& head) {
  return {head.span, fmt::format("the Prolog clause for `{}` is not supported", signature(head)),
          "only `sort_element` and `interval` may have a body, made of `member(X, [...])` goals"};
}

void attempt(Span place, Diagnostics& diagnostics, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    for (Diagnostic diagnostic : error.diagnostics()) {
      if (diagnostic.span.file == no_file) diagnostic.span = place;
      diagnostics.push_back(std::move(diagnostic));
    }
  }
}

}  // namespace ensue::legacy
