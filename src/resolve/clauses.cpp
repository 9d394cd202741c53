#include "resolve/clauses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/limits.hpp"
#include "resolve/consequents.hpp"
#include "resolve/constants.hpp"
#include "resolve/tables.hpp"
#include "resolve/typing.hpp"
#include "resolve/warnings.hpp"

namespace ensue::resolve {
namespace {

// Without a condition the count is known, so the refusal need not wait for memory to fill.
void check_atoms_set(const Model& model, const Setting& setting) {
  if (!model[setting.condition].constant.is_true()) return;
  for (const Effect& effect : setting.effects) {
    std::set<VariableId> variables;
    std::vector<SortId> sorts;
    for (const ExprId argument : effect.arguments) {
      const Expr& node = model[argument];
      if (node.op == Op::variable && variables.insert(node.ref).second) {
        sorts.push_back(model.variables[node.ref].sort);
      }
    }
    if (effect.guard != none || model.sorts.count(sorts) <= limits::atoms) continue;
    throw Error(effect.span,
                fmt::format("this sets more than the limit of {} atoms", limits::atoms),
                "narrow it with `for`, or give the state a `default`");
  }
}

// The part of reading a statement that rules and settings share.
class ClauseDraft {
 public:
  ClauseDraft(Context& context, Hash key, const Node& condition, const Node& consequent, Op choice)
      : draft(context, key) {
    draft.declare_variables(condition, draft.root());
    conditioned = draft.root().variables.size();
    draft.declare_variables(consequent, draft.root());
    condition_ = condition.is_given() ? draft.expression(condition, draft.root())
                                      : draft.constant(Value::truth(true), consequent.span);
    draft.learn_from(condition_, draft.root());
    effects_ = draft_effects(draft, consequent, choice);
  }

  Typing emit(Clause& clause) {
    Typing typing(draft.finish());
    typing.infer_variables();
    clause.variables = draft.root().variables;
    clause.condition = typing.formula(condition_);
    for (const Effect& effect : effects_) clause.effects.push_back(typing.effect(effect));
    return typing;
  }

  Draft draft;
  /// How many of the variables, from the first on, occur in the condition.
  std::size_t conditioned;

 private:
  DraftId condition_;
  std::vector<Effect> effects_;
};

class ClauseReader {
 public:
  explicit ClauseReader(Context& context) : context_(context), model_(context.model) {}

  void read_lambda(const Node& node) {
    const Time lambda = constant_time(context_, node);
    if (lambda < 0 || lambda > 1) {
      throw Error(node.span,
                  fmt::format("lambda must be between 0 and 1, but is {}", lambda.text()));
    }
    lambda_ = lambda;
  }

  void add_rule(const Node& statement) {
    Rule rule;
    rule.name = rule_name(statement);
    rule.description = statement[1].text;
    rule.span = statement.span;
    context_.attempt(statement[3].span, [&] { rule.timing = timing(statement[3]); });
    ClauseDraft drafted(context_, hash_text(rule.name), statement[2], statement[4],
                        rule.timing.is_pure_delay() ? Op::draw : Op::stretch_draw);
    drafted.emit(rule);
    check_variables(drafted.draft);
    model_.rules.push_back(std::move(rule));
  }

  void add_setting(const Node& statement) {
    Setting setting;
    setting.span = statement.span;
    setting.name = "fact";
    if (statement.is(Tag::input)) {
      setting.name = "input";
      setting.when = Setting::When::interval;
    } else if (statement.is(Tag::initially)) {
      setting.name = "initially";
      setting.when = Setting::When::initially;
    }
    const Node& what = statement.is(Tag::load) ? statement : statement[statement.size() - 2];
    if (what.is(Tag::load)) {
      setting.name = "load";
      Draft draft(context_);
      draft_times(draft, statement, setting);
      Typing typing(draft.finish());
      emit_times(typing, setting);
      read_rows(context_, what, setting);
    } else {
      ClauseDraft drafted(context_, key(statement), statement.children.back(), what, Op::draw);
      draft_times(drafted.draft, statement, setting);
      Typing typing = drafted.emit(setting);
      emit_times(typing, setting);
      // `initially: at(A, home)` is the way to say "for every A".
      check_variables(drafted.draft, std::span(setting.variables).subspan(drafted.conditioned));
      check_atoms_set(model_, setting);
    }
    model_.settings.push_back(std::move(setting));
  }

 private:
  // For a statement without a name. Statements that are alike still draw apart.
  Hash key(const Node& statement) {
    const Hash tokens = fingerprint(statement);
    return combine(tokens, repeats_[tokens]++);
  }

  std::string rule_name(const Node& statement) {
    const Node& name = statement[0];
    if (!name.is_given()) return fmt::format("unnamed_{:012x}", key(statement) >> 16);
    const auto [entry, is_new] = rule_names_.try_emplace(name.text, name.span);
    if (!is_new) {
      context_.errors.push_back({name.span,
                                 fmt::format("there are two rules named `{}`", name.text),
                                 "",
                                 {{entry->second, "the other is here"}}});
    }
    return name.text;
  }

  Timing timing(const Node& written) {
    if (!written.is_given()) return {model_.step, model_.step, 0, 0};
    if (written.size() != 1 && written.size() != 4) {
      throw Error(written.span, "a timing is one delay, `[D]`, or four times, `[e, f, g, h]`");
    }
    std::vector<Time> times;
    times.reserve(written.size());
    for (const Node& time : written.children) times.push_back(constant_time(context_, time));
    const Timing made = times.size() == 1 ? Timing{times[0], times[0], 0, 0}
                                          : Timing{times[0], times[1], times[2], times[3]};
    if (const std::string objection = made.objection(); !objection.empty()) {
      throw Error(
          written.span, "this timing is impossible: " + objection,
          made.f == 0 && made.g == 0 ? "for what holds at the same instant, use `define`" : "");
    }
    return lambda_ ? made.fixed_at(*lambda_) : made;
  }

  // Leaves the draft's nodes in the setting.
  static void draft_times(Draft& draft, const Node& input, Setting& setting) {
    if (!input.is(Tag::input)) return;
    const Node& at = input[0];
    const auto time = [&](const Node& node) {
      return node.is_given() ? draft.expression(node, draft.root()) : none;
    };
    if (at.is_given() && (input[1].is_given() || input[2].is_given())) {
      throw Error(at.span, "an input takes either `at`, or `from` and `to`");
    }
    setting.from = time(at.is_given() ? at : input[1]);
    setting.to = at.is_given()
                     ? draft.add(Op::add, {setting.from, draft.add(Op::step, {}, at.span)}, at.span)
                     : time(input[2]);
    setting.period = time(input[3]);
    if (input[1].is(Tag::number) && input[2].is(Tag::number) &&
        number_value(input[1]).as_real() >= number_value(input[2]).as_real()) {
      draft.context.model.warnings.push_back(
          {input[2].span,
           "this interval is empty, so the input never applies",
           "an interval leaves out its end; for one step, write `input at T:`",
           {},
           Severity::warning});
    }
    if (setting.period != none && (setting.from == none || setting.to == none)) {
      throw Error(input[3].span, "`every` needs an interval to repeat",
                  "write it like `input from 0 to 100 every 300:`");
    }
  }

  static void emit_times(Typing& typing, Setting& setting) {
    for (ExprId* time : {&setting.from, &setting.to, &setting.period}) {
      if (*time != none) *time = typing.number(*time);
    }
  }

  Context& context_;
  Model& model_;
  std::optional<Time> lambda_;
  std::unordered_map<std::string, Span> rule_names_;
  std::unordered_map<Hash, std::uint64_t> repeats_;
};

}  // namespace

bool is_static(const Model& model) {
  return model.rules.empty() && std::ranges::all_of(model.settings, [](const Setting& setting) {
           return setting.when == Setting::When::throughout;
         });
}

void add_clauses(Context& context) {
  ClauseReader reader(context);
  if (const Node* delay = context.outermost(context.program.all(Tag::delay), "`delay lambda`")) {
    context.attempt(delay->span, [&] { reader.read_lambda((*delay)[0]); });
  }
  for (const Statement& statement : context.program.statements) {
    const Node& node = statement.node;
    if (node.is(Tag::rule)) {
      context.attempt(node.span, [&] { reader.add_rule(node); });
    } else if (node.is(Tag::fact) || node.is(Tag::initially) || node.is(Tag::input) ||
               node.is(Tag::load)) {
      context.attempt(node.span, [&] { reader.add_setting(node); });
    }
  }
}

}  // namespace ensue::resolve
