#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "legacy/prolog/text.hpp"
#include "legacy/tr/trace_file.hpp"

namespace ensue::legacy {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t piece_size = std::size_t{1} << 16;
constexpr std::size_t longest_number = 32;

class Writer {
 public:
  explicit Writer(const std::function<void(std::string_view)>& write) : write_(write) {}

  void add(const TraceFile& file) {
    out_ += "content(type(savedtrace(";
    write_name(out_, file.source);
    out_ += "))).\ncontent(generator(ensue)).\n";
    if (file.family)
      out_ += fmt::format("model({}, {}).\n", argument_text(*file.family), file.traces.size());
    for (Term hint : file.hints) {
      hint.name = hint.is("display") ? "d" : "dnr";
      out_ += text_of(hint) + ".\n";
    }
    for (const History& trace : file.traces) add(trace);
    write_(out_);
  }

 private:
  void add(const History& trace) {
    const std::string name = trace.name ? argument_text(*trace.name) + ", " : "";
    if (trace.name) out_ += fmt::format("trace({}).\n", argument_text(*trace.name));
    const std::string opening = "atom_trace(" + name;
    for (const History::Atom* atom : in_order_of_appearance(trace)) {
      out_ += opening;
      add_atom(trace.terms(), atom->term);
      add_ranges(trace, *atom);
      if (out_.size() < piece_size) continue;
      write_(out_);
      out_.clear();
    }
    for (const Term& pattern : trace.closed()) {
      out_ += fmt::format("cwa({}{}).\n", name, argument_text(pattern));
    }
    const Clock& clock = trace.clock;
    out_ += fmt::format("times({0}{1}, {2}, {2}).\n", name, clock.text(clock.start),
                        clock.text(clock.end));
  }

  static std::vector<const History::Atom*> in_order_of_appearance(const History& trace) {
    std::vector<const History::Atom*> atoms;
    atoms.reserve(trace.atoms().size());
    for (const History::Atom& atom : trace.atoms()) atoms.push_back(&atom);
    std::ranges::stable_sort(atoms, [&](const History::Atom* a, const History::Atom* b) {
      return a->first != b->first ? a->first < b->first
                                  : trace.terms().compare(a->term, b->term) < 0;
    });
    return atoms;
  }

  void add_atom(const Terms& terms, Value atom) {
    const Symbol functor = terms.functor(atom);
    text_.clear();
    write_term(text_, terms, functor, terms.arguments(atom));
    if (terms.arguments(atom).empty()) {
      write_name(out_, terms.spelling(functor));
    } else if (text_.find('\'') != std::string::npos) {
      write_name(out_, text_);
    } else {
      // Without a quoted name in it, there is nothing to escape.
      ((out_ += '\'') += text_) += '\'';
    }
    const bool needs_brackets = terms.spelling(functor) == "|"sv;
    ((out_ += needs_brackets ? ", ("sv : ", "sv) += text_) += needs_brackets ? "), ["sv : ", ["sv;
  }

  void add_ranges(const History& trace, const History::Atom& atom) {
    trace.for_each_stretch(atom, [&](const History::Range& range) {
      char* next = range_.data();
      const auto put = [&](std::string_view text) { next += text.copy(next, text.size()); };
      if (range.to != trace.clock.end) put(", ");
      put("range(");
      next = put_time(next, trace.clock, range.from);
      put(", ");
      next = put_time(next, trace.clock, range.to);
      if (range.truth.is_true()) put(", true)");
      if (range.truth.is_false()) put(", false)");
      if (!range.truth.is_definite()) put(", unknown)");
      out_.append(range_.data(), next - range_.data());
    });
    out_ += "]).\n"sv;
  }

  char* put_time(char* next, const Clock& clock, Tick tick) {
    if (tick % clock.ticks_per_unit == 0) {
      return std::to_chars(next, next + longest_number, tick / clock.ticks_per_unit).ptr;
    }
    text_.clear();
    write_number(text_, Time(tick, clock.ticks_per_unit).value());
    return next + text_.copy(next, longest_number);
  }

  const std::function<void(std::string_view)>& write_;
  std::string out_;
  std::string text_;
  std::array<char, 3 * longest_number> range_{};
};

}  // namespace

void write_tr(const TraceFile& file, const std::function<void(std::string_view)>& write) {
  Writer(write).add(file);
}

}  // namespace ensue::legacy
