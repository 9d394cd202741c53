#include <doctest/doctest.h>
#include <netinet/in.h>
#include <unistd.h>

#include <cmath>
#include <random>
#include <sstream>
#include <utility>

#include "picture/markup.hpp"
#include "picture/path.hpp"
#include "picture/sheet.hpp"
#include "picture/sweep.hpp"
#include "support/program.hpp"
#include "view/peer.hpp"
#include "view/server.hpp"

namespace ensue::testing {
namespace {

bool says(const std::string& text, std::string_view part) { return text.find(part) != text.npos; }

std::size_t times_said(const std::string& text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::string drawn(const std::map<std::string, std::string>& files,
                  std::vector<std::string> options = {}, const std::string& name = "p.svg") {
  const ScratchFolder folder;
  options.insert(options.begin(), {"run", files.begin()->first, "-o", folder / name});
  const Reply reply = run_ensue(options, files);
  REQUIRE_MESSAGE(reply.status == 0, reply.err);
  return folder.read(name);
}

using Corners = std::vector<std::pair<double, double>>;

Corners corners_of(const std::string& outline) {
  Corners corners;
  std::istringstream in(outline);
  char command = 0;
  for (double x = 0, y = 0; in >> command >> x >> y;) corners.emplace_back(x, y);
  return corners;
}

Corners first_curve(const std::string& svg) {
  const std::size_t from = svg.find(" d=\"", svg.find(picture::Pen::number(0).attributes())) + 4;
  return corners_of(svg.substr(from, svg.find('"', from) - from));
}

const std::string ramp = R"(param rate = 1
state x: real
initially: x(0)
rule r: x(V) -> x(V + rate)
run fast = this with rate = 3
)";

TEST_CASE("svg: peaks of one step outlast the thinning of a million") {
  const std::string svg = drawn({{"m.ens", R"(time from 0 to 1000000
define x = if time = 250001 then 100 else if time = 750001 then -100 else sin(time)
)"}});
  CHECK(svg.size() < 60'000);
  Corners corners = first_curve(svg);
  const double left = corners.front().first;
  const double width = corners.back().first - left;
  std::ranges::sort(corners, {}, &Corners::value_type::second);
  CHECK((corners.front().first - left) / width == doctest::Approx(0.25).epsilon(0.001));
  CHECK((corners.back().first - left) / width == doctest::Approx(0.75).epsilon(0.001));
  CHECK(corners.back().second - corners.front().second == doctest::Approx(230));
}

TEST_CASE("svg: a simplified line stays close to every point") {
  std::mt19937 random(1);
  picture::Path path;
  std::vector<double> heights{0};
  for (int x = 1; x < 2000; ++x) {
    heights.push_back((30 * std::sin(x / 90.0)) + (random() % 50 == 0 ? 4 : 0));
  }
  for (std::size_t x = 0; x < heights.size(); ++x) path.line_to(static_cast<double>(x), heights[x]);
  const Corners corners = corners_of(path.finish());
  CHECK(corners.size() < 400);
  CHECK(corners.back().first == 1999);
  double worst = 0;
  for (std::size_t i = 1; i < corners.size(); ++i) {
    const auto [left, from] = corners[i - 1];
    const auto [right, to] = corners[i];
    for (auto x = static_cast<std::size_t>(left); static_cast<double>(x) <= right; ++x) {
      const double share = (static_cast<double>(x) - left) / (right - left);
      worst = std::max(worst, std::abs(std::lerp(from, to, share) - heights[x]));
    }
  }
  CHECK(worst < 0.2);
}

TEST_CASE("svg: few steps are stairs, and a curve breaks where it has no value") {
  const std::string svg = drawn({{"m.ens", R"(time from 0 to 4
state x: real
input from 0 to 1: x(1)
input from 1 to 2: x(2)
input from 3 to 4: x(1)
)"}});
  const Corners corners = first_curve(svg);
  REQUIRE(corners.size() == 6);
  CHECK(corners[0].second == corners[1].second);
  CHECK(corners[1].first == corners[2].first);
  CHECK(corners[4].first - corners[3].first ==
        doctest::Approx(corners[1].first - corners[0].first).epsilon(0.01));
}

TEST_CASE("svg: any finite numbers can be drawn") {
  for (const char* formula : {"(time - 50) * 3e306", "1 + time * 1e-17", "time * 1e-320",
                              "0 * time", "1e15 + time", "-1e-7 * time"}) {
    CAPTURE(formula);
    const std::string svg = drawn({{"m.ens", std::string("define x = ") + formula}});
    CHECK(!says(svg, "nan"));
    CHECK(!says(svg, "inf"));
    CHECK(first_curve(svg).size() >= 2);
  }
}

TEST_CASE("svg: hundreds of atoms are rows and a bundle, and more are owned up to") {
  const std::string model = R"(param n = 150
sort Cell = 1..n
define on(I: Cell) = time > I
define level(I: Cell) = I * time
)";
  const std::string svg = drawn({{"m.ens", model}});
  CHECK(times_said(svg, ">on(") == 150);
  CHECK(says(svg, "level: 150 atoms, from level(1) to level(150)"));
  CHECK(!says(svg, "Only"));
  CHECK(says(drawn({{"m.ens", model}}, {"--set", "n=1000", "--record", "level"}),
             "Only 400 atoms are drawn"));
}

TEST_CASE("svg: runs are overlaid by parameter, seed, name and file") {
  const std::string svg = drawn({{"m.ens", ramp}, {"other.ens", "define x = 5 + 0 * time"}},
                                {"--overlay", "rate=2", "--overlay", "seed=4", "--overlay", "fast",
                                 "--overlay", "other.ens"});
  for (const char* name :
       {">rate = 1, seed = 0<", ">rate = 2<", ">seed = 4<", ">fast<", ">other<", ">300<"}) {
    CHECK_MESSAGE(says(svg, name), name);
  }
  CHECK(times_said(svg, ">x<") == 1);
  CHECK(times_said(svg, picture::Pen::number(4).attributes()) == 2);
}

TEST_CASE("svg: a file that only compares runs draws them all") {
  const std::string svg = drawn(
      {{"both.ens", "run slow = \"m.ens\"\nrun quick = \"m.ens\" with rate = 2"}, {"m.ens", ramp}});
  CHECK(says(svg, ">slow<"));
  CHECK(says(svg, ">quick<"));
  CHECK(!says(svg, ">both<"));
}

TEST_CASE("svg: a bad overlay is refused, and leaves no file") {
  const ScratchFolder folder;
  const auto complaint = [&](const std::string& overlay, const std::string& output) {
    const Reply reply =
        run_ensue({"run", "m.ens", "--overlay", overlay, "-o", folder / output}, {{"m.ens", ramp}});
    CHECK(reply.status == 2);
    return reply.err;
  };
  CHECK(says(complaint("fsat", "p.svg"), "did you mean `fast`"));
  CHECK(says(complaint("rte=2", "p.svg"), "did you mean `rate`"));
  CHECK(says(complaint("rate=2", "p.csv"), "needs a picture"));
  CHECK(folder.names().empty());
}

TEST_CASE("pictures are the same on both engines") {
  for (const char* name : {"p.svg", "p.html"}) {
    CHECK(drawn({{"m.ens", ramp}}, {"--end", "9000", "--engine", "events"}, name) ==
          drawn({{"m.ens", ramp}}, {"--end", "9000", "--engine", "native"}, name));
  }
}

TEST_CASE("markup: text stays text, and well-formed") {
  CHECK(picture::escaped("<a b=\"c\">&'\x01\xff\uffff") ==
        "&lt;a b=&quot;c&quot;&gt;&amp;&#39;���");
  CHECK(picture::escaped_lines("a<\r\nb") == "a&lt;\nb");
  CHECK(picture::ems_of(picture::fitted(std::string(100'000, 'W'), 20)) <= 20);
}

picture::Varied counted(const std::string& name, int count) {
  picture::Varied varied{name, {}};
  for (int i = 0; i < count; ++i) {
    varied.labels.push_back(std::to_string(i));
    varied.numbers.push_back(i);
  }
  return varied;
}

TEST_CASE("sweep picture: the longest parameter goes across, and seeds are averaged") {
  picture::SweepPicture sweep({counted("a", 3), {"mode", {"up", "down"}}}, {{"peak"}});
  for (std::size_t point = 0; point < 6; ++point) {
    for (const double sign : {-1.0, 1.0}) {
      // The means of `up` lie on a line, although its single runs do not.
      const auto mean = static_cast<double>(point % 2 == 0 ? point : 0);
      sweep.add(point, std::vector{mean + (point == 2 ? sign : 0)});
    }
  }
  const std::string svg = sweep.svg();
  CHECK(says(svg, "peak: mean and range over seeds"));
  CHECK(says(svg, "mode = down"));
  const Corners corners = first_curve(svg.substr(svg.find("mode = down")));
  REQUIRE(corners.size() == 2);
  CHECK(corners[0].second - corners[1].second == doctest::Approx(190));
}

TEST_CASE("sweep picture: an outcome without numbers gets a note, not an empty panel") {
  picture::SweepPicture sweep({counted("a", 3)}, {{"mood"}});
  CHECK(says(sweep.svg(), "mood is not drawn"));
}

TEST_CASE("sweep picture: two long parameters make a heat map of bounded size") {
  picture::SweepPicture sweep({counted("a", 400), counted("b", 400)}, {{"safe", true}});
  for (std::size_t point = 4000; point < 160'000; ++point) sweep.add(point, std::vector{1.0});
  const std::string svg = sweep.svg();
  CHECK(says(svg, "White cells have no value"));
  CHECK(svg.size() < 800'000);
  CHECK_THROWS_AS(
      picture::SweepPicture({counted("a", 99), counted("b", 99), counted("c", 99)}, {{"x"}}),
      Error);
  CHECK_THROWS_AS(picture::SweepPicture({counted("a", 2)}, {}), Error);
}

TEST_CASE("view: only requests that are addressed to the server are answered") {
  view::Server server("m.ens", {});
  const auto status = [&](const char* host, const char* origin) {
    return server.answer({"GET", "/", host, origin}, 8000).status;
  };
  CHECK(status("127.0.0.1:8000", "") == 200);
  CHECK(status("LocalHost:8000", "http://localhost:8000") == 200);
  for (const char* host : {"", "127.0.0.1", "127.0.0.1:80001", "localhost.other.test:8000"}) {
    CHECK(status(host, "") == 403);
  }
  for (const char* origin : {"null", "http://127.0.0.1:8001", "http://other.test"}) {
    CHECK(status("127.0.0.1:8000", origin) == 403);
  }
  CHECK(server.answer({"GET", "/run", "localhost:8000"}, 8000).status == 404);
}

TEST_CASE("view: a connection is known by its user, and another user's is refused") {
  const auto bound = [](int descriptor) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    REQUIRE(bind(descriptor, reinterpret_cast<sockaddr*>(&address), size) == 0);
    getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size);
    return address;
  };
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address = bound(listener);
  const int port = ntohs(address.sin_port);
  const int client_port = ntohs(bound(client).sin_port);
  REQUIRE(listen(listener, 1) == 0);
  REQUIRE(connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  view::Server server("m.ens", {});
  const view::Request request{.method = "GET",
                              .path = "/",
                              .host = "localhost:" + std::to_string(port),
                              .client_port = client_port};
  CHECK(view::users_connecting(client_port, port) == std::vector{geteuid()});
  CHECK(server.answer(request, port).status == 200);
  // Only root can give its socket away.
  if (fchown(client, geteuid() + 1, -1) == 0) CHECK(server.answer(request, port).status == 403);
  close(client);
  close(listener);
}

TEST_CASE("view: a job is cancelled by a later request of its own page alone") {
  std::vector<view::Request> meanwhile;
  const auto request = [](const char* path, const char* page, const char* serial) {
    return view::Request{
        "POST", path, "localhost:1", "", {{"page", page}, {"serial", serial}, {"job", "run"}}};
  };
  view::Server* self = nullptr;
  view::Server server("m.ens", {[&](const view::Job& job) {
                        for (const view::Request& other : std::exchange(meanwhile, {}))
                          self->answer(other, 1);
                        job.progress(0.5);
                        return "done";
                      }});
  self = &server;
  const auto result_after = [&](const view::Request& other) {
    meanwhile = {other};
    return server.answer(request("/run", "a", "5"), 1).body;
  };
  CHECK(result_after(request("/cancel", "b", "6")) == "done");
  CHECK(result_after(request("/run", "a", "4")) == "done");
  CHECK(result_after(request("/cancel", "a", "6")).empty());
  CHECK(result_after(request("/run", "a", "6")).empty());
}

}  // namespace
}  // namespace ensue::testing
