#include <doctest/doctest.h>

#include "engine/world/timetable.hpp"
#include "resolve/load.hpp"

namespace ensue {
namespace {

// The model, with its one setting turned into a table of these integers.
Model with_table(const std::string& text, const std::vector<std::int64_t>& cells) {
  Sources sources;
  sources.add("test.ens", text);
  Model model = load_ens(sources, "test.ens");
  Setting& setting = model.settings.at(0);
  setting.condition = model.add_constant(Value::truth(true));
  setting.loaded = true;
  for (const VariableId id : setting.variables) model.variables[id].sort = Sorts::integers;
  LoadedRows& rows = setting.rows;
  rows.columns.assign(setting.variables.size(), {Sorts::integers});
  rows.size = cells.size() / rows.columns.size();
  rows.stretches = {{0, 2}};
  for (std::size_t i = 0; i < cells.size(); ++i) {
    rows.columns[i % rows.columns.size()].values.push_back(Value::integer(cells[i]));
  }
  return model;
}

TEST_CASE("a table of facts sets its rows and nothing else") {
  const Model model = with_table("state edge(1..9, 1..9)\nfact edge(I, J)", {1, 2, 7, 7, 1, 2});
  const Plan plan(model);
  World world(plan, 0);
  CHECK(prepare(world).inputs.empty());
  const Relation& edge = world.relation(0);
  CHECK(edge.rows().capacity() == 2);
  CHECK(edge.read(std::vector{Value::integer(1), Value::integer(2)}).is_true());
  CHECK(edge.read(std::vector{Value::integer(2), Value::integer(1)}).is_false());
}

TEST_CASE("rows of a table that disagree are a conflict") {
  const Model model = with_table("state level(1..9): 1..9\nfact level(I, V)", {1, 2, 1, 3});
  const Plan plan(model);
  World world(plan, 0);
  CHECK_THROWS_WITH(prepare(world), doctest::Contains("`level(1)` is both 3 and 2"));
}

TEST_CASE("each row of a table may have its own interval") {
  const Model model =
      with_table("state on(1..9)\ninput from I to I + 2: on(I) for I in 1..9", {3, 8});
  const Plan plan(model);
  World world(plan, 0);
  const Timetable timetable = prepare(world);
  REQUIRE(timetable.inputs.size() == 2);
  CHECK(timetable.inputs[0].from == 3);
  CHECK(timetable.inputs[1].to == 10);
}

}  // namespace
}  // namespace ensue
