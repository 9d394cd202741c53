#include "legacy/lt/display.hpp"

namespace ensue::legacy {
namespace {

bool find_path(const Term& term, const Term& wanted, Path& path) {
  if (term == wanted) return true;
  for (path.push_back(0); path.back() < term.arguments.size(); ++path.back()) {
    if (find_path(term[path.back()], wanted, path)) return true;
  }
  path.pop_back();
  return false;
}

const Term* chosen_view(const std::vector<Term>& hints) {
  const Term* chosen = nullptr;
  for (const Term& hint : hints) {
    if (!hint.is("display") || hint[0].is_wildcard()) continue;
    if (chosen == nullptr || hint[0].is("default", 0)) chosen = &hint[0];
  }
  return chosen;
}

}  // namespace

Display::Display(const std::vector<Term>& hints, Terms& terms) {
  const Term* view = chosen_view(hints);
  for (const Term& hint : hints) {
    if (hint.is("display_number_range")) {
      Path path;
      if (find_path(hint[0], hint[1], path) && !path.empty()) {
        graphs.push_back({pattern_of(hint[0], terms), std::move(path)});
      }
    } else if (hint[0].is_wildcard() || hint[0] == *view) {
      if (hint[1].is("show_atoms", 1)) shown.push_back(pattern_of(hint[1][0], terms));
      if (hint[1].is("no_show_atoms", 1)) hidden.push_back(pattern_of(hint[1][0], terms));
    }
  }
}

}  // namespace ensue::legacy
