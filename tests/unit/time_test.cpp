#include "model/time.hpp"

#include <doctest/doctest.h>

#include "base/diagnostic.hpp"

using namespace ensue;

TEST_CASE("time: a real stands for the fraction that was meant") {
  CHECK(Time::of(Value::real(0.1)) == Time(1, 10));
  CHECK(Time::of(Value::real(0.1 + 0.2)) == Time(3, 10));
  CHECK(Time::of(Value::real(-1.0 / 3)) == Time(-1, 3));
  CHECK(Time::of(Value::real(1234567.000001)) == Time(1234567000001, 1000000));
  CHECK(Time::of(Value::real(1.4142135623730951)) == Time(14142135623731, 10000000000000));
}

TEST_CASE("time: a million tenths are exactly 100000") {
  Clock clock;
  clock.admit(Time(1, 10));
  clock.step = clock.ticks(Time(1, 10));
  CHECK(clock.text(clock.start_of(1'000'000)) == "100000");
}

TEST_CASE("time: overflow is an error") {
  Clock clock;
  clock.admit(Time(1, 1'000'000'000'000));
  CHECK_THROWS_AS(clock.ticks(1'000'000'000), Error);
  CHECK_THROWS_AS(Time(INT64_MAX) + 1, Error);
  CHECK_THROWS_AS(Time::of(Value::real(1e-30)), Error);
}
