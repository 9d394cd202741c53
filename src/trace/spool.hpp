// A list that is only appended to and read through, and that moves to disk once it is large.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace ensue {

/// A file in `TMPDIR` that has no name, so that nothing is left however the process ends. It is
/// made at the first write. Failures throw an Error.
class ScratchFile {
 public:
  ScratchFile() = default;
  ScratchFile(const ScratchFile&) = delete;
  ~ScratchFile();

  void append(std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

 private:
  int descriptor_ = -1;
};

template <class Entry>
  requires std::is_trivially_copyable_v<Entry>
class Spool {
 public:
  void add(const Entry& entry) {
    newest_.push_back(entry);
    if (newest_.size() < block_size) return;
    file_.append(std::as_bytes(std::span(newest_)));
    ++blocks_;
    newest_.clear();
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    std::vector<Entry> block(blocks_ > 0 ? block_size : 0);
    for (std::uint64_t i = 0; i < blocks_; ++i) {
      file_.read(i * block_size * sizeof(Entry), std::as_writable_bytes(std::span(block)));
      for (const Entry& entry : block) visit(entry);
    }
    for (const Entry& entry : newest_) visit(entry);
  }

 private:
  static constexpr std::size_t block_size = std::size_t{1} << 16;

  ScratchFile file_;
  std::uint64_t blocks_ = 0;
  std::vector<Entry> newest_;
};

}  // namespace ensue
