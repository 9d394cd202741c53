// The Prolog-style terms of the original LEADSTO software: its models (.lt), traces (.tr) and
// properties (.fm).
//
//     leadsto([v:real], and(level(v), v > 1), output(tank)|level(v - 1), standard).
//
// A term is read as a flat row of operands and operators. How tightly each operator binds differs
// between the formats, so that is left to a table (src/legacy/prolog/reader.hpp).
//
// The first character or two decide every choice, and each token takes the gap after it, so nothing
// is read twice. Under `must` the parser is committed, and a failure is a syntax error.
#pragma once

#include <tao/pegtl.hpp>

namespace ensue::grammar::prolog {

using namespace tao::pegtl;

// clang-format off

// Gaps. DOS editors end a file with Ctrl-Z.
struct line_comment  : seq<one<'%'>, star<not_one<'\n', '\r'>>> {};
struct comment_rest  : until<string<'*', '/'>> {};
struct block_comment : if_must<string<'/', '*'>, comment_rest> {};
struct comment       : sor<line_comment, block_comment> {};
struct white         : sor<space, one<'\x1A'>> {};
struct gap           : star<sor<white, comment>> {};

// Names: `plain`, `'Any text'`, and symbols that stand alone, as in `<=(x, 2)` or `sign(+)`.
struct beyond_ascii : not_range<'\0', '\x7F'> {};
struct word_part    : sor<identifier_other, beyond_ascii> {};
struct plain_name   : seq<sor<lower, beyond_ascii>, star<word_part>> {};

template <char Quote>
struct quoted_rest  : until<seq<one<Quote>, not_at<one<Quote>>>,
                            sor<two<Quote>, seq<one<'\\'>, any>, any>> {};
struct quoted_name  : sor<if_must<one<'\''>, quoted_rest<'\''>>,
                          if_must<one<'"'>, quoted_rest<'"'>>> {};

struct symbol       : one<'+', '-', '*', '/', '\\', '^', '<', '>', '=', ':', '@', '#', '&', '?', '~'> {};
struct symbol_name  : seq<rep_min_max<1, 4, symbol>, at<one<'(', ',', ')', ']'>>> {};

struct wildcard : seq<sor<upper, one<'_'>>, star<word_part>> {};

// Numbers: `12`, `-2.5`, `1e-005`.
struct digits   : plus<digit> {};
struct fraction : seq<one<'.'>, digits> {};
struct exponent : seq<one<'e', 'E'>, opt<one<'+', '-'>>, digits> {};
struct number   : seq<opt<one<'-'>>, digits, opt<fraction>, opt<exponent>> {};

// Operators.
struct prefix : one<'-', '@'> {};
struct infix  : sor<string<':', '-'>, string<'\\', '='>, string<'=', '<'>, string<'<', '='>,
                    string<'>', '='>, two<'/'>, two<'*'>,
                    one<'|', '=', '<', '>', ':', '+', '-', '*', '/', '^'>,
                    seq<string<'m', 'o', 'd'>, not_at<word_part>>> {};

// Terms.
struct term;
struct terms : seq<must<term>, star<one<','>, gap, must<term>>> {};

struct open_arguments  : one<'('> {};
struct close_arguments : one<')'> {};
struct open_list       : one<'['> {};
struct close_list      : one<']'> {};
struct open_group      : one<'('> {};
struct close_group     : one<')'> {};

struct arguments : seq<open_arguments, gap, terms, must<close_arguments>> {};
struct compound  : seq<sor<plain_name, quoted_name, symbol_name>, opt<arguments>> {};
struct sequence  : seq<open_list, gap, sor<close_list, seq<terms, must<close_list>>>> {};
struct group     : seq<open_group, gap, must<term>, must<close_group>> {};

struct primary  : seq<sor<number, compound, wildcard, sequence, group>, gap> {};
struct operand  : sor<primary, seq<plus<not_at<sor<number, symbol_name>>, prefix, gap>, must<primary>>> {};
struct term     : seq<operand, star<infix, gap, must<operand>>> {};

// Entries: `term.`, or a clause `head :- goal, goal.`
struct full_stop  : seq<one<'.'>, at<sor<white, one<'%'>, string<'/', '*'>, eof>>> {};
struct goal_comma : one<','> {};
struct goal       : seq<term> {};
struct entry      : seq<must<term>, star<goal_comma, gap, must<goal>>, must<full_stop>> {};

// A term on its own, as in `qterm('cwa(_)')` or on the command line.
struct nothing_more : eof {};
struct lone_term    : seq<gap, must<term>, opt<full_stop, gap>, must<nothing_more>> {};

// What is passed over after a syntax error, to reach the next entry.
struct broken_entry : until<sor<full_stop, eof>, sor<comment, quoted_name, any>> {};

// clang-format on

}  // namespace ensue::grammar::prolog
