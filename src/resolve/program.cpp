#include "resolve/program.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <queue>

#include "syntax/parser.hpp"

namespace ensue::resolve {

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
        const Node& name = statement[0];
        const FileId included =
            sources.read(path_named_at(sources, name.span, name.text), name.span);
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
