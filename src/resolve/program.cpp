#include "resolve/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <functional>
#include <queue>

#include "base/installation.hpp"
#include "base/spelling.hpp"
#include "syntax/parser.hpp"

namespace ensue::resolve {
namespace {

namespace fs = std::filesystem;

// The names of the models that lie in a folder.
void add_models_in(const fs::path& folder, const fs::path& prefix,
                   std::vector<std::string>& names) {
  std::error_code failure;
  for (fs::directory_iterator entry(folder / prefix, failure), end; entry != end;
       entry.increment(failure)) {
    if (entry->path().extension() == ".ens") names.push_back(prefix / entry->path().filename());
  }
}

// Beside the file that names it, or else among the models that come with Ensue.
FileId read_included(Sources& sources, const Node& name) {
  const std::string own = path_named_at(sources, name.span, name.text);
  if (sources.exists(own)) return sources.read(own, name.span);
  const fs::path models = shipped_models();
  std::vector<fs::path> folders{models / "lib", models, models.parent_path()};
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    const fs::path shipped = folder / name.text;
    if (fs::is_regular_file(shipped, ignored)) return sources.read(shipped, name.span);
  }
  folders.push_back(fs::path(sources[name.span.file].path).parent_path() / ".");
  std::vector<std::string> known;
  for (const fs::path& folder : folders) {
    add_models_in(folder, fs::path(name.text).parent_path(), known);
  }
  throw Error(name.span, fmt::format("cannot read {}: {}", own, std::strerror(ENOENT)),
              suggest(name.text, known));
}

}  // namespace

std::string path_named_at(const Sources& sources, Span place, const std::string& path) {
  if (place.file == no_file) return path;
  return (std::filesystem::path(sources[place.file].path).parent_path() / path).string();
}

std::vector<const Statement*> Program::all(Tag tag) const {
  std::vector<const Statement*> found;
  for (const Statement& statement : statements) {
    if (statement.node.is(tag)) found.push_back(&statement);
  }
  return found;
}

Program read_program(Sources& sources, const std::string& path) {
  Program program{sources.read(path)};
  // Breadth first, so that each file is met at its least depth.
  std::queue<std::pair<FileId, std::size_t>> waiting;
  waiting.emplace(program.file, 0);
  std::unordered_set<FileId> met{waiting.front().first};
  for (; !waiting.empty(); waiting.pop()) {
    const auto [file, depth] = waiting.front();
    syntax::File parsed = syntax::parse_file(sources, file);
    std::ranges::move(parsed.errors, std::back_inserter(program.errors));
    program.unread_words.insert(parsed.unread_words.begin(), parsed.unread_words.end());
    for (Node& statement : parsed.statements) {
      if (!statement.is(Tag::include)) {
        program.statements.push_back({std::move(statement), depth});
        continue;
      }
      try {
        const FileId included = read_included(sources, statement[0]);
        if (met.insert(included).second) waiting.emplace(included, depth + 1);
      } catch (const Error& error) {
        program.errors.push_back(error.diagnostics().front());
        program.lacks_a_file = true;
      }
    }
  }
  if (program.unread_words.contains("include")) program.lacks_a_file = true;
  std::ranges::stable_sort(program.statements, std::greater(), &Statement::depth);
  return program;
}

}  // namespace ensue::resolve
