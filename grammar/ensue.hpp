// The syntax of `.ens` files. docs/language.md says what it means.
//
// One token, or a short look ahead, decides every choice, and from there on the rest is `expect`ed.
// So nothing is parsed twice, and an error is reported where it is.
#pragma once

#include "grammar/notation.hpp"

namespace ensue::grammar {

// clang-format off

// ---- Characters ---------------------------------------------------------------------------------

// Letters of any script, with their accents and subscripts; not spaces, punctuation or operators.
struct letter : sor<alpha, one<'_'>,
                    utf8::ranges<0xB5, 0xB5, 0xC0, 0xD6, 0xD8, 0xF6, 0xF8, 0x1FFF, 0x2080, 0x209F,
                                 0x2100, 0x214F, 0x2C00, 0x2DFF, 0x3040, 0xFDFF, 0x10000, 0x3FFFF>> {};
struct word_character : sor<letter, digit, one<'\''>, text<"′">> {};
struct bare_word : seq<letter, star<word_character>> {};
template <Text... Spellings>
struct whole_word : seq<sor<text<Spellings>...>, not_at<word_character>> {};

// Text that is copied from a paper or a web page brings no-break spaces along.
struct white : sor<blank, utf8::one<0xA0, 0x202F>> {};
struct line_break : one<'\n', '\r'> {};
struct comment : seq<one<'#'>, star<not_one<'\n', '\r'>>> {};
struct spacing : star<sor<white, comment, line_break>> {};

// Before `(` or an operator, these are ordinary names. So is `time`, unless a time line follows.
struct time_keyword : seq<whole_word<"time">, at<spacing, whole_word<"from", "to", "step">>> {};
struct other_keyword
    : seq<whole_word<"include", "delay", "param", "set", "sort", "state", "function",
                     "define", "fact", "initially", "input", "load", "rule", "show", "property",
                     "refuted", "measure", "run">,
          not_at<one<'('>>,
          not_at<star<white>, sor<one<'<', '>', '=', '+', '-', '*', '/', '^', '&', '|', ',', ')', '@'>,
                                  text<"!=">, utf8::range<0x2190, 0x22FF>>>> {};
struct statement_keyword : sor<time_keyword, other_keyword> {};
struct next_statement : seq<line_break, star<white>, statement_keyword> {};

// A gap never reaches into the next statement, which is why statements need no terminator.
struct gap : star<sor<white, comment, seq<not_at<next_statement>, line_break>>> {};

// ---- Tokens -------------------------------------------------------------------------------------

template <class... Rules> struct token : seq<lexeme<Rules...>, gap> {};
template <Text... Spellings> struct sign : token<sor<text<Spellings>...>> {};
template <Text Spelling> struct word : token<whole_word<Spelling>> {};

struct digits : plus<digit> {};
struct fraction : seq<one<'.'>, digits> {};
struct exponent : seq<one<'e', 'E'>, opt<one<'+', '-'>>, digits> {};
struct number : node<Tag::number, token<sor<seq<digits, opt<fraction>>, fraction>, opt<exponent>>> {};

template <char Quote, Text Closing>
struct quoted : seq<one<Quote>, star<utf8::not_one<Quote, '\n', '\r', 0>>, expect<one<Quote>, Closing>> {};
struct string_literal : node<Tag::string, token<quoted<'"', "a closing `\"`">>> {};
struct name : node<Tag::name, token<sor<bare_word, text<"∆t">, quoted<'`', "a closing backquote">>>> {};

struct comma : sign<","> {};
struct colon : sign<":"> {};
struct equals : token<one<'='>, not_at<one<'=', '>', '<'>>> {};
struct minus : token<sor<one<'-'>, text<"−">>, not_at<one<'>'>>> {};
struct leads_to : sign<"->>", "->", "→→", "→", "↠"> {};
struct is_in : sor<word<"in">, sign<"∈">> {};
struct is_not_in : sor<seq<at<word<"not">, word<"in">>, word<"not">, word<"in">>, sign<"∉">> {};

// ---- Expressions, tightest first ----------------------------------------------------------------

struct expression;
struct signed_term;
struct range_or_sum;

template <class Rule> using operand = expect<Rule, "an expression">;
template <class Rule> using commas = seq<operand<Rule>, star<comma, operand<Rule>>>;
struct sort_expression : expect<range_or_sum, "a sort"> {};

// for edge(I, J) & active(J)        for I in Cell, J in Cell
struct for_clause : seq<word<"for">, operand<expression>,
                        opt<suffix<Tag::conjunction, plus<comma, operand<expression>>>>> {};

struct argument : seq<expression, opt<sor<suffix<Tag::labelled, colon, operand<expression>>,
                                          suffix<Tag::comprehension, for_clause>>>> {};
struct arguments : seq<sign<"(">, commas<argument>, expect<sign<")">, "`,` or `)`">> {};
struct name_or_call : seq<name, opt<suffix<Tag::call, arguments>>> {};

struct brackets : seq<sign<"(">, operand<expression>, expect<sign<")">, "`)`">> {};
struct braces : node<Tag::braces, sign<"{">, opt<expression, star<comma, opt<expression>>>,
                     expect<sign<"}">, "`,` or `}`">> {};

struct branch : seq<word<"if">, operand<expression>, expect<word<"then">, "`then`">, operand<expression>> {};
struct conditional : node<Tag::conditional, branch, star<at<word<"else">, word<"if">>, word<"else">, branch>,
                          maybe<word<"else">, operand<expression>>> {};

// exists P: at(A, P)        forall I, J in Cell: ...        forall A: Agent: ...
struct colon_and_sort : seq<at<colon, token<bare_word>, sor<colon, seq<comma, token<bare_word>, sor<colon, is_in>>>>,
                            colon, name> {};
struct binder : node<Tag::binder, name, maybe<sor<seq<is_in, nested<sort_expression>>, colon_and_sort>>> {};
template <Tag Made, Text Word, Text Sign>
struct quantifier : node<Made, sor<seq<at<word<Word>, letter>, word<Word>>, sign<Sign>>,
                         node<Tag::list, list<expect<binder, "a variable">, comma>>,
                         expect<colon, "`:`">, operand<expression>> {};

// always level(1) <= 1        eventually[0, 8] wet
struct square_list : node<Tag::list, sign<"[">, commas<expression>, expect<sign<"]">, "`,` or `]`">> {};
struct starts_operand : sor<word_character, one<'[', '(', '`', '.', '-'>, text<"−">, text<"¬">, text<"∀">, text<"∃">> {};
template <Tag Made, Text Word>
struct prefix : node<Made, at<word<Word>, starts_operand>, word<Word>, maybe<square_list>, operand<expression>> {};
struct temporal_prefix : seq<if_temporal, sor<prefix<Tag::always, "always">, prefix<Tag::eventually, "eventually">,
                                              prefix<Tag::historically, "historically">, prefix<Tag::once, "once">>> {};

struct primary : sor<number, string_literal, brackets, braces, conditional,
                     quantifier<Tag::exists, "exists", "∃">, quantifier<Tag::forall, "forall", "∀">,
                     temporal_prefix, name_or_call> {};

// total @ fast @ T
struct located : seq<primary, star<suffix<Tag::at, sign<"@">, expect<primary, "a time or a run">>>> {};
struct power : seq<located, opt<suffix<Tag::power, sign<"^">, operand<nested<signed_term>>>>> {};
struct signed_term : sor<node<Tag::negate, minus, operand<nested<signed_term>>>,
                         seq<sign<"+">, operand<nested<signed_term>>>, power> {};
struct product : seq<signed_term, star<sor<suffix<Tag::multiply, sign<"*", "×", "·", "⋅">, operand<signed_term>>,
                                           suffix<Tag::divide, sign<"/">, operand<signed_term>>,
                                           suffix<Tag::modulo, word<"mod">, operand<signed_term>>>>> {};
struct sum : seq<product, star<sor<suffix<Tag::add, sign<"+">, operand<product>>,
                                   suffix<Tag::subtract, minus, operand<product>>>>> {};
struct range_or_sum : seq<sum, opt<suffix<Tag::range, sign<"..">, operand<sum>>>> {};

struct comparator : sor<node<Tag::less_equal, seq<not_at<text<"<=>">>, sign<"<=", "≤">>>, node<Tag::greater_equal, sign<">=", "≥">>,
                        node<Tag::not_equal, sign<"!=", "≠">>, node<Tag::equal, equals>,
                        node<Tag::less, token<one<'<'>, not_at<one<'>', '='>>>>, node<Tag::greater, sign<">">>> {};
struct comparison : seq<range_or_sum, opt<sor<suffix<Tag::comparison, plus<comparator, operand<sum>>>,
                                              suffix<Tag::membership, is_in, sort_expression>,
                                              seq<suffix<Tag::membership, is_not_in, sort_expression>,
                                                  suffix<Tag::negation, success>>>>> {};

struct negation : sor<node<Tag::negation, sor<word<"not">, sign<"¬">>, operand<nested<negation>>>, comparison> {};
struct succession;
template <Tag Made, Text Word>
struct infix : suffix<Made, word<Word>, maybe<square_list>, operand<nested<succession>>> {};
struct succession : seq<negation, opt<if_temporal, sor<infix<Tag::until, "until">, infix<Tag::since, "since">>>> {};
struct conjunction : seq<succession, opt<suffix<Tag::conjunction, plus<sign<"&", "∧">, operand<succession>>>>> {};
struct disjunction : seq<conjunction, opt<suffix<Tag::disjunction, plus<sign<"|", "∨">, operand<conjunction>>>>> {};
struct implication : seq<disjunction, opt<suffix<Tag::implication, sign<"=>", "⇒">, operand<expression>>>> {};
struct expression : nested<implication> {};

// ---- Statements ---------------------------------------------------------------------------------

struct value : operand<expression> {};
struct declared_name : expect<name, "a name"> {};
struct description : maybe<string_literal> {};
struct is : expect<equals, "`=`"> {};
struct signature : seq<declared_name, description, maybe<node<Tag::list, arguments>>, description> {};
template <Text Word> struct clause : maybe<word<Word>, value> {};

// include "loop.ens"
struct include : node<Tag::include, word<"include">, expect<string_literal, "a file name in double quotes">> {};

// time from 0 to 100 step 0.1
struct time : node<Tag::time, word<"time">, clause<"from">, clause<"to">, clause<"step">> {};

// delay lambda 0.5
struct delay : node<Tag::delay, word<"delay">, expect<word<"lambda">, "`lambda`">, value> {};

// param beta "orientation": real = 0.9 within [0, 1]
struct parameter : node<Tag::parameter, word<"param">, declared_name, description, maybe<colon, sort_expression>,
                        is, value, maybe<word<"within">, expect<square_list, "bounds such as `[0, 1]`">>> {};

// set beta = 0.5
struct set : node<Tag::set, word<"set">, declared_name, is, value> {};

// sort Node = {srs(Item), bias} + Body        sort Cell = 1..n        sort Person from "people.csv"
struct file_name : expect<expression, "a file name in double quotes, or a parameter"> {};
struct sort : node<Tag::sort, word<"sort">, declared_name,
                   sor<node<Tag::table, word<"from">, file_name>,
                       seq<expect<equals, "`=` or `from`">, sort_expression>>> {};

// state at(Agent): Place default home persistent
struct state_option : sor<node<Tag::fallback, word<"default">, value>, node<Tag::persistent, word<"persistent">>,
                          node<Tag::open, word<"open">>> {};
struct state : node<Tag::state, word<"state">, signature, maybe<colon, sort_expression>,
                    node<Tag::list, star<state_option>>> {};

// function either(A, B) = 1 - (1 - A) * (1 - B)
struct function : node<Tag::function, word<"function">, signature, is, temporal<value>> {};

// define active(I: Cell) = level(I) > 0
struct definition : node<Tag::definition, word<"define">, signature, is, value> {};

// load edge from "edges.csv"
struct load : node<Tag::load, word<"load">, expect<name, "the name of a state">, expect<word<"from">, "`from`">,
                   file_name> {};

// fact edge(I, I + 1) for I in 1..n - 1
// initially: at(A, home)        initially: load level from "start.csv"
// input from 0 to 100 every 300: world_state(w, 0.6)
struct consequent : expect<expression, "a consequent"> {};
struct setting : sor<seq<at<spacing, word<"load">, not_at<word<"for">>, name>, spacing, load, node<Tag::omitted, success>>,
                     seq<consequent, maybe<for_clause>>> {};
struct fact : node<Tag::fact, word<"fact">, opt<colon>, setting> {};
struct initially : node<Tag::initially, word<"initially">, opt<colon>, setting> {};
struct input : node<Tag::input, word<"input">, clause<"at">, clause<"from">, clause<"to">, clause<"every">,
                    expect<colon, "`:`">, setting> {};

// rule notice "optional": raining & at(A, P) ->[0, 2, 1, 5] believes(A, wet(P))
struct rule : node<Tag::rule, word<"rule">, maybe<name>, description, expect<colon, "`:` after the rule's name">,
                   expect<expression, "an antecedent">, expect<leads_to, "`->`">, maybe<square_list>, consequent> {};

// show feeling, level(_)
struct show : node<Tag::show, word<"show">, commas<expression>> {};

// property bounded "optional": always level(1) <= 1        refuted property fades: ...
struct claim : seq<declared_name, description, expect<colon, "`:` after the property's name">,
                   temporal<expect<expression, "a formula">>> {};
struct property : node<Tag::property, word<"property">, claim> {};
struct refuted : node<Tag::refuted, word<"refuted">, spacing, expect<word<"property">, "`property`">, claim> {};

// measure peak = highest(total)
struct measure : node<Tag::measure, word<"measure">, declared_name, description, is, temporal<value>> {};

// run fast = this with rate = 0.2, n = 10 until 500 seed 3
struct assignment : node<Tag::set, expect<name, "the name of a parameter">, is, operand<sum>> {};
struct run_option : sor<seq<word<"with">, list<assignment, sor<comma, sign<"&", "∧">>>>,
                        node<Tag::until, word<"until">, value>, node<Tag::seed, word<"seed">, value>> {};
struct run : node<Tag::run, word<"run">, declared_name, description, is,
                  expect<sor<string_literal, name>, "`this` or a file name in double quotes">,
                  node<Tag::list, star<run_option>>> {};

struct statement : seq<at<statement_keyword>, sor<rule, state, parameter, sort, definition, function, fact,
                                                  initially, input, load, include, time, delay, set, show,
                                                  property, refuted, measure, run>> {};

// ---- Files --------------------------------------------------------------------------------------

struct statement_end : sor<eof, at<line_break>> {};

// A file is read one of these at a time, and after an error `rest_of_statement` is passed over.
struct file_item : seq<spacing, sor<eof, seq<expect<statement, "a statement">,
                                             expect<statement_end, "the end of the statement">>>> {};
struct rest_of_statement : until<sor<eof, at<next_statement>>> {};

// A value or a pattern on the command line.
struct lone_expression : seq<spacing, value, expect<eof, "nothing more">> {};

// clang-format on

}  // namespace ensue::grammar
