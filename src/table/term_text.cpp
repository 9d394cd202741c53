#include "table/term_text.hpp"

#include <array>
#include <optional>
#include <vector>

#include "base/limits.hpp"
#include "syntax/unicode.hpp"
#include "table/numbers.hpp"
#include "table/row.hpp"

namespace ensue {
namespace {

class TermReader {
 public:
  TermReader(std::string_view text, Terms& terms, Numbers numbers)
      : rest_(text), terms_(terms), numbers_(numbers) {}

  std::optional<Value> whole() {
    const std::optional<Value> value = term(0);
    return trimmed(rest_).empty() ? value : std::nullopt;
  }

 private:
  bool take(char wanted) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view take_until(std::string_view stops) {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(word.size());
    return word;
  }

  // A name from an .lt file may hold a backquote, so only one that ends a term closes it.
  std::string_view take_quoted() {
    std::size_t end = rest_.find('`');
    for (; end != std::string_view::npos; end = rest_.find('`', end + 1)) {
      const std::size_t next = rest_.find_first_not_of(' ', end + 1);
      if (next == std::string_view::npos || rest_.substr(next, 1).find_first_of("()],|") == 0)
        break;
    }
    const std::string_view word = rest_.substr(0, end);
    rest_.remove_prefix(word.size());
    return word;
  }

  std::optional<Value> term(std::size_t depth) {
    if (depth > limits::term_depth) return std::nullopt;
    const std::optional<Value> left = primary(depth);
    if (!left || !take('|')) return left;
    const std::optional<Value> right = term(depth + 1);
    if (!right) return std::nullopt;
    return terms_.make(terms_.symbol("|"), std::array{*left, *right});
  }

  std::optional<Value> primary(std::size_t depth) {
    if (take('(')) {
      const std::optional<Value> inner = term(depth + 1);
      return take(')') ? inner : std::nullopt;
    }
    if (take('[')) return take(']') ? terms_.name("[]") : compound(terms_.name("[]"), ']', depth);
    const bool is_quoted = take('`');
    const std::string_view word = is_quoted ? take_quoted() : take_until("()[],|`");
    if (is_quoted) {
      if (!take('`')) return std::nullopt;
    } else if (const std::optional<Value> number = plain_number(trimmed(word))) {
      return numbers_ == Numbers::canonical ? canonical(*number) : number;
    } else if (trimmed(word).empty() || (rest_.starts_with('(') && word != trimmed(word))) {
      return std::nullopt;  // `Ann (nurse)` is a name.
    }
    const Value name = name_from_text(is_quoted ? word : trimmed(word), terms_);
    return take('(') ? compound(name, ')', depth) : name;
  }

  std::optional<Value> compound(Value name, char closer, std::size_t depth) {
    std::vector<Value> arguments;
    do {
      const std::optional<Value> argument = term(depth + 1);
      if (!argument) return std::nullopt;
      arguments.push_back(*argument);
    } while (take(','));
    if (!take(closer)) return std::nullopt;
    return terms_.make(terms_.functor(name), arguments);
  }

  std::string_view rest_;
  Terms& terms_;
  Numbers numbers_;
};

}  // namespace

Value term_from_text(std::string_view text, Terms& terms, Numbers numbers) {
  const std::optional<Value> term = TermReader(text, terms, numbers).whole();
  return term ? *term : name_from_text(text, terms);
}

Value name_from_text(std::string_view text, Terms& terms) {
  return terms.name(syntax::composed(text));
}

}  // namespace ensue
