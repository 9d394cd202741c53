#include "explain/wording.hpp"

#include <fmt/core.h>

#include "base/output.hpp"
#include "base/text.hpp"
#include "model/functions.hpp"

namespace ensue::explain {
namespace {

constexpr std::size_t widest_statement = 400;
constexpr std::size_t widest_formula = 300;

// Follows quotes through a text, a character at a time.
class Quotes {
 public:
  explicit Quotes(std::string_view marks) : marks_(marks) {}

  bool is_outside(char letter) {
    const bool was_outside = open_ == 0;
    if (letter == open_) {
      open_ = 0;
    } else if (was_outside && marks_.find(letter) != std::string_view::npos) {
      open_ = letter;
    }
    return was_outside && open_ == 0;
  }

 private:
  std::string_view marks_;
  char open_ = 0;
};

/// From the loosest to the tightest.
enum class Grip : std::uint8_t {
  any,
  either,
  both,
  negation,
  comparison,
  sum,
  product,
  sign,
  power
};

Grip tighter(Grip grip) { return static_cast<Grip>(static_cast<int>(grip) + 1); }

struct Notation {
  std::string_view symbol;
  std::optional<Grip> grip = {};  ///< A function has none.
};

Notation notation_of(const Expr& node) {
  switch (node.op) {
    case Op::negate: return {"-", Grip::sign};
    case Op::add: return {" + ", Grip::sum};
    case Op::subtract: return {" - ", Grip::sum};
    case Op::multiply: return {" * ", Grip::product};
    case Op::divide:
    case Op::exact_divide: return {" / ", Grip::product};
    case Op::quotient: return {" // ", Grip::product};
    case Op::modulo: return {" mod ", Grip::product};
    case Op::power:
    case Op::exact_power: return {" ^ ", Grip::power};
    case Op::less: return {" < ", Grip::comparison};
    case Op::less_equal: return {" <= ", Grip::comparison};
    case Op::greater: return {" > ", Grip::comparison};
    case Op::greater_equal: return {" >= ", Grip::comparison};
    case Op::equal:
    case Op::identical: return {" = ", Grip::comparison};
    case Op::not_equal: return {" != ", Grip::comparison};
    case Op::negation: return {"not ", Grip::negation};
    case Op::conjunction: return {" & ", Grip::both};
    case Op::disjunction: return {" | ", Grip::either};
    case Op::absolute: return {"abs"};
    case Op::sign: return {"sign"};
    case Op::minimum: return {"min"};
    case Op::maximum: return {"max"};
    case Op::floor: return {"floor"};
    case Op::ceiling: return {"ceiling"};
    case Op::round: return {"round"};
    case Op::truncate: return {"truncate"};
    case Op::call: return {real_functions()[node.ref].name};
    default: return {};
  }
}

class FormulaWriter {
 public:
  FormulaWriter(World& world, const Sources& sources, Filling filling)
      : world_(world), model_(world.model()), sources_(sources), filling_(filling) {}

  void write(ExprId wrapped, Grip grip) {
    // Shared nodes can make a small formula endless to write out.
    if (text.size() > 4 * widest_formula) return;
    const ExprId id = bare(model_, wrapped);
    const Expr& node = model_[id];
    if (node.op == Op::conditional) {
      const Value condition = world_.evaluate(node.operands[0]);
      if (condition.is_definite()) return write(node.operands[condition.is_true() ? 1 : 2], grip);
    }
    const Notation notation = notation_of(node);
    if (notation.grip) return write_operator(node, notation, grip);
    if (!notation.symbol.empty()) return write_function(node, notation.symbol);
    if (node.op == Op::compound) return write_call(model_.terms.spelling(node.ref), node.operands);
    if (node.op == Op::in_sort || node.op == Op::in_range) return write_membership(node, grip);
    const bool is_filled = filling_ == Filling::values || node.op == Op::constant ||
                           (filling_ == Filling::variables && node.op == Op::variable);
    const Value value = !is_filled                ? Value()
                        : node.op == Op::variable ? world_[node.ref]
                                                  : world_.evaluate(id);
    if (!value.is_definite()) return write_name(node, grip);
    const bool needs_brackets = value.is_number() && value.as_real() < 0 && grip > Grip::sum;
    bracketed(needs_brackets, [&] {
      text += is_exact ? model_.terms.text(canonical(value)) : value_text(model_.terms, value);
    });
  }

  std::string text;
  bool is_exact = false;

 private:
  void bracketed(bool needs_brackets, absl::FunctionRef<void()> write_inside) {
    if (needs_brackets) text += '(';
    write_inside();
    if (needs_brackets) text += ')';
  }

  void write_operator(const Expr& node, const Notation& notation, Grip grip) {
    const Grip own = *notation.grip;
    const bool is_prefix = own == Grip::sign || own == Grip::negation;
    if (!is_prefix && node.operands.size() == 1) return write(node.operands[0], grip);
    bracketed(own < grip, [&] {
      for (std::size_t i = 0; i < node.operands.size() && text.size() <= 4 * widest_formula; ++i) {
        if (i > 0 || is_prefix) text += notation.symbol;
        const bool groups_here = own == Grip::power ? i > 0 : i == 0 && own != Grip::sign;
        write(node.operands[i], groups_here || own <= Grip::both ? own : tighter(own));
      }
    });
  }

  // `clip` and a `min` of many arrive as pairs within pairs, which share their place.
  void write_function(const Expr& node, std::string_view name) {
    std::vector<ExprId> arguments = node.operands;
    while (node.op == Op::minimum || node.op == Op::maximum) {
      const Expr& inner = model_[bare(model_, arguments.front())];
      if (inner.span != node.span || (inner.op != Op::maximum && inner.op != node.op)) break;
      if (inner.op != node.op) name = "clip";
      arguments.front() = inner.operands[1];
      arguments.insert(arguments.begin(), inner.operands[0]);
    }
    write_call(name, arguments);
  }

  void write_call(std::string_view name, std::span<const ExprId> arguments) {
    text += name;
    bracketed(!arguments.empty(), [&] {
      for (const ExprId& argument : arguments) {
        if (&argument != arguments.data()) text += ", ";
        write(argument, Grip::any);
      }
    });
  }

  void write_membership(const Expr& node, Grip grip) {
    bracketed(grip > Grip::comparison, [&] {
      write(node.operands[0], Grip::sum);
      text += " in ";
      if (node.op == Op::in_sort) {
        text += model_.sorts[node.ref].name;
        return;
      }
      write(node.operands[1], Grip::sum);
      text += "..";
      write(node.operands[2], Grip::sum);
    });
  }

  void write_name(const Expr& node, Grip grip) {
    if (reads_state(node.op) && node.op != Op::previous) {
      return write_call(model_.name_of(node.ref), node.operands);
    }
    if (node.op == Op::variable) {
      text += model_.variables[node.ref].name;
    } else if (is_draw(node.op)) {
      text += "draw";
    } else if (node.op == Op::parameter) {
      text += model_.parameters[node.ref].name;
    } else {
      const std::string written = quotation(sources_, node.span);
      const bool reaches_right = written.starts_with("exists ") || written.starts_with("forall ") ||
                                 node.op == Op::conditional;
      bracketed(reaches_right && grip != Grip::any, [&] { text += written; });
    }
  }

  World& world_;
  const Model& model_;
  const Sources& sources_;
  Filling filling_;
};

}  // namespace

std::string quotation(const Sources& sources, Span span, std::size_t width) {
  if (span.file == no_file) return "this";
  const std::string ending = ending_of(sources[span.file].path);
  const bool is_prolog = ending == ".lt" || ending == ".fm";
  Quotes quotes(is_prolog ? "'\"" : "`\"");
  std::string text;
  bool is_comment = false;
  for (const char letter : sources.text(span)) {
    is_comment = is_comment ? letter != '\n'
                            : quotes.is_outside(letter) && letter == (is_prolog ? '%' : '#');
    const bool is_space =
        is_comment || letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r';
    if (!is_space || !(text.empty() || text.ends_with(' '))) text += is_space ? ' ' : letter;
  }
  if (text.ends_with(' ')) text.pop_back();
  return shortened(printable(text), width);
}

std::string statement_of(const Sources& sources, const Clause& clause) {
  const std::string_view whole = sources.text(clause.span);
  const char last_of_head = whole.starts_with("rule")     ? ':'
                            : whole.starts_with("define") ? '='
                                                          : '\0';
  Quotes quotes("`\"");
  Span rest = clause.span;
  const auto ends_head = [&](char letter) {
    return quotes.is_outside(letter) && letter == last_of_head;
  };
  const std::size_t head = std::ranges::find_if(whole, ends_head) - whole.begin();
  // A definition keeps its `=`. A rule without a name may have no head, and a `:` further on.
  if (last_of_head == '=') rest.begin += head;
  if (last_of_head == ':' && head < whole.size()) rest.begin += head + 1;
  return quotation(sources, rest, widest_statement);
}

std::string value_text(const Terms& terms, Value value) {
  value = canonical(value);
  if (!value.is(Kind::real)) return terms.text(value);
  std::string rounded = fmt::format("{:.6g}", value.as_real());
  if (rounded.find_first_of(".e") != std::string::npos) return rounded;
  const int whole_digits = static_cast<int>(rounded.size()) - (value.as_real() < 0 ? 1 : 0);
  return fmt::format("{:.{}f}", value.as_real(), std::max(6 - whole_digits, 1));
}

std::string atom_text(const Model& model, StateId state, Values arguments) {
  const Symbol name = model.states[state].name;
  if (std::ranges::all_of(arguments, &Value::is_definite)) return model.terms.text(name, arguments);
  std::string text = model.terms.text(name, {});
  for (const Value& argument : arguments) {
    text += &argument == arguments.data() ? '(' : ',';
    text += argument.is_definite() ? model.terms.text(argument) : "_";
  }
  return text + ')';
}

std::string holding_text(const Terms& terms, Type type, Value value) {
  if (value.is(Kind::truth)) return value.is_true() ? "is true" : "is false";
  if (value.is_definite()) return "= " + value_text(terms, value);
  if (value.is(Kind::fault)) return "cannot be computed";
  return type == Type::truth ? "is unknown" : "has no value";
}

std::string formula_text(World& world, const Sources& sources, ExprId id, Filling filling) {
  FormulaWriter writer(world, sources, filling);
  const Model& model = world.model();
  const Expr& node = model[bare(model, id)];
  if (filling == Filling::values && notation_of(node).grip == Grip::comparison) {
    // Rounded, "0.3 < 0.3" could be true.
    const Value left = world.evaluate(node.operands[0]);
    const Value right = world.evaluate(node.operands[1]);
    writer.is_exact = canonical(left) != canonical(right) &&
                      value_text(model.terms, left) == value_text(model.terms, right);
  }
  writer.write(id, Grip::any);
  return cut_short(writer.text, widest_formula);
}

ExprId bare(const Model& model, ExprId id) {
  while (model[id].op >= Op::to_real && model[id].op <= Op::probability) id = model[id].operands[0];
  return id;
}

bool is_before(const Terms& terms, Values a, Values b) {
  return std::ranges::lexicographical_compare(
      a, b, [&](Value x, Value y) { return terms.compare(x, y) < 0; });
}

}  // namespace ensue::explain
