// What a command is made of. It describes its options as data, so that only `program.cpp` needs the
// option parser, and it reaches the outside through a Session, so that a test can run it on
// strings.
//
// To add one, write a Command in a file of its own and list its maker here and in `program.cpp`.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/output.hpp"
#include "inquiry/model_file.hpp"

namespace ensue::cli {

enum class Status : std::uint8_t {
  done = 0,
  failed = 1,  ///< A property fails or is undecided, or traces differ.
  bad_input = 2,
};

struct Stream {
  Output& output;
  bool is_terminal = false;
  bool colour = false;
  std::size_t width = 100;

  void write(std::string_view text) const { output.write(text); }
};

struct Session {
  Stream out;
  Stream err;
  Sources sources = {};

  /// Renders them on standard error. An Error that leaves a command is reported this way too.
  void report(const Diagnostics& diagnostics) const;
  /// Reports its warnings too.
  ModelFile load(const std::string& path, const Overrides& overrides);
  /// Standard output for `-`, and otherwise one more of the files.
  Output& open(OutputFiles& files, const std::string& path) const {
    return path == "-" ? out.output : files.open(path);
  }
};

struct Option {
  enum class Count : std::uint8_t { at_most_one, one, any, at_least_one };

  /// `-o,--output`, or `MODEL` for an argument without a name.
  std::string names;
  /// What stands for its value in the help; empty for a flag and for an argument without a name.
  std::string value;
  std::string help;
  /// Called with each value in turn. It may throw an Error.
  std::function<void(const std::string&)> take;
  Count count = Count::at_most_one;
};

struct Manual {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::vector<std::string> examples;  ///< Whole command lines.
};

class Command {
 public:
  virtual ~Command() = default;
  /// Its options store their values in the command.
  virtual Manual manual() = 0;
  virtual Status execute(Session& session) = 0;
};

std::unique_ptr<Command> make_run();
std::unique_ptr<Command> make_check();
std::unique_ptr<Command> make_sweep();
std::unique_ptr<Command> make_equilibria();
std::unique_ptr<Command> make_fit();
std::unique_ptr<Command> make_why();
std::unique_ptr<Command> make_diff();
std::unique_ptr<Command> make_graph();
std::unique_ptr<Command> make_view();
std::unique_ptr<Command> make_convert();

/// The whole program, given its arguments without its own name.
Status run_program(const std::vector<std::string>& arguments, Session& session);

}  // namespace ensue::cli
