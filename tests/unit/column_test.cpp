#include "trace/column.hpp"

#include <doctest/doctest.h>

#include <map>
#include <random>

namespace ensue {
namespace {

TEST_CASE("a column gives back every kind of value, on a beat or off it") {
  const std::vector values{Value(),
                           Value::truth(true),
                           Value::truth(false),
                           Value::real(-1.5e308),
                           Value::real(0.1),
                           Value::integer(-7),
                           Value::integer(INT64_MIN),
                           Value::integer(std::int64_t{1} << 47),
                           Value::term(none - 1)};
  std::mt19937_64 random(1);
  for (int round = 0; round < 200; ++round) {
    Column column({}, {});
    std::map<Tick, Value> expected{{INT64_MIN, {}}};
    Tick time = -20;
    for (int i = 0; i < 30; ++i) {
      time += round % 2 == 0 ? 3 : static_cast<Tick>(random() % 4);
      column.set(time, expected[time] = values[random() % values.size()]);
    }
    for (Tick tick = -25; tick < time + 5; ++tick) {
      const std::size_t entry = column.find(tick, random() % 40);
      REQUIRE(column.value(entry) == std::prev(expected.upper_bound(tick))->second);
    }
    column.forget();
    CHECK(column.size() == 1);
    CHECK(column.value(0) == expected[time]);
  }
}

TEST_CASE("a column of truths flips at the times that it is given") {
  std::mt19937_64 random(1);
  Column column({}, Value::truth(false));
  std::vector<Tick> times{0};
  while (times.size() < 400'000)
    times.push_back(times.back() + 1 + static_cast<Tick>(random() % 6));
  for (std::size_t i = 0; i < times.size(); i += 100) column.flip(std::span(times).subspan(i, 100));
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < times.size(); ++i) {
    wrong += column.value(column.find(times[i], i)) != Value::truth(i % 2 == 0) ? 1 : 0;
    wrong += column.value(column.find(times[i] - 1, i)) != Value::truth(i % 2 != 0) ? 1 : 0;
  }
  CHECK(wrong == 0);
}

TEST_CASE("flips and other values may come in any mixture") {
  std::mt19937_64 random(1);
  const std::array values{Value::truth(false), Value::truth(true), Value()};
  Column column({}, values[0]);
  std::vector<Value> expected{values[0]};
  while (expected.size() < 5'000) {
    if (expected.back().is_definite() && random() % 2 == 0) {
      std::vector<Tick> times(random() % 6);
      for (Tick& time : times) {
        expected.resize(expected.size() + (random() % 8), Value(expected.back()));
        time = std::ssize(expected);
        expected.push_back(Value::truth(expected.back().is_false()));
      }
      column.flip(times);
    } else {
      expected.resize(expected.size() + (random() % 2));
      expected.back() = values[random() % values.size()];
      column.set(std::ssize(expected) - 1, expected.back());
    }
  }
  std::vector<Value> found;
  found.reserve(expected.size());
  for (Tick time = 0; time < std::ssize(expected); ++time) {
    found.push_back(column.value(column.find(time)));
  }
  CHECK(found == expected);
}

}  // namespace
}  // namespace ensue
