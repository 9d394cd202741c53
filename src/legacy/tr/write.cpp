#include <fmt/format.h>

#include <algorithm>

#include "legacy/prolog/text.hpp"
#include "legacy/tr/trace_file.hpp"

namespace ensue::legacy {
namespace {

constexpr std::size_t piece_size = std::size_t{1} << 16;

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
    for (const History::Atom& atom : in_order_of_appearance(trace)) {
      out_.append("atom_trace(").append(name);
      add_atom(trace.terms(), atom.term);
      add_ranges(trace, atom);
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

  static std::vector<History::Atom> in_order_of_appearance(const History& trace) {
    std::vector<History::Atom> atoms = trace.atoms();
    std::ranges::stable_sort(atoms, [&](const History::Atom& a, const History::Atom& b) {
      return a.first != b.first ? a.first < b.first : trace.terms().compare(a.term, b.term) < 0;
    });
    return atoms;
  }

  void add_atom(const Terms& terms, Value atom) {
    text_.clear();
    write_term(text_, terms, terms.functor(atom), terms.arguments(atom));
    const bool is_name = terms.arguments(atom).empty();
    write_name(out_, is_name ? terms.spelling(terms.functor(atom)) : text_);
    const bool needs_brackets = terms.spelling(terms.functor(atom)) == "|";
    out_.append(needs_brackets ? ", (" : ", ")
        .append(text_)
        .append(needs_brackets ? "), [" : ", [");
  }

  void add_ranges(const History& trace, const History::Atom& atom) {
    using namespace std::string_view_literals;
    trace.for_each_stretch(atom, [&](const History::Range& range) {
      out_ += range.to == trace.clock.end ? "range("sv : ", range("sv;
      add_time(trace.clock, range.from);
      out_ += ", "sv;
      add_time(trace.clock, range.to);
      out_ += range.truth.is_true()    ? ", true)"sv
              : range.truth.is_false() ? ", false)"sv
                                       : ", unknown)"sv;
    });
    out_ += "]).\n"sv;
  }

  void add_time(const Clock& clock, Tick tick) {
    const bool is_whole = tick % clock.ticks_per_unit == 0;
    write_number(out_, is_whole ? Value::integer(tick / clock.ticks_per_unit)
                                : Time(tick, clock.ticks_per_unit).value());
  }

  const std::function<void(std::string_view)>& write_;
  std::string out_;
  std::string text_;
};

}  // namespace

void write_tr(const TraceFile& file, const std::function<void(std::string_view)>& write) {
  Writer(write).add(file);
}

}  // namespace ensue::legacy
