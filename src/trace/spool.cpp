#include "trace/spool.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/diagnostic.hpp"
#include "base/output.hpp"

namespace ensue {
namespace {

std::string scratch_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

[[noreturn]] void scratch_failure(std::string_view verb) {
  const char* cause = std::strerror(errno);
  throw Error({},
              fmt::format("cannot {} a temporary file in {}: {}", verb, scratch_folder(), cause),
              "set TMPDIR to another folder");
}

}  // namespace

ScratchFile::~ScratchFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void ScratchFile::append(std::span<const std::byte> bytes) {
  if (descriptor_ < 0) {
    std::string path = scratch_folder() + "/ensue-XXXXXX";
    descriptor_ = mkstemp(path.data());
    if (descriptor_ < 0) scratch_failure("make");
    unlink(path.c_str());
  }
  DescriptorOutput(descriptor_, "a temporary file in " + scratch_folder())
      .write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

void ScratchFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  const ssize_t size = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (size != static_cast<ssize_t>(bytes.size())) scratch_failure("read");
}

}  // namespace ensue
