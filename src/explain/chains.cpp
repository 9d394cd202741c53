#include "explain/chains.hpp"

#include <fmt/core.h>

namespace ensue::explain {
namespace {

/// A chain is folded from this many links on, and followed for at most that many.
constexpr std::size_t least_links = 3;
constexpr std::size_t most_links = 20'000;

bool is_same_atom(const Lead& a, const Lead& b) {
  return a.goal.state == b.goal.state && a.goal.arguments == b.goal.arguments;
}

bool is_set_alike(const Branch& a, const Branch& b) {
  return a.setter ? b.setter && a.setter->effect == b.setter->effect : !b.setter;
}

}  // namespace

bool Branch::repeats_an_atom() const {
  for (const Branch* above = parent; above != nullptr; above = above->parent) {
    if (is_same_atom(above->lead(), lead())) return true;
  }
  return false;
}

// An atom that goes back to itself, in the same way as further up, would fill the tree.
std::optional<Answer> Chains::fold(const Branch& branch, const Goal& held) {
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
  if (parent == nullptr || lead.read == none || !is_set_alike(*parent, branch)) return std::nullopt;
  if (!branch.setter) return parent->lead().read == lead.read ? fold_lack(branch) : std::nullopt;
  return branch.setter->kind == Graph::Vertex::Kind::rule ? fold_relay(branch, held) : std::nullopt;
}

// It has not changed for a while, so what is left to tell is how that began.
std::optional<Answer> Chains::fold_steady(const Branch& branch, const Goal& held, Tick later) {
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
    chain.because.push_back(answer_about(past_, {held, *since}, held.value));
  }
  return chain;
}

std::optional<Answer> Chains::fold_loop(const Branch& branch, const Goal& held, Tick period) {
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
std::optional<Answer> Chains::fold_relay(const Branch& branch, const Goal& held) {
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
std::optional<Answer> Chains::fold_lack(const Branch& branch) {
  if (model_.states[branch.lead().goal.state].persistent) return std::nullopt;
  Answer last = answer_about(past_, branch.lead());
  std::size_t links = 0;
  for (; links < most_links && past_.is_within_reach(last.lead->tick - past_.longest()); ++links) {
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

Answer Chains::chain_to(const Origin& origin, const Setter& setter, const std::string& manner) {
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

std::string Chains::titled(const Setter& setter) const {
  const std::string title = reasons_.title_of(setter);
  return title.starts_with("rule ") ? title : "the " + title;
}

}  // namespace ensue::explain
