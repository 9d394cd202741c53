#include "report/answer.hpp"

#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "base/render.hpp"
#include "base/text.hpp"
#include "report/json.hpp"

namespace ensue {
namespace {

using explain::Answer;

// The folders would be the same on every line.
std::string short_place(const Sources& sources, Span span) {
  if (span.file == no_file) return {};
  const std::string place = place_text(sources, span);
  const std::string& path = sources[span.file].path;
  return std::filesystem::path(path).filename().string() +
         place.substr(path.size(), place.rfind(':') - path.size());
}

class TreeWriter {
 public:
  TreeWriter(const Sources& sources, bool colour, std::size_t width)
      : sources_(sources), colour_(colour), width_(width) {}

  void write(const Answer& answer, const std::string& hook, const std::string& margin) {
    const AnswerLine line = line_of(sources_, answer);
    const Ink ink = answer.kind == Answer::Kind::miss ? Ink::warning : Ink::bold;
    const bool stands_out =
        answer.kind != Answer::Kind::formula && answer.kind != Answer::Kind::more;
    text += faint(hook) + inked(printable(line.subject), ink, colour_ && stands_out) +
            printable(line.reason);
    if (!line.place.empty()) text += "  " + faint('(' + printable(line.place) + ')');
    text += answer.is_cut ? " …\n" : "\n";
    has_cut |= answer.is_cut;
    for (const std::string& note : line.notes) {
      write_note(printable(note), margin + (line.branches.empty() ? "   " : "│  "));
    }
    for (const Answer* branch : line.branches) {
      const bool is_last = branch == line.branches.back();
      write(*branch, margin + (is_last ? "└─ " : "├─ "), margin + (is_last ? "   " : "│  "));
    }
  }

  std::string faint(const std::string& part) const {
    return inked(part, Ink::faint, colour_ && !part.empty());
  }

  std::string text;
  bool has_cut = false;

 private:
  // Left to the terminal, a long line would cut through the branches.
  void write_note(std::string_view rest, const std::string& margin) {
    constexpr std::size_t least_room = 40;
    const std::size_t room = std::max(width_, width_of(margin) + least_room) - width_of(margin) - 2;
    for (const char* indent = ""; !rest.empty(); indent = "  ") {
      const std::size_t end =
          rest.size() <= room ? rest.size() : std::min(rest.rfind(' ', room), rest.size());
      text += faint(margin) + indent + std::string(rest.substr(0, end)) + '\n';
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }

  const Sources& sources_;
  bool colour_;
  std::size_t width_;
};

void append_moment(std::string& out, std::string_view key, const std::optional<Time>& time) {
  if (time) out += fmt::format(R"(, "{}": {})", key, number_text(time->value()));
}

void append_node(std::string& out, const Sources& sources, const Answer& answer,
                 const std::string& margin) {
  static constexpr std::array kinds{"atom",       "formula", "property",  "more",  "rule",
                                    "definition", "input",   "initially", "fact",  "default",
                                    "kept",       "chain",   "miss",      "repeat"};
  out += fmt::format(R"({}{{"kind": "{}", "text": {})", margin,
                     kinds[static_cast<std::size_t>(answer.kind)], json_string(answer.text));
  if (!answer.name.empty()) out += ", \"name\": " + json_string(answer.name);
  if (answer.value) append_datum(out += ", \"value\": ", *answer.value);
  append_moment(out, "time", answer.time);
  if (answer.place.file != no_file) {
    out += ", \"place\": " + json_string(place_text(sources, answer.place));
  }
  for (const auto& binding : answer.bindings) {
    out += &binding == answer.bindings.data() ? ", \"bindings\": {" : ", ";
    append_datum(out += json_string(binding.first) + ": ", binding.second);
  }
  if (!answer.bindings.empty()) out += '}';
  if (const auto& timing = answer.timing) {
    append_moment(out, "delay", timing->delay);
    append_moment(out, "held_from", timing->held_from);
    append_moment(out, "held_to", timing->held_to);
    append_moment(out, "effect_from", timing->effect_from);
    append_moment(out, "effect_to", timing->effect_to);
  }
  for (const std::string& note : answer.notes) {
    out += (&note == answer.notes.data() ? ", \"notes\": [" : ", ") + json_string(note);
  }
  if (!answer.notes.empty()) out += ']';
  if (answer.is_cut) out += ", \"cut\": true";
  out += ", \"because\": [";
  for (const Answer& cause : answer.because) {
    out += &cause == &answer.because.front() ? "\n" : ",\n";
    append_node(out, sources, cause, margin + ' ');
  }
  out += "]}";
}

}  // namespace

void append_datum(std::string& out, const explain::Datum& datum) {
  static const Terms no_terms;
  if (datum.value.is(Kind::term)) {
    out += json_string(datum.text);
  } else {
    append_json(out, datum.value, no_terms);
  }
}

AnswerLine line_of(const Sources& sources, const Answer& answer) {
  AnswerLine line{answer.text, "", short_place(sources, answer.place), answer.notes};
  for (const Answer& cause : answer.because) {
    if (&cause != &answer.because.front() || !cause.is_reason()) {
      line.branches.push_back(&cause);
      continue;
    }
    AnswerLine first = line_of(sources, cause);
    line = {answer.text, ": " + cause.text, std::move(first.place), std::move(first.notes),
            std::move(first.branches)};
  }
  return line;
}

std::string answer_text(const Sources& sources, const Answer& answer, bool colour,
                        std::size_t width) {
  TreeWriter writer(sources, colour, width);
  writer.write(answer, "", "");
  if (!writer.has_cut) return writer.text;
  return writer.text + '\n' +
         writer.faint("… marks where there is more: raise `--depth`, or ask about that atom.") +
         '\n';
}

std::string answer_json(const Sources& sources, const Answer& answer) {
  std::string text;
  append_node(text, sources, answer, "");
  return text + '\n';
}

}  // namespace ensue
