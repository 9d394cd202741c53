// Builds terms from the tokens that the grammar finds, grouping operators by their priorities.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "legacy/prolog/reader.hpp"

namespace ensue::legacy {

/// Tokens are views of the text given to the constructor. Faults are thrown as Errors.
class TermBuilder {
 public:
  enum class Bracket : std::uint8_t { arguments, list, group };

  /// The text is all of `file`. Without a file, everything is said to be at `place`.
  TermBuilder(std::string_view text, FileId file, Span place, Operators operators)
      : text_(text), file_(file), place_(place), operators_(operators) {}

  void add_plain_name(std::string_view token) { add_name(token, token); }
  void add_quoted_name(std::string_view token);
  void add_wildcard(std::string_view token);
  void add_number(std::string_view token);
  void add_prefix(std::string_view token);
  void add_infix(std::string_view token);
  void add_comment(std::string_view token) { comments_.push_back(span_of(token)); }
  void open(std::string_view token, Bracket bracket);
  void close(std::string_view token);
  void end_term();
  void begin_goal(std::string_view comma);
  void end_goal();

  /// The finished term, after which the next can begin.
  Term take();
  /// Forgets a term that broke off.
  void reset();
  std::vector<Span> take_comments() { return std::move(comments_); }

  /// Reports that `wanted` is not at `position`.
  [[noreturn]] void expected(std::string_view wanted, const char* position) const;
  /// Reports a quote or comment that begins with `opener` and runs to the end of the text.
  [[noreturn]] void unclosed(std::string_view what, std::string_view opener) const;

 private:
  struct Operand {
    // Without this, each would be zeroed before it is built.
    explicit Operand(Span span) : term{.name = {}, .span = span} {}

    Term term;
    std::size_t depth = 0;
  };
  struct Pending {
    Operator op;
    Span span;
    std::size_t arity;
  };
  struct Frame {
    Bracket bracket;
    Span opened;
    std::size_t operands;
    std::size_t pending;
  };

  Span span_of(std::string_view token) const;
  Term& add_operand(std::string_view token);
  void add_name(std::string_view token, std::string_view name);
  bool has_pending() const;
  void reduce();
  /// Moves the operands from `first` on into the arguments of `compound`.
  void gather(Operand& compound, std::size_t first);
  [[noreturn]] void fail(Diagnostic diagnostic) const;

  std::string_view text_;
  FileId file_;
  Span place_;
  Operators operators_;
  std::vector<Operand> operands_;
  std::vector<Pending> pending_;
  std::vector<Frame> frames_;
  std::vector<Span> comments_;
  std::optional<Term> head_;        ///< Of the clause that is being read.
  std::optional<Span> long_quote_;  ///< A quote that spans lines, and so may lack its end.
};

}  // namespace ensue::legacy
