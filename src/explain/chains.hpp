// Folds a cause that comes about again and again in the same way into one line, which leads on to
// where that began.
#pragma once

#include <map>

#include "explain/reasons.hpp"

namespace ensue::explain {

/// An atom in the tree, with the way down to it.
struct Branch {
  Answer* answer;
  const Branch* parent = nullptr;
  std::optional<Setter> setter = {};  ///< What gave the atom its value.

  const Lead& lead() const { return *answer->lead; }
  Tick tick() const { return lead().tick; }
  /// Whether the same atom stands further up.
  bool repeats_an_atom() const;
  std::optional<double> number() const {
    if (!answer->value || !answer->value->value.is_number()) return std::nullopt;
    return answer->value->value.as_real();
  }
};

class Chains {
 public:
  Chains(Past& past, Firings& firings, Reasons& reasons)
      : past_(past), model_(past.world().model()), firings_(firings), reasons_(reasons) {}

  /// The reason of an atom, if it is one link of a chain.
  std::optional<Answer> fold(const Branch& branch, const Goal& held);

 private:
  /// The far end of a chain.
  struct Origin {
    Goal held;
    Tick tick;
    std::size_t links = 0;
    bool is_reached = false;
  };

  std::optional<Answer> fold_steady(const Branch& branch, const Goal& held, Tick later);
  std::optional<Answer> fold_loop(const Branch& branch, const Goal& held, Tick period);
  std::optional<Answer> fold_relay(const Branch& branch, const Goal& held);
  std::optional<Answer> fold_lack(const Branch& branch);
  Answer chain_to(const Origin& origin, const Setter& setter, const std::string& manner);
  std::string titled(const Setter& setter) const;

  Past& past_;
  const Model& model_;
  Firings& firings_;
  Reasons& reasons_;
  std::map<std::string, Tick> loops_;  ///< By atom: how far back its loop was followed.
};

}  // namespace ensue::explain
