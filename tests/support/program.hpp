// Runs the whole program in this process, on strings.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace ensue::testing {

struct Reply {
  int status;
  std::string out;
  std::string err;
};

/// `texts` are read in place of the files at their paths. With `terminal_width`, both streams are
/// colour terminals that wide.
Reply run_ensue(const std::vector<std::string>& arguments,
                const std::map<std::string, std::string>& texts = {},
                std::size_t terminal_width = 0);

/// A new folder, which goes with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string operator/(const std::string& name) const { return path_ / name; }
  /// Returns the path.
  std::string write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;
  /// Sorted, hidden ones too.
  std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

}  // namespace ensue::testing
