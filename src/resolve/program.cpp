#include "resolve/program.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <queue>

#include "syntax/parser.hpp"

namespace ensue::resolve {
namespace {

FileId read_included(Sources& sources, const Node& name) {
  const std::filesystem::path includer = sources[name.span.file].path;
  return sources.read((includer.parent_path() / name.text).string(), name.span);
}

}  // namespace

std::vector<const Statement*> Program::all(Tag tag) const {
  std::vector<const Statement*> found;
  for (const Statement& statement : statements) {
    if (statement.node.is(tag)) found.push_back(&statement);
  }
  return found;
}

Program read_program(Sources& sources, const std::string& path) {
  Program program;
  // Breadth first, so that each file is met at its least depth.
  std::queue<std::pair<FileId, std::size_t>> waiting;
  waiting.emplace(sources.read(path), 0);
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
