#include "base/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <utility>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace ensue {
namespace {

namespace fs = std::filesystem;

constexpr std::array stopping_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

/// While it lives, a signal to stop has to wait.
class Uninterrupted {
 public:
  Uninterrupted() {
    sigset_t blocked;
    sigemptyset(&blocked);
    for (const int signal : stopping_signals) sigaddset(&blocked, signal);
    pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// Renaming onto a link would replace the link, and not the file that it stands for.
fs::path place_of(const std::string& path) {
  std::error_code failure;
  const fs::path whole = fs::absolute(path, failure);
  const fs::path place = fs::weakly_canonical(whole, failure);
  return failure ? whole : place;
}

}  // namespace

void DescriptorOutput::write(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
}

void DescriptorOutput::fail() const {
  const char* cause = errno == EPIPE ? "its reader closed the pipe" : std::strerror(errno);
  throw Error({}, fmt::format("cannot write {}: {}", name_, cause));
}

OutputFiles::File::File(const std::string& path)
    : DescriptorOutput(-1, path), place_(place_of(path)) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail();
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail();
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) fail();
  const Uninterrupted uninterrupted;
  for (unsigned attempt = 0; descriptor_ < 0; ++attempt) {
    draft_ = fs::path(place_).replace_filename(fmt::format(".ensue-{}-{}", getpid(), attempt));
    descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) fail();
  }
  if (exists) fchmod(descriptor_, old.st_mode & 0777);
  older_ = newest_.load();
  newest_ = this;
}

OutputFiles::File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (draft_.empty()) return;
  unlink(draft_.c_str());
  std::atomic<File*>* link = &newest_;
  while (*link != this) link = &link->load()->older_;
  *link = older_.load();
}

void OutputFiles::File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void OutputFiles::File::publish() {
  if (!draft_.empty() && std::rename(draft_.c_str(), place_.c_str()) != 0) fail();
}

void OutputFiles::File::remove_drafts() {
  for (const File* file = newest_; file != nullptr; file = file->older_) {
    unlink(file->draft_.c_str());
  }
}

void OutputFiles::refuse_input(const std::string& path) const {
  for (const SourceFile& input : inputs_) {
    std::error_code ignored;
    if (fs::equivalent(input.path, path, ignored)) {
      throw Error({}, fmt::format("cannot write {}: it is an input of this command", path),
                  "choose another name for the output");
    }
  }
}

Output& OutputFiles::open(const std::string& path) {
  refuse_input(path);
  for (const File& file : files_) {
    if (file.place() == place_of(path)) {
      throw Error({}, fmt::format("{} is named as an output twice", path));
    }
  }
  return files_.emplace_back(path);
}

void OutputFiles::commit() {
  for (File& file : files_) {
    // More inputs may have been read since it was opened.
    refuse_input(file.name());
    file.close();
  }
  const Uninterrupted uninterrupted;
  for (File& file : files_) file.publish();
  files_.clear();
}

void OutputFiles::handle_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const auto stop = [](int signal) {
    File::remove_drafts();
    // Ending by the signal itself tells a shell to stop its loop too.
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  };
  for (const int signal : stopping_signals) {
    const bool was_ignored = std::signal(signal, stop) == SIG_IGN;
    if (was_ignored && signal == SIGHUP) std::signal(signal, SIG_IGN);  // Under `nohup`.
  }
}

std::string ending_of(const std::string& path) {
  return lower_case(fs::path(path).extension().string());
}

}  // namespace ensue
