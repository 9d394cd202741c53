#include "base/source.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/diagnostic.hpp"
#include "base/limits.hpp"
#include "base/output.hpp"

namespace ensue {
namespace {

// A run writes a .tr file of any size. The limit for those is what the places in a Span allow.
std::size_t most_bytes_of(const std::string& path) {
  return ending_of(path) == ".tr" ? std::size_t{2} << 30 : limits::source_bytes;
}

std::string true_spelling(const std::string& path) {
  std::error_code failure;
  const std::filesystem::path place = std::filesystem::canonical(path, failure);
  return failure ? path : place.string();
}

}  // namespace

FileId Sources::add(std::string path, std::string text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  const auto id = static_cast<FileId>(files_.size());
  if (ids_.try_emplace(path, id).second) ids_.try_emplace(true_spelling(path), id);
  files_.push_back({std::move(path), std::move(text)});
  return id;
}

bool Sources::exists(const std::string& path) const {
  std::error_code ignored;
  return ids_.contains(path) || std::filesystem::symlink_status(path, ignored).type() !=
                                    std::filesystem::file_type::not_found;
}

FileId Sources::read(const std::string& path, Span named_at) {
  auto known = ids_.find(path);
  if (known == ids_.end()) known = ids_.find(true_spelling(path));
  if (known != ids_.end()) return known->second;
  const auto refuse = [&](std::string_view cause) {
    return Error(named_at, fmt::format("cannot read {}: {}", path, cause));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) throw refuse(std::strerror(errno));
  const std::size_t most = most_bytes_of(path);
  std::string text;
  std::array<char, 16384> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
    text.append(block.data(), size);
    if (text.size() > most) {
      throw refuse(fmt::format("it is larger than the limit of {} MB", most >> 20));
    }
  }
  if (std::ferror(file.get()) != 0) throw refuse(std::strerror(errno));
  return add(path, std::move(text));
}

std::string_view Sources::text(Span span) const {
  if (span.file == no_file) return {};
  return std::string_view(files_[span.file].text).substr(span.begin, span.end - span.begin);
}

}  // namespace ensue
