// The texts that a user gave us, and places in them.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

namespace ensue {

using FileId = std::uint32_t;
inline constexpr FileId no_file = UINT32_MAX;

/// The bytes [begin, end) of a file. The default is no place at all.
struct Span {
  FileId file = no_file;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  auto operator<=>(const Span&) const = default;
};

struct SourceFile {
  std::string path;
  std::string text;
};

/// Every file read for one command. It outlives models, so that their errors can quote it.
class Sources {
 public:
  /// Registers text under a path, without a leading byte-order mark. `read` finds it there, so
  /// tests need no disk.
  FileId add(std::string path, std::string text);

  /// Reads a file, or returns the id that it already has under any spelling of its path.
  /// Throws an Error that points at `named_at`.
  FileId read(const std::string& path, Span named_at = {});

  /// Whether `read` would find something there, on disk or not.
  bool exists(const std::string& path) const;

  const SourceFile& operator[](FileId file) const { return files_[file]; }
  std::string_view text(Span span) const;
  auto begin() const { return files_.begin(); }
  auto end() const { return files_.end(); }

 private:
  std::deque<SourceFile> files_;
  /// By the path as it was given, and by its one true spelling.
  std::unordered_map<std::string, FileId> ids_;
};

}  // namespace ensue
