// Grows the answer about an atom, level by level, so that the nearest causes get the room.
#include <deque>
#include <map>
#include <set>

#include "explain/chains.hpp"
#include "explain/question.hpp"

namespace ensue::explain {
namespace {

/// Without a depth, no level is begun after so many lines.
constexpr std::size_t usual_lines = 70;
constexpr std::size_t usual_runs = 8;
constexpr std::size_t most_lines = 100'000;
constexpr std::size_t most_levels = 1'000;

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
        reasons_(past, firings_, sources),
        chains_(past, firings_, reasons_) {}

  Answer grow(Lead lead, std::optional<std::size_t> depth) {
    Answer root = answer_about(past_, std::move(lead));
    std::vector<Branch*> level{&branches_.emplace_back(Branch{&root})};
    std::size_t lines = 0;
    for (std::size_t done = 0; !level.empty(); ++done) {
      const bool is_beyond = done >= std::min(depth.value_or(most_levels), most_levels) ||
                             lines >= (depth ? most_lines : usual_lines);
      if (is_beyond || (done == 1 && !depth)) past_.runs_left = is_beyond ? 0 : usual_runs;
      std::ranges::stable_sort(level, std::greater(), &Branch::tick);
      past_.expected.clear();
      for (const Branch* branch : level) past_.expected.push_back(branch->lead());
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
      if (!branch.repeats_an_atom()) reasons_.add_misses(goal, now, nullptr, reasons);
      return reasons;
    }
    const Goal held{goal.state, goal.arguments, branch.answer->value->value};
    const std::optional<Firing> firing = firings_.find(held, now);
    if (firing) branch.setter = firing->setter;
    if (std::optional<Answer> chain = chains_.fold(branch, held)) return {std::move(*chain)};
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
  Chains chains_;
  std::deque<Branch> branches_;
  std::map<std::string, const Answer*> told_;  ///< By the text of an atom.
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
