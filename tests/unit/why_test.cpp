#include "explain/why.hpp"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "report/answer.hpp"
#include "resolve/load.hpp"
#include "support/program.hpp"
#include "support/random_models.hpp"
#include "trace/trace.hpp"

namespace ensue::testing {
namespace {

using explain::Answer;

std::string why(const std::string& model, std::vector<std::string> arguments,
                const std::string& path = "m.ens") {
  arguments.insert(arguments.begin(), {"why", path});
  const Reply reply = run_ensue(arguments, {{path, model}});
  REQUIRE_MESSAGE(reply.status == 0, reply.err);
  return reply.out;
}

void check_tells(const std::string& answer, std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    CHECK_MESSAGE(answer.find(part) != answer.npos, part, "\nis not in\n", answer);
  }
}

const std::string soaking = R"(time from 0 to 20
sort Agent = {ann, bob}
state raining
state outside(Agent)
state wet(Agent)
fact outside(ann)
input from 2 to 6: raining
rule soak: raining & outside(A) ->[1, 1, 1, 5] wet(A)  # a comment
property dries: always (wet(ann) => eventually[0, 3] not wet(ann))
property stays_dry: always not wet(bob)
)";

const std::string smoking = R"(time from 0 to 40
param length = 5
state smoke
state alarm
input from 2 to 2 + length: smoke
rule ring: smoke ->[3, 3, 9, 2] alarm
)";

const std::string counting = R"(time from 0 to 3000
state x: integer
state on
state tick
state tock
state mark persistent
initially: x(0) & tick
input at 7: on
rule count: x(V) -> x(V + 1)
rule stay: on -> on
rule there: tick -> tock
rule back: tock -> tick
rule note: x(12) -> mark
)";

TEST_CASE("why: a rule comes with its place, bindings and timing, down to inputs and facts") {
  CHECK(why(soaking, {"wet(ann)", "--at", "9"}) ==
        R"(wet(ann) is true at time 9: rule soak  (m.ens:8)
│  raining & outside(A) ->[1, 1, 1, 5] wet(A)
│  with A = ann
│  its condition held from 2 to 6, so after a delay of 1 the effect holds from 4 to 12
├─ raining is true at time 5: input from 2 to 6  (m.ens:7)
└─ outside(ann) is true: fact  (m.ens:6)
)");
}

TEST_CASE("why: JSON has the same tree, with its values as data") {
  const auto atom =
      nlohmann::json::parse(why(soaking, {"wet(ann)", "--at", "9", "--format", "json"}));
  CHECK(atom["name"] == "wet(ann)");
  CHECK(atom["value"] == true);
  CHECK(atom["time"] == 9);
  const auto& rule = atom["because"][0];
  CHECK(rule["kind"] == "rule");
  CHECK(rule["name"] == "soak");
  CHECK(rule["place"] == "m.ens:8:1");
  CHECK(rule["bindings"]["A"] == "ann");
  CHECK(rule["held_from"] == 2);
  CHECK(rule["effect_to"] == 12);
  CHECK(rule["because"][0]["because"][0]["kind"] == "input");
}

TEST_CASE("why not: an unknown quantifier leads to the instance that has no value") {
  const std::string model = R"(
    sort Agent = {ann, bob}
    state level(Agent): real
    state all
    state some
    fact level(ann, 1)
    rule: forall X in Agent: level(X) > 0 -> all
    rule: exists X in Agent: level(X) > 2 -> some
  )";
  for (const char* atom : {"all", "some"}) {
    check_tells(why(model, {atom, "--at", "3"}), {"is unknown", "level(bob)"});
  }
}

TEST_CASE("why not: a condition is missing, too brief, late or over") {
  check_tells(why(soaking, {"wet(bob)", "--at", "5"}),
              {"rule soak did not fire", "outside(bob) is false: no fact gives it"});
  check_tells(why(smoking, {"alarm", "--at", "20"}),
              {"smoke held for 5, the rule needs 9", "input held from 2 to 7"});
  check_tells(why(smoking, {"alarm", "--at", "6"}), {"smoke has held for 4, the rule needs 9"});
  check_tells(why(smoking, {"alarm", "--at", "1"}), {"can have no effect before time 12"});
  check_tells(why(smoking, {"alarm", "--at", "13", "--set", "length=9"}),
              {"has its effect only from time 14"});
  check_tells(why(smoking, {"alarm", "--at", "16", "--set", "length=9"}),
              {"had its effect only until time 16", "smoke is false at time 11"});
}

TEST_CASE("why not: of many instances, the one that comes nearest") {
  const std::string model = R"(state level(1..9): real
state hot
state cold
input from 0: level(I, 5 - abs(I - 7))
rule heat: level(_I, V) & V > 6 -> hot
rule chill: (exists I: level(I) < -4) -> cold
)";
  check_tells(why(model, {"hot"}), {"V > 6 is false (5 > 6)", "level(7) = 5"});
  check_tells(why(model, {"cold"}), {"(-1 < -4)", "level(1) = -1"});
}

TEST_CASE("why: a number is its formula with the values put in") {
  const std::string model = R"(param rate = 0.5
state load(1..6): real
state x: real
fact load(I, I * I)
initially: x(2)
function gap(A, B) = A - B
define total = sum(rate * load(I) for I in 1..6)
define smooth = if time > 0 then 0.5 * prev(smooth, 0) + x else 1
rule grow: x(V) -> x(clip(V + rate * gap(total, V), 0, 100))
)";
  check_tells(
      why(model, {"x", "--at", "1"}),
      {"clip(V + rate * (total - V), 0, 100)", "= clip(2 + 0.5 * (45.5 - 2), 0, 100) = 23.75",
       "for I = 6: rate * load(I) = 0.5 * 36 = 18", "and 3 more"});
  check_tells(why(model, {"smooth", "--at", "1"}),
              {"= 0.5 * 1 + 23.75", "time > 0 is true (1 > 0)", "smooth = 1 at time 0"});
}

TEST_CASE("why: a term's value leads to the atom that gave it") {
  check_tells(
      why("state w(1..2): real\nfact w(I, I / 4)\ndefine all = sum(W for w(_I, W))", {"all"}),
      {"w(2) = 0.5: fact", "w(1) = 0.25: fact"});
}

TEST_CASE("why: rounding hides no difference that decides") {
  check_tells(why("define x = 0.3 + time * 1e-9\ndefine over = x > 0.3", {"over", "--at", "1"}),
              {"(0.300000001 > 0.3)"});
  check_tells(why("define x = 1 + time * 1e-9", {"x", "--at", "1"}), {"x = 1.00000 at"});
}

TEST_CASE("why: long chains fold into one line") {
  const auto folded = [](const char* atom, const char* time) {
    std::string answer = why(counting, {atom, "--at", time, "--depth", "1000"});
    CHECK_MESSAGE(std::ranges::count(answer, '\n') < 12, answer);
    return answer;
  };
  check_tells(folded("x", "2500"), {"2499 times since time 0", "x = 0 at time 0: initial value"});
  check_tells(folded("on", "2500"), {"since time 7, kept up by rule stay", "input from 7 to 8"});
  check_tells(folded("tick", "2500"), {"once every 2, 1249 times", "initial value"});
  check_tells(folded("tick", "2501"), {"and so on round the loop"});
  check_tells(folded("on", "5"), {"from the start", "input holds only from 7 to 8"});
  check_tells(folded("mark", "2500"), {"kept since time 13", "x = 12 at time 12"});
}

TEST_CASE("why not: a long line of lacks leads to the gap") {
  const std::string model = R"(time from 0 to 400
state heard(1..300)
state link(1..300, 1..300)
state deaf(1..300)
fact link(I, I + 1) for I in 1..299
fact deaf(40)
initially: heard(1)
rule tell: heard(I) & link(I, J) & not deaf(J) -> heard(J)
)";
  const std::string answer = why(model, {"heard(250)", "--at", "249"});
  check_tells(answer, {"208 times back to time 39", "deaf(40) is true: fact"});
  CHECK(std::ranges::count(answer, '\n') < 20);
}

TEST_CASE("why: the depth counts levels of atoms") {
  const std::string one = why(counting, {"mark", "--at", "13", "--depth", "1"});
  check_tells(one, {"x = 12 at time 12: rule count  (m.ens:9) …", "raise `--depth`"});
  CHECK(one.find("x = 11") == one.npos);
  check_tells(why(counting, {"mark", "--at", "13", "--depth", "2"}), {"x = 11"});
}

TEST_CASE("why: a small window of the past finds the same beginnings") {
  Sources sources;
  sources.add("m.ens", counting);
  const Model model = load_ens(sources, "m.ens");
  const Plan plan(model);
  for (const Engine engine : {Engine::events, Engine::native}) {
    const auto asked = [&](const char* atom) {
      const explain::Question question{.text = atom, .time = Time(2500), .most_changes = 40};
      return answer_text(sources, why_atom(sources, plan, {.engine = engine}, question), false,
                         999);
    };
    check_tells(asked("mark"), {"kept since time 13", "rule note", "x = 12 at time 12"});
    check_tells(asked("on"), {"since time 7", "input from 7 to 8"});
    check_tells(asked("x"), {"x = 2499", "at least"});
  }
}

TEST_CASE("why: draws and random delays are those of the run") {
  const std::string model = R"(state knock
state echo
state heads
input from 1 to 5: knock
rule repeat: knock ->[0, 4, 1, 1] echo
rule toss: knock & chance(0) -> heads
)";
  const auto trace = nlohmann::json::parse(
      run_ensue({"run", "m.ens", "--seed", "3", "--record", "echo", "-o", "-", "--format", "json"},
                {{"m.ens", model}})
          .out);
  const double start =
      trace["changes"][0][0].get<double>() / trace["time"]["ticks_per_unit"].get<double>();
  const auto answer = nlohmann::json::parse(
      why(model, {"echo", "--seed", "3", "--at", std::to_string(start + 1), "--format", "json"}));
  CHECK(answer["because"][0]["effect_from"] == start);
  check_tells(why(model, {"heads", "--at", "3"}), {"draw < 0 is false (0."});
}

TEST_CASE("why: a property starts from its counterexample") {
  check_tells(why(soaking, {"dries"}),
              {"property dries fails at time 4", "wet(ann) is true at time 4",
               "wet(ann) is true at time 7"});
  check_tells(why(soaking, {"stays_dry"}), {"holds: there is no counterexample"});
  const std::string hill = R"(param top = 30
define x = 0 - abs(time - top)
run late = this with top = 60
property low: highest(x) < 0
property ends_high: final(x) > 0
property alike: always x >= x @ late
measure peak = highest(x)
measure early = x @ 4
measure near = first_time(x > -3)
measure above = first_time(x > 3)
)";
  check_tells(why(hill, {"low"}), {"x = 0 at time 30"});
  check_tells(why(hill, {"peak"}), {"measure peak = 0", "x = 0 at time 30"});
  check_tells(why(hill, {"early"}), {"measure early = -26", "x = -26 at time 4"});
  check_tells(why(hill, {"near"}), {"measure near = 28", "x = -2 at time 28"});
  check_tells(why(hill, {"above"}), {"measure above has no value"});
  check_tells(why(hill, {"ends_high"}), {"x = -69 at time 99"});
  check_tells(why(hill, {"alike"}), {"x = -16 at time 46", "in the run late, x = -14 at time 46"});
  check_tells(why(hill, {"x", "--run", "late", "--at", "60"}), {"x = 0 at time 60"});
}

TEST_CASE("why: a property's aggregates lead to their weightiest terms") {
  const std::string model = R"(time from 0 to 20
define load(I: 1..9) = if I = 4 then time else I / 10
define heavy(I: 1..9) = load(I) > 5
property total: always sum(load(I) for I in 1..9) < 10
property top: always max(load(I) for I in 1..9) < 10
property bottom: always min(load(I) for I in 1..9) < 0.05
property few: always count(I for heavy(I)) = 0
property never_much: highest(mean(load(I) for I in 1..9)) < 1
property over_time: sum(load(4) @ T for T in time) < 1
)";
  check_tells(why(model, {"total"}), {"├─ load(4) = 6 at time 6", "└─ load(8) = 0.8 at time 6"});
  check_tells(why(model, {"top"}), {"└─ load(4) = 10 at time 10"});
  check_tells(why(model, {"bottom"}), {"└─ load(1) = 0.1 at time 1"});
  check_tells(why(model, {"few"}), {"└─ heavy(4) is true at time 6"});
  check_tells(why(model, {"never_much"}), {"├─ load(4) = 19 at time 19"});
  check_tells(why(model, {"over_time"}), {"├─ load(4) = 19 at time 19", "└─ load(4) = 17"});
}

TEST_CASE("why: a loaded fact names its row") {
  const ScratchFolder folder;
  folder.write("ages.csv", "who,age\nann,30\n\nbob,41\n");
  const std::string model =
      "sort Who = {ann, bob}\nstate age(Who): real\nfact load age from \"ages.csv\"";
  check_tells(why(model, {"age(bob)"}, folder / "m.ens"), {"row 4 of ages.csv"});
}

TEST_CASE("why: one run finds since when many atoms have kept their values") {
  Sources sources;
  sources.add("m.ens", R"(time from 0 to 3000
state lit(1..11) persistent
define all = lit(1) & lit(2) & lit(3) & lit(4) & lit(5) & lit(6) & lit(7) & lit(8) & lit(9)
  & lit(10) & lit(11)
rule light: time = 10 * I & I in 1..11 -> lit(I)
)");
  const Model model = load_ens(sources, "m.ens");
  const Answer answer =
      why_atom(sources, Plan(model), {}, explain::Question{.text = "all", .most_changes = 40});
  check_tells(answer_text(sources, answer, false, 999),
              {"kept since time 11,", "kept since time 111,"});
}

TEST_CASE("why: old models, whose numbers stand in their atoms") {
  const std::string model = R"(end_time(50). cwa(_).
interval(0, 1, price(tea, 1)).
interval(2, 7, smoke).
leadsto([v:integer], price(tea, v), price(tea, v + 2), standard). % dearer
leadsto(smoke, alarm, efgh(0, 0, 9, 1)).
)";
  for (const char* atom : {"price(tea)", "price(tea, _)", "price(tea, 81)"}) {
    check_tells(why(model, {atom, "--at", "40"}, "m.lt"),
                {"price(tea,81) is true at time 40", "(m.lt:4)", "= 79 + 2 = 81",
                 "39 times since time 0", "price(tea,1) is true at time 0: input from 0 to 1"});
  }
  check_tells(why(model, {"price(tea, 4)", "--at", "1"}, "m.lt"), {"gave price(tea,3) instead"});
  check_tells(why(model, {"alarm"}, "m.lt"), {"smoke held for 5, the rule needs 9"});
}

TEST_CASE("why: anger is 2 at time 1, because of a loss") {
  const std::string model = ENSUE_SOURCE_DIR "/models/valence/d4_protectiveness.ens";
  const Reply reply = run_ensue({"why", model, "anger", "--at", "1"});
  check_tells(reply.out, {"A = 2 at time 1", "= clip(2.592 - 0.3, 0, 2)", "= 7.712 - 5.12",
                          "UV(threat) = -8 at time 0: initial value"});
  CHECK(std::ranges::count(reply.out, '\n') < 70);
}

TEST_CASE("why: a question that makes no sense is refused") {
  const auto refusal = [](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"why", "m.ens"});
    const Reply reply = run_ensue(arguments, {{"m.ens", soaking + "param p = 1"}});
    CHECK(reply.status == 2);
    return reply.err;
  };
  check_tells(refusal({"rainig"}), {"did you mean `raining`?"});
  check_tells(refusal({"wet"}), {"takes 1 argument", "such as `wet(ann)`"});
  check_tells(refusal({"wet(anne)"}), {"not in the sort `Agent`", "did you mean `ann`?"});
  check_tells(refusal({"p"}), {"is a parameter"});
  check_tells(refusal({"7"}), {"neither an atom nor a property"});
  check_tells(refusal({"raining", "--at", "20"}), {"outside the run"});
  check_tells(refusal({"raining", "--at", "soon"}), {"`--at` takes a time"});
  check_tells(refusal({"raining", "--run", "other"}), {"no run `other`"});
}

// Whatever the tree says of an atom, the run must have had. And what is not a fallback has a cause.
void check_against_run(const Answer& answer, const Trace& trace, std::size_t& caused) {
  for (const Answer& cause : answer.because) check_against_run(cause, trace, caused);
  if (!answer.lead || !answer.value) return;
  const auto& [state, arguments, wanted] = answer.lead->goal;
  const Value fallback = trace.model().fallback(state, arguments);
  const Column* column = trace.find(state, arguments);
  const Value held =
      column == nullptr ? fallback : canonical(column->value(column->find(answer.lead->tick)));
  CHECK_MESSAGE(held == canonical(answer.value->value), answer.text);
  if (held == fallback || answer.because.empty()) return;
  CHECK_MESSAGE(answer.because.front().kind != Answer::Kind::fallback, answer.text);
  ++caused;
}

TEST_CASE("why: in random models, every value is the run's and has its cause") {
  const char* const many = std::getenv("ENSUE_MODELS");
  const std::uint64_t models = many == nullptr ? 40 : std::stoull(many);
  std::size_t caused = 0;
  for (std::uint64_t seed = 0; seed < models; ++seed) {
    std::string text;
    for (const std::string& statement : random_model(seed)) text += statement + '\n';
    INFO("seed ", seed, "\n", text);
    Sources sources;
    sources.add("random.ens", text);
    const Model model = load_ens(sources, "random.ens");
    const Plan plan(model);
    std::vector<bool> wanted;
    wanted.reserve(model.states.size());
    for (const State& state : model.states) wanted.push_back(state.role != State::Role::memory);
    Trace trace(model, wanted);
    TraceKeeper keeper(model, trace);
    const RunOptions options{.seed = seed, .engine = Engine::events};
    try {
      simulate(plan, options, keeper);
    } catch (const Error&) {
      continue;
    }
    std::mt19937_64 random(seed);
    for (StateId state = 0; state < model.states.size(); ++state) {
      const std::vector<Column*>& columns = trace.columns_of(state);
      if (columns.empty()) continue;
      const Clock& clock = trace.clock;
      const explain::Question question{
          .text = model.terms.text(columns[random() % columns.size()]->atom()),
          .time = Time(clock.start + static_cast<Tick>(random() % (clock.end - clock.start)),
                       clock.ticks_per_unit),
          .most_changes = seed % 2 == 0 ? 1'000'000U : 30U};
      INFO(question.text, " at ", question.time->text());
      check_against_run(why_atom(sources, plan, options, question), trace, caused);
    }
  }
  CHECK(caused > 10 * models);
}

}  // namespace
}  // namespace ensue::testing
