#include "support/random_claims.hpp"

#include <utility>

namespace ensue::testing {
namespace {

// Unlike the operands of `+`, the members of a braced list are evaluated in order, so a seed means
// the same under every compiler.
std::string in_order(std::initializer_list<std::string> pieces) {
  std::string text;
  for (const std::string& piece : pieces) text += piece;
  return text;
}

}  // namespace

std::string RandomClaims::atom() {
  std::string text = pick({"p", "q", "p", "q", "o", "here(a)", "seen(1)"});
  if (below(3) == 0)
    text = in_order({pick({"x", "y", "x", "gappy"}), relation(), pick({"1", "2.5", "y"})});
  if (!agents_.empty() && below(2) == 0) text = "here(" + pick(agents_) + ")";
  if (!values_.empty() && below(2) == 0)
    text = in_order({pick({"seen(", "y(", "(x > "}), pick(values_), ")"});
  if (below(4) == 0) text = "not " + text;
  if (times_.empty() || below(5) == 0) return "(" + text + ")";
  return in_order({"(", text, ") @ (", below(2) == 0 ? times_.back() : pick(times_),
                   pick({"", "", "", "", "", "", " + 1", " - 1"}), ")"});
}

std::string RandomClaims::window(bool must_be_bounded) {
  if (!must_be_bounded && below(3) == 0) return pick({" ", " ", " ", "[1, inf] "});
  const int from = below(2) == 0 ? 0 : below(3);
  return "[" + std::to_string(from) + ", " + std::to_string(from + below(4)) + "] ";
}

std::string RandomClaims::temporal(int depth) {
  const std::string name = pick({"always", "eventually", "once", "historically", "until", "since"});
  const auto operand = [&] {
    const bool has_outer = !is_bounded_ && !(times_.empty() && values_.empty());
    return has_outer && below(2) == 0 ? against_outer() : formula(depth - 1);
  };
  const std::string kept = name == "until" || name == "since" ? operand() + " " : "";
  const std::string text = in_order({"(", kept, name, window(is_bounded_), operand(), ")"});
  return times_.empty() || below(3) == 0 ? text : text + " @ " + pick(times_);
}

// A value of the present against one that was taken further out.
std::string RandomClaims::against_outer() {
  const bool is_bound = times_.empty() || (!values_.empty() && below(2) == 0);
  const std::string outer =
      is_bound ? pick(values_) : in_order({pick({"x", "gappy"}), " @ ", pick(times_)});
  if (below(3) == 0) return value_against(outer, "");
  const std::string test = in_order({pick({"x", "gappy", "4 - y"}), relation(), outer});
  return "(" + pick({"", "", "p & ", "o => "}) + test + ")";
}

// The same as `x @ T < OTHER`, but for gaps, in the way of an .fm file.
std::string RandomClaims::value_against(const std::string& other, const std::string& when) {
  const std::string name = fresh("V");
  const bool is_universal = below(2) == 0;
  return in_order({is_universal ? "(forall " : "(exists ", name, ": ", pick({"x(", "gappy("}), name,
                   ")", when, is_universal ? " => " : " & ", name, relation(), other, ")"});
}

// How a new time stands to an earlier one, or their values to each other.
std::string RandomClaims::tie(const std::string& time) {
  const std::string other = pick(times_);
  const std::string state = pick({"x", "x", "y", "gappy"});
  const std::string mine = state + " @ " + time;
  const std::string theirs = pick({"x", "y", "gappy"}) + " @ " + other;
  switch (below(16)) {
    case 0: return mine + relation() + theirs;
    case 1: return in_order({theirs, " - 2 * ", mine, relation(), "-1"});
    case 2: return in_order({"abs(", mine, " - ", theirs, ")", relation(), "2"});
    case 3: return mine + " = " + theirs;
    case 4: return in_order({time, " - ", other, relation(), pick({"2", "3", "1.5"})});
    case 5: return in_order({time, " <= ", other, " + ", pick({"1", "3", "x @ " + other})});
    case 6: return other + relation() + time;
    case 7: return value_against(theirs, " @ " + time);
    case 8: return in_order({"abs(", time, " - ", other, ")", relation(), pick({"1", "2.5"})});
    case 9: return in_order({mine, " - ", theirs, relation(), "0.5 * (", time, " - ", other, ")"});
    case 10:
      return in_order(
          {"abs(", mine, " - ", theirs, ")", relation(), "(", time, " - ", other, ") / 2"});
    case 11:
      return in_order({mine, " + y @ ", time, " - ", theirs, relation(), "x @ ", time, " * 0.1"});
    default: return time + pick({" > ", " > ", " >= ", " < "}) + other;
  }
}

std::string RandomClaims::over_time(int depth) {
  const std::size_t outer = times_.size();
  std::string binders;
  std::string premise = "true";
  for (int i = 1 + below(2); i > 0 && times_.size() < 4; --i) {
    const bool is_ranged = below(8) == 0;
    const std::string time = fresh(is_ranged ? "N" : "T");
    binders += (binders.empty() ? "" : ", ") + time + (is_ranged ? " in 0..4" : " in time");
    for (int ties = times_.empty() ? 0 : below(3); ties > 0; --ties) premise += " & " + tie(time);
    times_.push_back(time);
    if (below(2) == 0) premise += " & " + atom();
  }
  std::string body = formula(depth - 1);
  if (times_.size() > 1 && below(3) == 0) body = tie(times_.back());
  if (times_.size() > 1 && below(6) == 0)
    body = in_order({"(", body, pick({" & ", " | "}), tie(times_.back()), ")"});
  times_.resize(outer);
  if (binders.empty()) return body;
  return below(2) == 0 ? "(exists " + binders + ": " + premise + " & " + body + ")"
                       : "(forall " + binders + ": " + premise + " => " + body + ")";
}

std::string RandomClaims::over_delays(int depth) {
  const std::string delay = fresh("D");
  const std::string binder = delay + pick({" in 0..3: ", " in 1..6: ", " in -2..2: "});
  const std::string time = in_order({times_.empty() || below(4) == 0 ? "time" : pick(times_),
                                     pick({" + ", " + ", " - ", " + 2 * "}), delay});
  std::vector<std::string> outer = std::exchange(times_, {"(" + time + ")"});
  if (!outer.empty() && below(4) == 0) times_.push_back(outer.back());
  const std::string body = formula(depth - 1);
  times_ = std::move(outer);
  return in_order({pick({"(exists ", "(forall "}), binder, body, ")"});
}

std::string RandomClaims::over_values(int depth) {
  const bool is_agent = below(3) == 0;
  std::vector<std::string>& names = is_agent ? agents_ : values_;
  const std::string name = fresh("V");
  std::string premise = "true";
  if (!is_agent) {
    const std::string when = " @ " + (times_.empty() ? "start" : times_.back());
    const std::string source = pick({"x(", "seen(", "gappy("}) + name + ")";
    premise = is_present_ ? source : source + when;
    if (!is_present_ && below(6) == 0) premise = "(" + premise + " | y(" + name + ")" + when + ")";
    if (is_bounded_ && below(2) == 0) {
      premise = in_order({"(eventually", window(true), source, ") & ", name, relation(), "3"});
    }
    if (!values_.empty() && below(2) == 0)
      premise += in_order({" & ", name, relation(), pick(values_)});
  }
  names.push_back(name);
  const std::string body = formula(depth - 1);
  names.pop_back();
  const std::string binder = name + (is_agent ? " in Agent: " : ": ");
  return below(2) == 0 ? "(exists " + binder + premise + " & " + body + ")"
                       : "(forall " + binder + premise + " => " + body + ")";
}

std::string RandomClaims::total() {
  const std::string time = fresh("T");
  std::string condition = time + " in time";
  for (int ties = times_.empty() ? 0 : below(3); ties > 0; --ties) condition += " & " + tie(time);
  condition += pick({"", " & p @ " + time, " & not o @ " + time});
  const std::string name = pick({"sum", "count", "max", "min", "mean"});
  if (times_.size() < 2 && name[0] == 'm' && below(3) == 0) {
    const std::string second = fresh("T");
    return in_order({"(", name, "(x @ ", time, " - ", pick({"y", "gappy"}), " @ ", second, " for ",
                     condition, " & ", second, " in time & ", time, relation(), second, ")",
                     relation(), "2)"});
  }
  std::string term = in_order({pick({"x", "0.1 * x", "0.1 * x", "gappy"}), " @ ", time});
  if (!times_.empty() && below(3) == 0) {
    const std::string other = pick(times_);
    term = pick({time + " - " + other, "y @ " + other + " - " + term,
                 "abs(" + term + " - gappy @ " + other + ")"});
  }
  if (name == "count") term = time;
  return in_order({"(", name, "(", term, " for ", condition, ")", relation(),
                   pick({"0.3", "1.2", "2", "5"}), ")"});
}

std::string RandomClaims::formula(int depth) {
  if (depth <= 0) return atom();
  const int shape = below(is_present_ ? 5 : is_bounded_ ? 8 : 14);
  if (shape == 0) return atom();
  if (shape > 11 && below(times_.empty() ? 5 : 2) == 0) return over_delays(depth);
  if (shape == 1) return "(not " + formula(depth - 1) + ")";
  if (shape <= 3) {
    return in_order(
        {"(", formula(depth - 1), pick({" & ", " | ", " => "}), formula(depth - 1), ")"});
  }
  if (shape == 4 || shape == 8) return over_values(depth);
  if (shape <= 7) return temporal(depth);
  return shape == 9 ? total() : over_time(depth);
}

std::string RandomClaims::property() { return "property claim: " + formula(2 + below(3)) + "\n"; }

std::string RandomClaims::bounded_property() {
  is_bounded_ = true;
  return "property claim: " + temporal(1 + below(4)) + "\n";
}

std::string RandomClaims::streamed_claims() {
  is_present_ = true;
  std::string text =
      in_order({"property plain: always (", atom(), " & ", atom(), " => ", formula(2), ")\n"});
  text += "property each: forall A in Agent: always (here(A) & x > 4 => " + formula(1) + ")\n";
  text += "property spread: highest(x) - lowest(y + gappy) < 4\n";
  text += "property history: always (q => eventually[0, 2] y > 1)\n";
  for (const std::string name : {"highest", "lowest", "average", "final"}) {
    text += in_order(
        {"measure m_", name, " = ", name, "(", pick({"x", "gappy", "0.1 * x + y + time"}), ")\n"});
  }
  for (const std::string name : {"first_time", "duration"}) {
    text += in_order({"measure m_", name, " = ", name, "(", formula(1), ")\n"});
  }
  return text;
}

Trace RandomClaims::trace(const Model& model, int length) {
  Trace trace(model, std::vector(model.states.size(), true));
  trace.clock = {.end = length, .step = below(4) == 0 ? 2 : 1};
  const auto fill = [&](StateId state, const std::vector<Value>& arguments) {
    Column& column = trace.column(state, arguments);
    const bool has_gaps = model.name_of(state) == "o" || model.name_of(state) == "gappy";
    const int calm = 1 + below(3);
    for (Tick tick = 0; tick < length; ++tick) {
      if (tick > 0 && below(calm) != 0) continue;
      const int n = below(6);
      const bool is_truth = model.states[state].type == Type::truth;
      const Value value = is_truth ? Value::truth(n % 2 == 0) : Value::real(n);
      column.set(tick, has_gaps && below(4) == 0 ? Value() : value);
    }
  };
  for (StateId state = 0; state < model.states.size(); ++state) {
    const std::vector<SortId>& sorts = model.states[state].arguments;
    for (std::size_t i = 0; i < (sorts.empty() ? 1 : 3); ++i) {
      const bool is_listed = sorts.empty() || model.sorts[sorts[0]].is_finite();
      fill(state, is_listed ? model.sorts.tuple(sorts, i)
                            : std::vector{Value::integer(static_cast<std::int64_t>(i))});
    }
  }
  return trace;
}

}  // namespace ensue::testing
