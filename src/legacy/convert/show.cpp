// Turns the display hints of an .lt file into a `show` statement.
#include <algorithm>

#include "legacy/convert/notation.hpp"
#include "legacy/convert/statements.hpp"
#include "legacy/lt/display.hpp"

namespace ensue::legacy::convert {
namespace {

Term without_labels(const Pattern& pattern, const Terms& terms) {
  if (pattern.shape == Pattern::Shape::constant) return Term::of(pattern.constant);
  if (pattern.shape == Pattern::Shape::wildcard)
    return {.name = "_", .shape = Term::Shape::wildcard};
  Term term{terms.spelling(pattern.functor)};
  for (const Pattern& part : pattern.arguments)
    term.arguments.push_back(without_labels(part, terms));
  return term;
}

}  // namespace

// Only what the run has is named, as a pattern that fits no state is an error in the new language.
std::string show_statement(const Context& context) {
  Terms& terms = context.history.terms();
  const Display display(context.file.specification.hints, terms);
  const std::vector<Pattern> wanted =
      display.shown.empty() ? std::vector<Pattern>(1) : display.shown;
  std::vector<std::string> shown;
  std::set<std::pair<const Pattern*, Symbol>> seen;
  bool leaves_out = false;
  for (const History::Atom& atom : context.history.atoms()) {
    const Symbol functor = terms.functor(atom.term);
    const auto matches = [&](const Pattern& pattern) {
      return pattern.matches(terms, functor, terms.arguments(atom.term));
    };
    const auto pattern = std::ranges::find_if(wanted, matches);
    if (pattern == wanted.end() || std::ranges::any_of(display.hidden, matches)) {
      leaves_out = true;
    } else if (seen.emplace(&*pattern, functor).second) {
      Term term{terms.spelling(functor), without_labels(*pattern, terms).arguments};
      if (!term.arguments.empty() && context.states.by_name.at(term.name).is_valued) {
        term.arguments.pop_back();
      }
      if (std::ranges::all_of(term.arguments, &Term::is_wildcard)) term.arguments.clear();
      if (std::ranges::count(shown, term_text(term)) == 0) shown.push_back(term_text(term));
    }
  }
  return leaves_out && !shown.empty() ? wrapped("show " + joined(shown, ", "), "  ") : "";
}

}  // namespace ensue::legacy::convert
