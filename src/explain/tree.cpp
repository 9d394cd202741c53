// Grows the answer about an atom, level by level, so that the nearest causes get the room.
#include <fmt/core.h>

#include <deque>
#include <map>
#include <set>

#include "explain/question.hpp"
#include "explain/reasons.hpp"

namespace ensue::explain {
namespace {

/// Without a depth, no level is begun after so many lines.
constexpr std::size_t usual_lines = 70;
constexpr std::size_t usual_runs = 8;
constexpr std::size_t most_lines = 100'000;
constexpr std::size_t most_levels = 1'000;
/// A chain is folded from this many links on, and followed for at most that many.
constexpr std::size_t least_links = 3;
constexpr std::size_t most_links = 20'000;

// An atom shares its line with its first reason.
std::size_t lines_under(const Answer& answer) {
  std::size_t lines = answer.notes.size();
  for (const Answer& cause : answer.because) {
    lines += lines_under(cause) + (answer.lead && &cause == &answer.because.front() ? 0 : 1);
  }
  return lines;
}

class Tree {
 public:
  Tree(const Sources& sources, Past& past)
      : past_(past),
        model_(past.world().model()),
        firings_(past),
        reasons_(past, firings_, sources) {}

  Answer grow(Lead lead, std::optional<std::size_t> depth) {
    Answer root = answer_about(past_, std::move(lead));
    std::vector<Branch*> level{&branches_.emplace_back(Branch{&root})};
    std::size_t lines = 0;
    for (std::size_t done = 0; !level.empty(); ++done) {
      const bool is_beyond = done >= std::min(depth.value_or(most_levels), most_levels) ||
                             lines >= (depth ? most_lines : usual_lines);
      if (is_beyond || (done == 1 && !depth)) past_.runs_left = is_beyond ? 0 : usual_runs;
      std::ranges::stable_sort(level, std::greater(), &Branch::tick);
      std::vector<Branch*> next;
      for (Branch* branch : level) {
        const std::size_t before = next.size();
        explain(*branch);
        gather(*branch->answer, *branch, next);
        if (next.size() > before && (is_beyond || (!depth && is_minor(*branch)))) {
          cut(*branch);
          next.resize(before);
        }
        lines += lines_under(*branch->answer);
      }
      level = std::move(next);
    }
    drop_repeats(root);
    return root;
  }

 private:
  struct Branch {
    Answer* answer;
    const Branch* parent = nullptr;
    std::optional<Setter> setter = {};  ///< What gave the atom its value.

    const Lead& lead() const { return *answer->lead; }
    Tick tick() const { return lead().tick; }
    std::optional<double> number() const {
      if (!answer->value || !answer->value->value.is_number()) return std::nullopt;
      return answer->value->value.as_real();
    }
  };

  /// The far end of a chain.
  struct Origin {
    Goal held;
    Tick tick;
    std::size_t links = 0;
    bool is_reached = false;
  };

  void gather(Answer& answer, const Branch& parent, std::vector<Branch*>& level) {
    for (Answer& cause : answer.because) {
      if (cause.lead) {
        level.push_back(&branches_.emplace_back(Branch{&cause, &parent}));
      } else {
        gather(cause, parent, level);
      }
    }
  }

  // A 0 has added nothing to a number that is not, and the far end of a numeric loop is long ago.
  static bool is_minor(const Branch& branch) {
    if (branch.parent == nullptr || !branch.number() || !branch.parent->number()) return false;
    return (branch.number() == 0 && branch.parent->number() != 0) ||
           branch.parent->answer->because.front().kind == Answer::Kind::chain;
  }

  // The name of its reason stays, as a hint of what there is to ask for.
  void cut(const Branch& branch) {
    Answer& atom = *branch.answer;
    atom.is_cut = true;
    atom.because.resize(1, atom.because.front());
    atom.because.front().notes.clear();
    atom.because.front().because.clear();
    told_.erase(atom.text);
  }

  void explain(Branch& branch) {
    Answer& atom = *branch.answer;
    if (const auto told = told_.find(atom.text); told != told_.end()) {
      const Answers& reasons = told->second->because;
      const bool is_short =
          reasons.size() == 1 && reasons.front().because.empty() && reasons.front().notes.empty();
      atom.because = is_short ? reasons : Answers{{Answer::Kind::repeat, ""}};
      return;
    }
    try {
      atom.because = reasons_for(branch);
      told_[atom.text] = &atom;
    } catch (const OutOfSight&) {
      atom.is_cut = true;
    }
  }

  Answers reasons_for(Branch& branch) {
    const auto& [goal, now, read] = branch.lead();
    Answers reasons;
    if (!branch.answer->value) {
      reasons.push_back({Answer::Kind::fallback, "nothing sets one"});
      if (!repeats_in_kind(branch)) reasons_.add_misses(goal, now, nullptr, reasons);
      return reasons;
    }
    const Goal held{goal.state, goal.arguments, branch.answer->value->value};
    const std::optional<Firing> firing = firings_.find(held, now);
    if (firing) branch.setter = firing->setter;
    if (std::optional<Answer> chain = fold(branch, held)) return {std::move(*chain)};
    reasons.push_back(firing ? reasons_.fired(*firing, now) : reasons_.unset(held, now));

    // What else it might have held: what its reader wanted, or else anything but its fallback.
    Goal other = goal;
    const bool is_as_wanted = !goal.value.is_definite() || goal.value == held.value;
    if (is_as_wanted) {
      const bool is_idle = !held.value.is(Kind::truth) && held.value.is_definite() &&
                           (goal.value.is_definite() || now == past_.clock().start);
      if (is_idle || reasons.front().kind != Answer::Kind::fallback) return reasons;
      other.value = held.value.is_false() ? Value::truth(true) : Value();
    }
    const bool is_by_formula = firing && model_.states[goal.state].type != Type::truth;
    reasons_.add_misses(other, now, is_by_formula ? firing->setter.clause : nullptr, reasons);
    return reasons;
  }

  static bool is_same_atom(const Lead& a, const Lead& b) {
    return a.goal.state == b.goal.state && a.goal.arguments == b.goal.arguments;
  }

  static bool repeats_in_kind(const Branch& branch) {
    for (const Branch* above = branch.parent; above != nullptr; above = above->parent) {
      if (is_same_atom(above->lead(), branch.lead())) return true;
    }
    return false;
  }

  static bool is_set_alike(const Branch& a, const Branch& b) {
    return a.setter ? b.setter && a.setter->effect == b.setter->effect : !b.setter;
  }

  // An atom that goes back to itself, in the same way as further up, would fill the tree.
  std::optional<Answer> fold(const Branch& branch, const Goal& held) {
    const Lead& lead = branch.lead();
    for (const Branch* above = branch.parent; above != nullptr; above = above->parent) {
      if (!is_same_atom(above->lead(), lead) || !is_set_alike(*above, branch)) continue;
      if (branch.setter && branch.setter->kind == Graph::Vertex::Kind::setting) break;
      const bool is_unchanged = above->answer->value->value == held.value;
      if (auto steady = is_unchanged ? fold_steady(branch, held, above->tick()) : std::nullopt) {
        return steady;
      }
      if (branch.setter) return fold_loop(branch, held, above->tick() - lead.tick);
    }
    const Branch* parent = branch.parent;
    if (parent == nullptr || lead.read == none || !is_set_alike(*parent, branch))
      return std::nullopt;
    if (!branch.setter) return parent->lead().read == lead.read ? fold_lack(branch) : std::nullopt;
    return branch.setter->kind == Graph::Vertex::Kind::rule ? fold_relay(branch, held)
                                                            : std::nullopt;
  }

  // It has not changed for a while, so what is left to tell is how that began.
  std::optional<Answer> fold_steady(const Branch& branch, const Goal& held, Tick later) {
    const Clock& clock = past_.clock();
    const Tick now = branch.tick();
    // Another run is worth it for what something keeps up, and not for each idle number.
    const bool is_kept_up = branch.setter && model_.states[held.state].type != Type::real;
    const std::optional<Tick> since =
        is_kept_up ? past_.last_change(held.state, held.arguments, later)
                   : past_.last_change_nearby(held.state, held.arguments, later);
    if (since > now && !branch.setter && !model_.states[held.state].persistent) {
      return Answer{Answer::Kind::chain, "nothing sets it, and so on round the loop"};
    }
    if (since ? *since >= now : branch.setter.has_value()) return std::nullopt;
    Answer chain{Answer::Kind::chain, "as it had been for long"};
    if (!since) return chain;
    chain.time = past_.time(*since);
    chain.text = *since == clock.start ? "as it has been from the start"
                                       : "as it has been since time " + clock.text(*since);
    if (branch.setter && branch.setter->kind == Graph::Vertex::Kind::rule) {
      chain.text += ", kept up by " + titled(*branch.setter);
      chain.place = branch.setter->clause->span;
    }
    if (branch.setter || *since > clock.start) {
      chain.because.push_back(answer_about(past_, {held, *since}));
    }
    return chain;
  }

  std::optional<Answer> fold_loop(const Branch& branch, const Goal& held, Tick period) {
    const Setter& setter = *branch.setter;
    Answer chain{Answer::Kind::chain, "by the same loop again"};
    const auto [known, is_new] = loops_.try_emplace(branch.answer->name, branch.tick());
    if (!is_new && known->second < branch.tick()) return chain;
    const bool is_truth = model_.states[held.state].type == Type::truth;
    Origin origin{held, branch.tick()};
    while (!origin.is_reached && origin.links < most_links) {
      const Tick before = origin.tick - period;
      if (!past_.is_within_reach(before - period)) break;
      origin.is_reached = true;
      if (before < past_.clock().start) break;
      origin.held.value = past_.visit(held.state, before).read(held.arguments);
      origin.tick = before;
      ++origin.links;
      origin.is_reached = (is_truth && origin.held.value != held.value) ||
                          !firings_.find(setter, origin.held, before);
    }
    if (origin.is_reached && origin.links < least_links) return std::nullopt;
    known->second = origin.tick;
    const bool is_each_step = period == past_.clock().step;
    return chain_to(origin, setter,
                    is_each_step ? "step after step" : "once every " + past_.clock().text(period));
  }

  // The same rule hands something on from atom to atom, as an old model does with its numbers.
  std::optional<Answer> fold_relay(const Branch& branch, const Goal& held) {
    const Setter& setter = *branch.setter;
    const ExprId read = branch.lead().read;
    const Expr& node = model_[read];
    if (!VariableSet(setter.clause->variables).covers(free_variables(model_, read))) {
      return std::nullopt;
    }
    Origin origin{held, branch.tick()};
    for (; origin.links < most_links; ++origin.links) {
      if (!past_.is_within_reach(origin.tick - past_.longest())) break;
      const std::optional<Firing> firing = firings_.find(setter, origin.held, origin.tick);
      origin.is_reached = !firing;
      if (!firing) break;
      firings_.revisit(*setter.clause, firing->stretch, firing->source);
      Tuple arguments;
      if (!past_.world().gather(arguments_of(node), arguments).is_true()) return std::nullopt;
      origin.held.value = past_.world().relation(node.ref).read(arguments);
      origin.held.arguments = std::move(arguments);
      origin.tick = firing->source;
    }
    if (origin.links < least_links) return std::nullopt;
    return chain_to(origin, setter, "each from the one before");
  }

  // One atom is lacking for want of another, by the same rule, and so on back to the real gap.
  std::optional<Answer> fold_lack(const Branch& branch) {
    if (model_.states[branch.lead().goal.state].persistent) return std::nullopt;
    Answer last = answer_about(past_, branch.lead());
    std::size_t links = 0;
    for (; links < most_links && past_.is_within_reach(last.lead->tick - past_.longest());
         ++links) {
      Answers misses;
      reasons_.add_misses(last.lead->goal, last.lead->tick, nullptr, misses);
      std::erase_if(misses, [](const Answer& miss) { return miss.because.empty(); });
      if (misses.size() != 1 || misses.front().because.size() != 1) break;
      Answer& cause = misses.front().because.front();
      if (!cause.lead || cause.lead->read != branch.lead().read || !cause.value ||
          cause.value->value != last.value->value || cause.lead->tick >= last.lead->tick) {
        break;
      }
      last = std::move(cause);
    }
    if (links < least_links) return std::nullopt;
    Answer chain{.kind = Answer::Kind::chain,
                 .text = fmt::format("for want of the one before, and so {} times back to time {}",
                                     links, last.time->text()),
                 .time = last.time};
    last.lead->read = none;
    chain.because.push_back(std::move(last));
    return chain;
  }

  Answer chain_to(const Origin& origin, const Setter& setter, const std::string& manner) {
    Answer chain{.kind = Answer::Kind::chain,
                 .text = fmt::format("by {}, {}, {}{} times since time {}", titled(setter), manner,
                                     origin.is_reached ? "" : "at least ", origin.links,
                                     past_.clock().text(origin.tick)),
                 .place = setter.clause->span,
                 .time = past_.time(origin.tick)};
    if (origin.is_reached) {
      chain.because.push_back(answer_about(past_, {origin.held, origin.tick}));
    } else if (origin.links < least_links) {
      chain.text = fmt::format("by {} again, and so on", titled(setter));
      chain.time = std::nullopt;
    }
    return chain;
  }

  std::string titled(const Setter& setter) const {
    const std::string title = reasons_.title_of(setter);
    return title.starts_with("rule ") ? title : "the " + title;
  }

  // What has been said is not said again.
  void drop_repeats(Answer& answer) {
    const bool quotes_rule = answer.kind == Answer::Kind::rule || answer.kind == Answer::Kind::miss;
    if (quotes_rule && !answer.notes.empty() && !quoted_.insert(answer.place).second) {
      answer.notes.erase(answer.notes.begin());
    }
    for (Answer& reason : answer.because) {
      if (reason.kind == Answer::Kind::repeat) {
        reason.text = passed_.contains(answer.text) ? "see above" : "see below";
      } else if (answer.lead) {
        passed_.insert(answer.text);
      }
      drop_repeats(reason);
    }
  }

  Past& past_;
  const Model& model_;
  Firings firings_;
  Reasons reasons_;
  std::deque<Branch> branches_;
  std::map<std::string, const Answer*> told_;  ///< By the text of an atom.
  std::map<std::string, Tick> loops_;          ///< By atom: how far back its loop was followed.
  std::set<std::string> passed_;
  std::set<Span> quoted_;
};

}  // namespace

Answer why_atom(const Sources& sources, const Plan& plan, const RunOptions& options,
                const Question& question) {
  Past past(plan, options, question.most_changes);
  return Tree(sources, past).grow(read_question(past, question), question.depth);
}

}  // namespace ensue::explain
