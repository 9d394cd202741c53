// Where text goes: a string in a test, a standard stream, or a file that appears whole or not at
// all.
#pragma once

#include <atomic>
#include <deque>
#include <string>
#include <string_view>

#include "base/source.hpp"

namespace ensue {

/// Nothing is buffered here, so write large pieces.
class Output {
 public:
  virtual ~Output() = default;
  /// Throws an Error that names the cause, such as a full disk or a closed pipe.
  virtual void write(std::string_view text) = 0;

  /// For text that is built up bit by bit: writes and empties it once it is large.
  void write_if_large(std::string& text) {
    if (text.size() < std::size_t{1} << 16) return;
    write(text);
    text.clear();
  }
};

class StringOutput : public Output {
 public:
  void write(std::string_view piece) override { text += piece; }

  std::string text;
};

class DescriptorOutput : public Output {
 public:
  DescriptorOutput(int descriptor, std::string name)
      : descriptor_(descriptor), name_(std::move(name)) {}
  void write(std::string_view text) override;

 protected:
  [[noreturn]] void fail() const;

  int descriptor_;
  std::string name_;
};

/// The files that one command writes. Each is a hidden draft beside its place until `commit`, so
/// an error or a signal leaves what was there before.
class OutputFiles {
 public:
  explicit OutputFiles(const Sources& inputs) : inputs_(inputs) {}

  /// Throws an Error if the path is an input, was opened already, or cannot be written.
  Output& open(const std::string& path);
  void commit();

  /// Makes Ctrl-C and its like remove all drafts before they end the process, and turns the signals
  /// for a closed pipe and an oversized file into errors of `write`. Only `main` calls it.
  static void handle_signals();

 private:
  class File : public DescriptorOutput {
   public:
    explicit File(const std::string& path);
    File(const File&) = delete;
    ~File() override;

    void close();
    void publish();
    static void remove_drafts();

    const std::string& name() const { return name_; }
    const std::string& place() const { return place_; }

   private:
    std::string place_;  ///< Absolute, with links followed.
    std::string draft_;  ///< Empty for a pipe or a device, which is written in place.
    std::atomic<File*> older_ = nullptr;
    static inline std::atomic<File*> newest_ = nullptr;
  };

  void refuse_input(const std::string& path) const;

  const Sources& inputs_;
  std::deque<File> files_;
};

/// The ending of a path in lower case, such as `.csv`.
std::string ending_of(const std::string& path);

}  // namespace ensue
