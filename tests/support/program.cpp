#include "support/program.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "cli/command.hpp"

namespace ensue::testing {

Reply run_ensue(const std::vector<std::string>& arguments,
                const std::map<std::string, std::string>& texts, std::size_t terminal_width) {
  StringOutput out;
  StringOutput err;
  const auto stream = [&](Output& output) {
    return terminal_width == 0 ? cli::Stream{output}
                               : cli::Stream{output, true, true, terminal_width};
  };
  cli::Session session{stream(out), stream(err)};
  for (const auto& [path, text] : texts) session.sources.add(path, text);
  const cli::Status status = cli::run_program(arguments, session);
  return {static_cast<int>(status), out.text, err.text};
}

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "ensue-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::write(const std::string& name, const std::string& text) const {
  std::ofstream(path_ / name, std::ios::binary) << text;
  return path_ / name;
}

std::string ScratchFolder::read(const std::string& name) const {
  Sources sources;
  return sources[sources.read(path_ / name)].text;
}

std::vector<std::string> ScratchFolder::names() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace ensue::testing
