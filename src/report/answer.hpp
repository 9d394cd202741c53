// The answer to a "why", for people and for scripts. docs/why.md shows both forms.
#pragma once

#include <string>

#include "explain/answer.hpp"

namespace ensue {

/// A node as people see it, where an atom shares its line with its first reason.
struct AnswerLine {
  std::string subject;
  std::string reason;  ///< With the mark that joins it on.
  std::string place;
  std::vector<std::string> notes;
  std::vector<const explain::Answer*> branches;
};

AnswerLine line_of(const Sources& sources, const explain::Answer& answer);

std::string answer_text(const Sources& sources, const explain::Answer& answer, bool colour,
                        std::size_t width);
std::string answer_json(const Sources& sources, const explain::Answer& answer);

void append_datum(std::string& out, const explain::Datum& datum);

}  // namespace ensue
