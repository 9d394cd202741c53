#include "stored/stored.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <random>

#include "resolve/load.hpp"
#include "support/program.hpp"

using namespace ensue;

namespace {

// The trace's span and each column's changes, or the message and suggestion that refuse it.
std::string stored_text(const std::string& declarations, const std::string& path,
                        const std::string& text) {
  Sources sources;
  sources.add("states.ens", declarations);
  sources.add(path, text);
  const Model model = load_ens(sources, "states.ens", {});
  std::string result;
  try {
    for (const auto& [name, trace] :
         read_traces(sources, path, model, std::vector(model.states.size(), true))) {
      const Clock& clock = trace.clock;
      if (name) result += model.terms.text(*name) + " ";
      result += fmt::format("[{}, {}) by {}", clock.text(clock.start), clock.text(clock.end),
                            trace.steps.empty() ? clock.text(clock.step) : "rows");
      for (StateId state = 0; state < model.states.size(); ++state) {
        for (const Column* column : trace.columns_of(state)) {
          result += "; " + model.terms.text(column->atom()) + ":";
          std::size_t entry = column->find(clock.start);
          result += " " + model.terms.text(canonical(column->value(entry)));
          while (++entry < column->size()) {
            if (column->value(entry) == column->value(entry - 1)) continue;
            result += fmt::format(", {} {}", clock.text(column->time(entry)),
                                  model.terms.text(canonical(column->value(entry))));
          }
        }
      }
      result += ".";
    }
  } catch (const Error& error) {
    const std::string& suggestion = error.diagnostics().front().suggestion;
    return error.what() + (suggestion.empty() ? "" : " / " + suggestion);
  }
  return result;
}

std::string stored_csv(const std::string& declarations, const std::string& text) {
  return stored_text(declarations, "memory.csv", text);
}

}  // namespace

TEST_CASE("rows of one width read as they do with ragged cells") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 30; ++round) {
    std::string even = "time,p,x,note\n";
    std::string ragged = even;
    const char* const ending = round % 3 == 0 ? "\r\n" : "\n";
    for (int row = 0, time = 95; row < 3000; ++row, time += random() % 500 == 0 ? 2 : 1) {
      const std::uint64_t luck = random() % 400;
      const std::string when =
          round % 2 == 0 ? std::to_string(time) : fmt::format("{:.1f}", time / 10.0);
      std::string line = fmt::format("{},{},0.{},", when, random() % 2, 10 + (random() % 90));
      if (luck == 0) line[0] = '#';
      if (luck == 1) line.replace(line.size() - 5, 4, "\"12\"");
      if (luck == 2) line.replace(line.size() - 7, 6, ",0.125");
      if (luck == 0) line[1] = ' ';
      even += line + 'a' + ending;
      ragged += line + std::string(1 + (row % 2), 'a') + ending;
    }
    const std::string expected = stored_text("state p\nstate x: real", "t.csv", ragged);
    CHECK(expected.size() > 10'000);
    CHECK(stored_text("state p\nstate x: real", "t.csv", even) == expected);
  }
}

TEST_CASE("stored: every format gives back the run") {
  const std::string model = R"(
time from 0 to 2.25 step 0.5
sort Agent = {ann}
sort Place = {home, shop}
state rain
state at(Agent): Place
state level: real default 0
input from 0.25 to 1: rain
input from 0 to 1: at(ann, home)
input from 1.5 to 3: at(ann, shop) & level(1.5)
)";
  const testing::ScratchFolder folder;
  for (const std::string name : {"run.csv", "run.json", "run.tr"}) {
    CAPTURE(name);
    REQUIRE(testing::run_ensue({"run", "m.ens", "-o", folder / name}, {{"m.ens", model}}).status ==
            0);
    CHECK(stored_text(model, folder / name, folder.read(name)) ==
          "[0, 2.25) by 0.5; rain: false, 0.25 true, 1 false; "
          "at(ann): home, 1 unknown, 1.5 shop; level: 0, 1.5 1.5.");
  }
}

TEST_CASE("stored: measurements keep their own times") {
  const std::string x = "state x: real";
  CHECK(stored_csv(x, "time,x\n0,1\n0.1,2\n0.2,\n") ==
        "[0, 0.3) by 0.1; x: 1, 0.1 2, 0.2 unknown.");
  CHECK(stored_csv(x, "X;Time (s)\n1;5\n2;5,25\n3;7\n") == "[5, 8.75) by rows; x: 1, 5.25 2, 7 3.");
  CHECK(stored_csv(x, "time,x\n3,1\n") == "[3, 4) by 1; x: 1.");
  CHECK(stored_csv(x, "time,x\n0,1\n0.3333333333333333,1\n0.6666666666666666,1\n")
            .starts_with("[0, 1) by 0.333"));
  CHECK(stored_csv(x, "time,x\n0.1,1\n0.2,1\n0.30000000000000004,1\n") ==
        "[0.1, 0.4) by 0.1; x: 1.");
  CHECK(stored_csv(x, "time,x\n1700000000.123456,1\n1700000001.123456,2\n") ==
        "[1700000000.123456, 1700000002.123456) by 1; x: 1, 1700000001.123456 2.");
  CHECK(stored_csv(x + " persistent", "time,x\n0,1\n1,\n") == "[0, 2) by 1; x: 1.");
  CHECK(stored_csv("state p", "time,p,note\n0,TRUE,?\n1,,#REF!\n") ==
        "[0, 2) by 1; p: true, 1 unknown.");
}

TEST_CASE("stored: times with all the digits of a double do not overflow") {
  std::mt19937_64 random(1);
  std::string text = "time,x\n";
  for (double time = 1e-3; time < 1e5; time += static_cast<double>(random() >> 11) * 0x1p-47) {
    text += fmt::format("{},1\n", time);
  }
  CHECK(stored_csv("state x: real", text).ends_with("by rows; x: 1."));
}

TEST_CASE("stored: a trace may split an atom in another place than the model") {
  const std::string at = "sort A = {ann}\nsort P = {home, shop}\nstate at(A): P";
  CHECK(stored_csv(at, "time,\"at(ann,home)\",\"at(ann,shop)\"\n0,1,0\n1,0,1\n") ==
        "[0, 2) by 1; at(ann): home, 1 shop.");
  CHECK(stored_csv(at, "time,at(ann,home),at(ann,shop)\n0,1,1\n")
            .starts_with("at time 0, `at(ann)` has two values in this trace"));
  CHECK(stored_csv("state price(real)", "time,price\n0,2\n1,2.5\n") ==
        "[0, 2) by 1; price(2): true, 1 false; price(2.5): false, 1 true.");
}

TEST_CASE("stored: a file may hold several traces") {
  const std::string both = "a(1) [0, 2) by 1; p: true, 1 false.a(2) [0, 1) by 1; p: true.";
  CHECK(stored_csv("state p", "time,run,p\n0,a(1),1\n1,a(1),0\n0,a(2),1\n") == both);
  CHECK(stored_text("state p", "memory.tr",
                    "model(a('X':between(1,2)), 2).\n"
                    "atom_trace(a(1), p, p, [range(0, 1, true)]). times(a(1), 0, 2, 2).\n"
                    "atom_trace(a(2), p, p, [range(0, 1, true)]). times(a(2), 0, 1, 1).\n") ==
        both);
}

TEST_CASE("stored: what is missing or wrong is named") {
  const std::string level = "state level: real";
  CHECK(stored_csv(level, "time,levle\n0,1\n") ==
        "this trace has no column `level` / did you mean `levle`?");
  CHECK(stored_csv(level, "tiem,level\n0,1\n") ==
        "this trace has no column `time` / did you mean `tiem`?");
  CHECK(stored_csv(level, "time,level,level\n0,1,2\n") == "two columns are named `level`");
  CHECK(stored_csv(level, "time,level\n") == "this trace has a header, but no rows");
  CHECK(stored_csv(level, "time,level\n0,1\n,2\n") == "row 3, column `time`: this row has no time");
  CHECK(stored_csv(level, "time,level\n2,1\n1.5,2\n")
            .starts_with("row 3, column `time`: the time goes back from 2 to 1.5"));
  CHECK(stored_csv(level, "time,level\n0,high\n") ==
        "row 2, column `level`: `high` is not a number");
  CHECK(stored_text(level, "memory.tr",
                    "atom_trace(k, levl(1), []). atom_trace(k, levl(2), "
                    "[range(0, 1, true)]). times(0, 1, 1).") ==
        "this trace has no atom of `level` / did you mean `levl`?");
  CHECK(stored_text(level, "memory.xlsx", "").starts_with("cannot tell the format"));
  CHECK(stored_text(level, "memory.json", "[1, 2").starts_with("this is not JSON"));
  CHECK(stored_text(level, "memory.json", "[1, 2]").starts_with("this JSON is not a trace"));
}

TEST_CASE("stored: JSON is read whatever the order of its keys, and checked") {
  const auto with_changes = [](const std::string& changes) {
    return stored_text("state p", "memory.json", R"({"changes": )" + changes + R"(, "version": 1,
        "time": {"start": 0, "end": 4, "step": 2, "ticks_per_unit": 2}, "format": "ensue-trace",
        "atoms": [{"name": "p", "form": "p", "type": "truth", "default": false}]})");
  };
  CHECK(with_changes("[[1, [[0, true]]]]") == "[0, 2) by 1; p: false, 0.5 true.");
  CHECK(with_changes("[[1, [[0, 7]]]]") == "`p` has the value 7, which is neither true nor false");
  CHECK(with_changes("[[1, [[1, true]]]]").ends_with("an atom that is not listed"));
  CHECK(with_changes("[[2, [[0, true]]], [1, [[0, true]]]]").ends_with("or outside the trace"));
  CHECK(with_changes("[[1, [0, true]]]").starts_with("each of the `changes` must be"));
  CHECK(with_changes("0") == "`changes` must be a list");
}

TEST_CASE("stored: a long table gives each row's values, whichever way the row is read") {
  std::mt19937 random(2);
  std::string text = "time,p,x\n";
  std::string p = "; p:";
  std::string x = "; x:";
  std::string latest_p;
  std::string latest_x;
  const auto note = [](std::string& all, std::string& latest, double time, const std::string& now) {
    if (now != latest) all += latest.empty() ? " " + now : fmt::format(", {} {}", time, now);
    latest = now;
  };
  for (int row = 0; row < 12'000; ++row) {
    const double time = row + (row == 7'777 ? 0.25 : 0);
    const bool is_odd = random() % 2'000 == 0;
    const bool truth = random() % 3 == 0;
    const std::string number = fmt::format("{}.5", row > 9'000 ? 1 : random() % 50);
    text += is_odd ? fmt::format("{}, {}, \n", time, truth)
                   : fmt::format("{},{:d},{}\n", time, truth, number);
    note(p, latest_p, time, fmt::format("{}", truth));
    note(x, latest_x, time, is_odd ? "unknown" : number);
  }
  const bool is_same =
      stored_csv("state p\nstate x: real", text) == "[0, 12000) by rows" + p + x + ".";
  CHECK(is_same);
}
