// Errors and warnings as data. Every stage gathers them; only `render` turns them into text.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include "base/source.hpp"

namespace ensue {

/// A second place that helps to understand a diagnostic.
struct Note {
  Span span;
  std::string message;

  auto operator<=>(const Note&) const = default;
};

enum class Severity : std::uint8_t { error, warning };

struct Diagnostic {
  Span span;
  std::string message;
  /// What to do about it, such as "did you mean `feeling`?".
  std::string suggestion = {};
  std::vector<Note> notes = {};
  Severity severity = Severity::error;

  auto operator<=>(const Diagnostic&) const = default;
};

using Diagnostics = std::vector<Diagnostic>;

/// Bad input, or an error in a model. It holds at least one error, and perhaps warnings.
class Error : public std::exception {
 public:
  explicit Error(Diagnostics diagnostics) : diagnostics_(std::move(diagnostics)) {}
  explicit Error(Diagnostic diagnostic) : diagnostics_{std::move(diagnostic)} {}
  Error(Span span, std::string message, std::string suggestion = {})
      : Error(Diagnostic{span, std::move(message), std::move(suggestion)}) {}

  const Diagnostics& diagnostics() const { return diagnostics_; }
  const char* what() const noexcept override { return diagnostics_.front().message.c_str(); }

 private:
  Diagnostics diagnostics_;
};

/// Throws them all as one Error, if any of them is an error.
void throw_if_errors(const Diagnostics& diagnostics);

}  // namespace ensue
