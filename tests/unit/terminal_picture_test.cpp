#include <doctest/doctest.h>

#include <sstream>

#include "base/text.hpp"
#include "support/program.hpp"

using namespace ensue;
using namespace ensue::testing;

namespace {

std::string terminal_picture(const std::string& model, const std::string& path = "m.ens") {
  const Reply reply = run_ensue({"run", path}, {{path, model}});
  CHECK_MESSAGE(reply.status == 0, reply.err);
  return reply.out;
}

bool draws_text(const std::string& picture, const std::string& part) {
  return picture.find(part) != std::string::npos;
}

}  // namespace

TEST_CASE("picture: bars and names on one time axis") {
  const std::string picture = terminal_picture(R"(time from 0 to 4
sort Place = {park}
state raining
state alarm open
state at: Place
input from 1 to 2: raining & at(park)
input from 3 to 4: alarm
show raining, alarm, at
)");
  CHECK(picture.starts_with("   raining │" + repeated("·", 21) + "▐" + repeated("█", 21) +
                            repeated("·", 43) + "\n     alarm │" + repeated(" ", 64) + "▐" +
                            repeated("█", 21) + "\n        at │" + repeated(" ", 21) + "├park───"));
  CHECK(draws_text(picture, "\n      time  0 "));
  CHECK(picture.ends_with("█ true  · false  blank: unknown\n"));
}

TEST_CASE("picture: the paper's model shows its learning curve") {
  const Reply reply = run_ensue({"run", ENSUE_SOURCE_DIR "/models/induced_feelings/hebbian.ens"});
  CHECK(draws_text(reply.out, "━ has_connection_strength(srs(w),preparation(b))  ends at 0.7232"));
  CHECK(!draws_text(reply.out, "sensor_state"));
  CHECK(!draws_text(reply.out, "\033"));
}

TEST_CASE("picture: one step in a billion is not lost") {
  const std::string picture = terminal_picture(R"(time from 0 to 1000000000
state x: real default 0
state blip
input from 500000001 to 500000002: x(70) & blip
input from 999999999 to 1000000000: x(-3)
)");
  for (const char* part : {" 70 ┤", " -3 ┤", "·▒·", "ends at -3"}) CHECK(draws_text(picture, part));
}

TEST_CASE("picture: many atoms and long names fit the width") {
  const std::string name = repeated("long_", 40);
  const std::string picture = terminal_picture(
      "sort N = 1..500\ndefine wave(I: N) = time mod I\n"
      "define " +
      name + "(I: N) = I > 390 & time > 50");
  std::istringstream lines(picture);
  for (std::string line; std::getline(lines, line);) CHECK(width_of(line) <= 100);
  CHECK(draws_text(picture, "long_(391)"));
  CHECK(draws_text(picture, " 0 … 9\n"));
  CHECK(picture.ends_with("Only 48 atoms are drawn; choose others with --record.\n"));
}

TEST_CASE("picture: extreme, constant and missing numbers") {
  const std::string picture = terminal_picture(R"(state huge: real default -1.7e308
state fixed: real default 2.5
state missing: real
input from 1 to 2: huge(1.7e308)
)");
  for (const char* part : {"-1.7e+308 ┤", "fixed │├2.5───", "missing │\n"}) {
    CHECK_MESSAGE(draws_text(picture, part), picture);
  }
}

TEST_CASE("picture: on a colour terminal, curves of one state share a panel") {
  const std::string picture =
      run_ensue({"run", "m.ens"}, {{"m.ens", "sort N = 1..2\ndefine x(I: N) = I * time"}}, 60).out;
  CHECK(picture.find("x(2)") < picture.find("┤"));
  CHECK(draws_text(picture, "\033[38;5;172m"));
}

TEST_CASE("picture: an old file's hints choose the atoms, and each trace is drawn") {
  const std::string picture = terminal_picture(R"(sortdef(s, [a, b]). model(m(x:s)).
interval(0, 5, and(seen(x), seen(secret), other)).
display(_, show_atoms(seen(_))). display(_, no_show_atoms(seen(secret))).)",
                                               "m.lt");
  CHECK(picture.starts_with("m(a)\n   seen(a) │██"));
  CHECK(draws_text(picture, "\nm(b)\n"));
  CHECK(!draws_text(picture, "secret"));
  CHECK(!draws_text(picture, "other"));
}
