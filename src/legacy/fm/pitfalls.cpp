// The part of Translator that warns of properties which are valid, but rarely mean what was meant.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/spelling.hpp"
#include "legacy/fm/translator.hpp"
#include "legacy/prolog/text.hpp"

namespace ensue::legacy {
namespace {

// For the first name in the term that is not among the known ones.
std::string suggest_within(Value term, const Terms& terms, const std::vector<std::string>& known,
                           const std::vector<std::string>& variables) {
  if (!term.is(Kind::term)) return {};
  const std::string& name = terms.spelling(terms.functor(term));
  std::string near;
  if (std::ranges::count(known, name) == 0) {
    if (terms.arguments(term).empty()) near = suggest(name, variables);
    if (near.empty()) near = suggest(name, known);
  }
  for (const Value part : terms.arguments(term)) {
    if (near.empty()) near = suggest_within(part, terms, known, variables);
  }
  return near;
}

}  // namespace

void Translator::warn(Span span, std::string message, std::string suggestion) {
  Diagnostic warning{span, std::move(message), std::move(suggestion), {}, Severity::warning};
  if (warned_.insert(warning).second) model_.warnings.push_back(std::move(warning));
}

void Translator::review_moment(const Moment& where, Phrase state) {
  const Expr& run = model_[where.run];
  if (run.op == Op::constant &&
      std::ranges::count(model_.runs, run.constant, &NamedRun::name) == 0) {
    std::vector<std::string> known = Names::visible(state.frame);
    for (const NamedRun& each : model_.runs) known.push_back(model_.terms.text(each.name));
    const std::string name = model_.terms.text(run.constant);
    const std::string near = suggest(name, known);
    warn(state[0]->span, fmt::format("no trace is named `{}`, so nothing holds in it", name),
         near.empty() ? fmt::format("give one that name with `--trace {}=FILE`", name) : near);
  }

  const Expr& time = model_[where.time];
  const auto is_interval = [&](ExprId id) { return is_over_intervals(id); };
  const bool is_offset = (time.op == Op::add || time.op == Op::subtract) &&
                         std::ranges::any_of(time.operands, is_interval);
  if (where.is_clock_time && (is_offset || is_interval(where.time))) {
    warn(state[1]->span, "this is the number of an interval, but here it is read as a clock time",
         fmt::format("write `time({})`", text_of(*state[1].term)));
  }
  const bool is_numbered = time.op == Op::constant && time.constant != Value::integer(0);
  if (!where.is_clock_time && (is_offset || is_numbered)) {
    warn(state[1]->span,
         "which interval this is changes with the atoms that the property mentions and the traces "
         "that are loaded",
         "a clock time, such as `end(t)` or `begin(t) + 1` without `time(...)`, does not");
  }
}

void Translator::review_read(const Read& read, bool sought, bool may_be_closed) {
  const std::string where =
      read.mention.run == none
          ? "any trace"
          : fmt::format("`{}`", model_.terms.text(model_.runs[read.mention.run].name));
  if (!atoms_.is_listed(read.mention)) {
    const Shape shape = read.mention.shape;
    std::string near =
        suggest_within(shape.term, model_.terms, atoms_.names(), Names::visible(latest_frame_));
    if (!shape.has_part && near.empty()) {
      const Value within =
          model_.terms.make(model_.terms.symbol("|"), std::array{Value(), shape.term});
      if (atoms_.is_invisible(shape) || atoms_.is_listed({{within, true}, read.mention.run})) {
        near = "an agent's atom is seen only in its part, as in `state(m, time(t), input(a))`";
      }
    }
    if (!may_be_closed || !near.empty()) {
      warn(model_[read.atom].span, fmt::format("this matches no atom of {}", where), near);
    }
  } else if (!read.truth && !may_be_closed && !atoms_.is_ever_false(read.mention)) {
    warn(read.span, fmt::format("this atom is never false in {}, only true or unknown", where),
         "for \"is not true\", write `not(holds(State, Atom, true))`");
  }

  if (!is_over_intervals(read.time)) return;
  Local& local = locals_[model_[read.time].ref];
  local.is_guarded = local.is_guarded || sought;
  if (atoms_.is_short(read.mention.run)) local.claimed = read.span;
}

// Of a variable that a `forall` declares without constraints.
void Translator::review_claim(VariableId variable) {
  const Local& local = locals_[variable];
  if (local.is_guarded || local.claimed.file == no_file) return;
  warn(local.claimed,
       "the intervals cover all loaded traces, so this fails where a shorter trace says nothing",
       "bound the interval, as in `t:interval < interval(10)`, or load traces of one length");
}

// Of `earlier < later`.
void Translator::review_order(ExprId earlier, ExprId later, Span span) {
  constexpr std::size_t most_compared = 200;
  if (!is_over_intervals(earlier) || !is_over_intervals(later) || reads_.size() > most_compared) {
    return;
  }
  const auto is_same_variable = [&](ExprId a, ExprId b) {
    return model_[a].op == Op::variable && model_[b].op == Op::variable &&
           model_[a].ref == model_[b].ref;
  };
  const auto is_same_atom = [&](const Read& a, const Read& b) {
    return a.mention.shape.term == b.mention.shape.term && a.mention.run == b.mention.run &&
           a.truth == b.truth && std::ranges::equal(a.holes, b.holes, is_same_variable);
  };
  for (const Read& first : reads_) {
    for (const Read& second : reads_) {
      if (!is_same_variable(first.time, earlier) || !is_same_variable(second.time, later) ||
          !is_same_atom(first, second)) {
        continue;
      }
      warn(
          span, "one long event may cover both intervals, so they need not be two events",
          "to tell events apart, ask for an interval between them in which the atom does not hold");
    }
  }
}

}  // namespace ensue::legacy
