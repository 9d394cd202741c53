// `ensue fit` finds the values from which its data were made.
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "support/leadsto.hpp"
#include "support/program.hpp"

using namespace ensue::testing;

namespace {

const std::string line_model = R"(
time from 0 to 10
param slope = 0.5 within [0, 3]
param offset = 1.0
param twin = 0.0
param cells = 2
param onset = 30.0 within [0, 40]
sort Cell = 1..cells
define y = slope * time + offset + twin
define many = count(I for I in Cell)
define late = time > onset
)";

Reply fit_of_line(const std::string& data, const std::string& free, Lines options = {}) {
  options.insert(options.begin(), {"fit", "m.ens", "--data", "seen.csv", "--free", free});
  return run_ensue(options, {{"m.ens", line_model}, {"seen.csv", data}});
}

nlohmann::json estimates_of_line(const std::string& data, const std::string& free) {
  return nlohmann::json::parse(fit_of_line(data, free, {"--format", "json"}).out)["parameters"];
}

}  // namespace

TEST_CASE("fit: known parameters come back from noisy data with irregular times and gaps") {
  const std::string model = ENSUE_SOURCE_DIR "/models/induced_feelings/hebbian.ens";
  const auto trace_with = [&](Lines options) {
    options.insert(options.begin(), {"run", model, "--record", "feeling", "--record",
                                     "has_connection_strength(srs(w),_)", "-o", "-"});
    return split(run_ensue(options).out, '\n');
  };
  const Lines truth =
      trace_with(split("--end 400 --set beta=0.7 --set gamma=0.15 --set eta=0.1", ' '));
  std::mt19937 random(1);
  std::normal_distribution noise(0.0, 0.01);
  std::string data = truth[0] + '\n';
  std::map<std::pair<std::size_t, std::size_t>, double> seen;
  for (std::size_t row = 1; row < truth.size(); row += 1 + (random() % 7)) {
    const Lines cells = split(truth[row], ',');
    data += cells[0] + ".25";
    for (const std::size_t column : {1, 2}) {
      const std::string text = std::to_string(std::stod(cells[column]) + noise(random));
      const bool is_gap = random() % 5 == 0;
      if (!is_gap) seen[{row, column}] = std::stod(text);
      data += is_gap ? "," : ',' + text;
    }
    data += '\n';
  }
  const auto fit_with = [&](const std::string& threads) {
    return run_ensue({"fit", model, "--end", "400", "--data", "seen.csv", "--free",
                      "beta,gamma,eta", "--threads", threads, "--format", "json"},
                     {{"seen.csv", data}})
        .out;
  };
  const std::string text = fit_with("1");
  CHECK(fit_with("2") == text);
  const auto fit = nlohmann::json::parse(text);
  const std::map<std::string, double> known{{"beta", 0.7}, {"gamma", 0.15}, {"eta", 0.1}};
  REQUIRE(fit["parameters"].size() == 3);
  for (const auto& estimate : fit["parameters"]) {
    const double value = known.at(estimate["name"]);
    const double error = estimate["standard_error"];
    CHECK(error < value / 20);
    CHECK(std::abs(estimate["value"].get<double>() - value) < 3.5 * error);
  }

  // The options that it prints give the error that it prints.
  const Lines again = trace_with(split(fit["options"], ' '));
  double squares = 0;
  for (const auto& [place, value] : seen) {
    squares += std::pow(std::stod(split(again[place.first], ',')[place.second]) - value, 2);
  }
  CHECK(fit["observations"] == seen.size());
  CHECK(fit["error"].get<double>() ==
        doctest::Approx(std::sqrt(squares / static_cast<double>(seen.size()))).epsilon(1e-12));
}

TEST_CASE("fit: a line has the values and standard errors of linear regression") {
  const auto found = estimates_of_line("time,y\n0,1\n1,3\n2,4\n3,8\n", "slope,offset");
  CHECK(found[0]["value"].get<double>() == doctest::Approx(2.2));
  CHECK(found[1]["value"].get<double>() == doctest::Approx(0.7));
  CHECK(found[0]["standard_error"].get<double>() == doctest::Approx(std::sqrt(0.9 / 5)));
  CHECK(found[1]["standard_error"].get<double>() == doctest::Approx(std::sqrt(0.9 * 0.7)));
}

TEST_CASE("fit: a value on its bound says so, and late data make the run longer") {
  const Lines lines = split(fit_of_line("time,y\n0,1\n20,81\n", "slope").out, '\n');
  CHECK(lines.front() == "slope = 3  on its upper bound");
  CHECK(lines.back() == "--set slope=3 --end 21");
  CHECK(estimates_of_line("time,y\n0,1\n5,-4\n", "slope")[0]["bound"] == "lower");
}

TEST_CASE("fit: parameters that the data cannot tell apart are not determined") {
  const auto found = estimates_of_line("time,y\n0,1\n1,3\n2,4\n3,8\n", "slope,offset,twin");
  CHECK(found[0]["determined"] == true);
  CHECK(found[1]["determined"] == false);
  CHECK(found[2]["determined"] == false);
}

TEST_CASE("fit: a count and a time of onset, which have no slope") {
  const auto found = estimates_of_line(
      "time,y,many,late\n0,9,5,no\n5,2,,no\n7,30,5,yes\n20,4,,yes\n", "slope,offset,cells,onset");
  CHECK(found[2]["value"] == 5);
  CHECK(found[3]["value"] >= 5);
  CHECK(found[3]["value"] < 7);
}

TEST_CASE("fit: a whole number is determined if neither neighbour fits as well") {
  const auto first_line = [](const std::string& model, const std::string& data) {
    const Reply reply =
        run_ensue({"fit", "m.ens", "--data", "seen.csv", "--free", "n"},
                  {{"m.ens", "time from 0 to 9\nparam n = 1 within [0, 8]\n" + model},
                   {"seen.csv", "time,y\n" + data}});
    return split(reply.out + reply.err, '\n').front();
  };
  const std::string open = "  not determined: nearby values fit as well";
  for (const char* model :
       {"define y = time >= n", "define y = time + 1 > n", "state y\ninput from n: y",
        "define y = time >= floor(n)", "state x\nstate y\ninput from 0: x\nrule r: x ->[n] y"}) {
    INFO(model);
    CHECK(first_line(model, "2,0\n3,0\n4,1\n5,1\n") == "n = 4");
    CHECK(first_line(model, "2,0\n5,1\n").ends_with(open));
  }
  const std::string cells = "sort Cell = 1..n\nfunction many = count(I for I in Cell)\n";
  CHECK(first_line(cells + "define y = sqrt(4 - many)", "0,0\n") == "n = 4");
  CHECK(first_line(cells + "define y = max(many, 4)", "0,4\n").ends_with("fit as well"));
}

TEST_CASE("fit: a frequency, among many local minima") {
  const std::map<std::string, std::string> model{
      {"m.ens", "param w = 1.0 within [0, 3]\ndefine s = sin(w * time)"}};
  auto texts = model;
  texts["seen.csv"] = run_ensue({"run", "m.ens", "--set", "w=0.37", "-o", "-"}, model).out;
  CHECK(run_ensue({"fit", "m.ens", "--data", "seen.csv", "--free", "w"}, texts)
            .out.ends_with("--set w=0.37\n"));
}

TEST_CASE("fit: a constant of an .lt file") {
  const Reply reply = run_ensue({"fit", "m.lt", "--data", "seen.csv", "--free", "keep"},
                                {{"m.lt",
                                  "end_time(9).\nconstant(keep, 0.9).\ninterval(0, 1, x(a, 8)).\n"
                                  "leadsto([v:real], x(a, v), x(a, v * keep), efgh(0, 0, 1, 1))."},
                                 {"seen.csv", "time,x(a)\n1,4\n3.5,1\n"}});
  CHECK(reply.out.ends_with("--set keep=0.5\n"));
}

TEST_CASE("fit: data as people save them give the result of clean ones") {
  const std::string clean = fit_of_line("time,y\n0,1.5\n2.5,4\n7,9.25\n", "slope,offset").out;
  CHECK(clean.find("(3 observations") != std::string::npos);
  for (const char* data : {"\xEF\xBB\xBFTime;Y\r\n7;9,25\r\n0;1,5\r\n3;NA\r\n2,5;4\r\n;\r\n",
                           "Trial one\n\nt\ty\tremark\n0\t1.5\tok\n2.5\t4\t\n7\t9.25\tlate"}) {
    CHECK(fit_of_line(data, "slope,offset").out == clean);
  }
}

TEST_CASE("fit: bad input is refused with its cause") {
  const std::vector<Lines> cases{
      {"time,y\n1,2\n", "slop", "did you mean `slope`?"},
      {"time,y\n1,2\n", "slope,slope", "named twice"},
      {"time,y\n1,2\n2,x\n", "slope", "row 3, column `y`: `x` is not a number"},
      {"time,y\n-1,2\n", "slope", "before the run starts"},
      {"time,y\n,2\n", "slope", "the time is missing"},
      {"time,y\n1,\n", "slope", "has no observations"},
      {"time,mny\n1,2\n", "slope", "did you mean `many`?"},
      {"when,y\n1,2\n", "slope", "no column `time`"},
      {"time,y\n1,1e200\n", "slope", "too large to square"}};
  for (const Lines& each : cases) {
    const Reply reply = fit_of_line(each[0], each[1]);
    INFO(reply.err);
    CHECK(reply.status == 2);
    CHECK(reply.err.find(each[2]) != std::string::npos);
  }
}
