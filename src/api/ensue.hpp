// Ensue as a C++ library: load a model, run it, and check its properties. It needs C++17 and the
// standard library, and is installed as <ensue/ensue.hpp>. docs/api.md is its manual.
//
//   auto model = ensue::api::Model::load("growth.ens", {{{"rate", 0.5}}});
//   double last = ensue::api::number(model.run()["size"].last());
//   bool is_sound = model.check().passed();
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace ensue::api {

/// As in `0.1.0`.
std::string_view version();

/// Bad input, or an error in a model. `what` is all that the program would print, with places.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Unknown or no value, a truth, an integer, a real, or the text of a term.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

/// An integer or a real as a real. Throws an Error for anything else.
double number(const Value& value);

/// What is changed in a model from outside, as by `--set` and `--end`.
struct Settings {
  std::map<std::string, Value> parameters = {};
  std::optional<double> end = {};
};

enum class Engine : std::uint8_t { automatic, events, native };

struct RunOptions {
  std::uint64_t seed = 0;
  Engine engine = Engine::automatic;
  unsigned threads = 0;  ///< At most this many; 0 for all cores.
  /// Called now and then with the share that is done. It may throw, to stop the run.
  std::function<void(double)> progress = {};
};

/// What is kept of a run, as by `--record`, `--every` and `--final`.
struct Recording {
  std::vector<std::string> patterns = {};  ///< With none, all that is not a fixed fact.
  std::uint32_t every = 0;                 ///< Steps. With 0, changes between steps are kept too.
  bool only_last = false;
};

/// What one atom holds over time.
struct Series {
  struct Change {
    double time;
    Value value;
  };

  std::string atom;             ///< Without spaces and without its value: `price(home)`.
  std::vector<Change> changes;  ///< Rising in time. Each holds until the next.

  /// The latest value that was recorded at or before a time. Throws an Error if there is none.
  const Value& at(double time) const;
  const Value& last() const { return changes.back().value; }
};

struct Trace {
  double start = 0;
  double end = 0;                     ///< It is not itself part of the run.
  Engine engine = Engine::automatic;  ///< The one that ran it.
  std::vector<Series> series;         ///< In the order of the columns of a CSV file.

  /// Throws an Error if the atom was not recorded.
  const Series& operator[](std::string_view atom) const;
};

enum class Verdict : std::uint8_t { holds, fails, undecided, error };

/// What became of one property.
struct Finding {
  std::string name;
  Verdict verdict = Verdict::error;
  bool is_as_expected = false;  ///< It holds; or it is marked `refuted`, and fails.
  bool is_vacuous = false;      ///< It holds only because its condition never occurred.
  /// Unless it holds: where it first goes wrong, and why.
  std::optional<double> time = {};
  std::map<std::string, Value> bindings = {};
  std::vector<std::string> reasons = {};
};

struct Report {
  std::vector<Finding> findings;
  std::map<std::string, Value> measures;
  std::string text;    ///< As `ensue check` prints it.
  std::string errors;  ///< Of the properties and measures that could not be computed.

  /// Whether every property is as expected, and nothing had an error.
  bool passed() const;
  /// Throws an Error if there is no such property.
  const Finding& operator[](std::string_view property) const;
};

/// One model serves one thread at a time; load another for each thread. All that can go wrong in a
/// model or a file throws an Error, after which the model can still be used.
class Model {
 public:
  /// Reads an .ens or .lt file.
  static Model load(const std::string& path, const Settings& settings = {});
  /// Reads text as if it were the file at `path`, which need not exist.
  static Model parse(std::string text, const Settings& settings = {},
                     const std::string& path = "model.ens");

  Model(Model&& other) noexcept;
  Model& operator=(Model&& other) noexcept;
  ~Model();

  /// As the program would print them; empty if there are none.
  std::string warnings() const;
  std::map<std::string, Value> parameters() const;

  Trace run(const RunOptions& options = {}, const Recording& recording = {});
  /// Checks the properties and computes the measures, on whatever runs they read.
  Report check(const RunOptions& options = {});
  /// The same, with a stored .csv, .json or .tr trace in the place of the model's own run.
  Report check_trace(const std::string& path, const RunOptions& options = {});

 private:
  struct Parts;
  explicit Model(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace ensue::api
