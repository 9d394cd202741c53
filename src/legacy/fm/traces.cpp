#include "legacy/fm/traces.hpp"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>

#include "legacy/tr/trace_file.hpp"
#include "stored/recording.hpp"
#include "table/term_text.hpp"

namespace ensue::legacy {
namespace {

class MentionedColumns : public ColumnChooser {
 public:
  MentionedColumns(const FmFile& file, Terms& terms, std::vector<std::string>& unread)
      : file_(file), terms_(terms), unread_(unread), place_(terms.name(value_place)) {}

  std::vector<std::string> names() const override {
    std::vector<std::string> all;
    all.reserve(file_.signatures.size());
    for (const auto& signature : file_.signatures) all.push_back(signature.first);
    return all;
  }

  std::vector<std::optional<Reading>> choose(std::span<const ColumnHeading> headings,
                                             Span /*header*/) override {
    std::vector<std::optional<Reading>> readings;
    for (const ColumnHeading& heading : headings) {
      Reading reading;
      for (const Value form : heading.forms) {
        if (may_be_meant(form)) reading.forms.push_back(form);
      }
      if (reading.forms.empty()) unread_.push_back(terms_.spelling(terms_.functor(heading.atom)));
      readings.push_back(reading.forms.empty() ? std::nullopt : std::optional(reading));
    }
    return readings;
  }

 private:
  bool has_place(Value term) const { return has_value_place(term, terms_); }

  // The file must mention the atom's functor, and each one on the way to its value.
  bool may_be_meant(Value form) const {
    if (form == place_) return true;
    if (!form.is(Kind::term)) return false;
    const Values parts = terms_.arguments(form);
    if (terms_.spelling(terms_.functor(form)) == "|" && parts.size() == 2) {
      return !has_place(parts[0]) && may_be_meant(parts[1]);
    }
    return file_.signatures.contains({terms_.spelling(terms_.functor(form)), parts.size()}) &&
           std::ranges::all_of(parts, [&](Value x) { return !has_place(x) || may_be_meant(x); });
  }

  const FmFile& file_;
  Terms& terms_;
  std::vector<std::string>& unread_;
  Value place_;
};

}  // namespace

LoadedTraces::LoadedTraces(Sources& sources, const std::vector<TraceSource>& files,
                           const FmFile& file, Model& model) {
  Terms& terms = model.terms;
  MentionedColumns columns(file, terms, unread_names);
  absl::flat_hash_set<Value, ValueHash> taken;
  for (const TraceSource& source : files) {
    std::vector<History> found;
    if (const TraceFormat format = trace_format(source.path); format == TraceFormat::tr) {
      found = read_tr(sources, source.path, terms).traces;
      is_canonical = false;
    } else {
      const auto read = format == TraceFormat::csv ? read_csv : read_json;
      for (const Recording& recording : read(sources, source.path, {}, model, columns)) {
        found.push_back(history_of(recording, terms));
      }
    }
    if (!source.name.empty() && found.size() > 1) {
      throw Error({},
                  fmt::format("{} holds {} traces, so it cannot be named `{}`", source.path,
                              found.size(), source.name),
                  "leave the name out: the traces have their own");
    }
    for (History& history : found) {
      const Value name = !source.name.empty() ? term_from_text(source.name, terms)
                         : history.name       ? value_of(*history.name, terms)
                                              : Value();
      if (name.is_definite() && !taken.insert(name).second) {
        throw Error({}, fmt::format("{}: there is a trace named `{}` already", source.path,
                                    terms.text(name)));
      }
      model.runs.push_back({name});
      histories.push_back(std::move(history));
    }
  }
  std::size_t number = 0;
  for (NamedRun& run : model.runs) {
    while (!run.name.is_definite()) {
      const Value name = terms.name(fmt::format("trace{}", ++number));
      if (!taken.contains(name)) run.name = name;
    }
  }
}

}  // namespace ensue::legacy
