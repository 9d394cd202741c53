#include "resolve/borrowing.hpp"

#include <unordered_set>

#include "resolve/typing.hpp"

namespace ensue::resolve {
namespace {

using Words = std::unordered_set<std::string_view>;

void collect_names(const Node& node, Words& words) {
  if (node.is_named()) words.insert(node.text);
  for (const Node& child : node.children) collect_names(child, words);
}

void collect_names(const Program& program, std::initializer_list<Tag> tags, Words& words) {
  for (const Tag tag : tags) {
    for (const Statement* statement : program.all(tag)) collect_names(statement->node, words);
  }
}

class Loan {
 public:
  Loan(Context& context, Outline& lender)
      : context_(context), model_(context.model), lender_(lender.context), theirs_(lender.model) {}

  // What nothing mentions is known only by name, as a guess for a misspelt one.
  void take(const Words& mentioned) {
    for (const Declaration& lent : lender_.declarations) {
      Declaration* own = context_.find(lent.name);
      const Tag tag = lent.is_state() ? Tag::state : lent.tag;
      const bool is_new = own == nullptr;
      if (is_new) own = &context_.declare_borrowed(tag, lent);
      if (!own->is_borrowed || own->tag != tag || !mentioned.contains(lent.name)) continue;
      own->progress = Declaration::Progress::done;
      if (tag == Tag::state) take_state(*own, theirs_.states[lent.id]);
      if (tag == Tag::sort) own->id = is_new ? sort(lent.id) : unite(own->id, lent.id);
      if (tag == Tag::parameter) take_parameter(*own, theirs_.parameters[lent.id].value);
    }
    context_.has_open_terms |= lender_.has_open_terms;
    context_.borrow_elements(lender_);
    for (const SortId loaded : lender_.loaded_sorts()) {
      context_.declare_loaded_elements(sort(loaded));
    }
  }

 private:
  void take_state(Declaration& own, const State& lent) {
    if (own.id == none) {
      State state = lent;
      state.name = model_.terms.symbol(own.name);
      state.role = State::Role::declared;
      state.is_borrowed = true;
      for (SortId& argument : state.arguments) argument = sort(argument);
      state.values = sort(lent.values);
      state.fallback = value(lent.fallback);
      own.id = static_cast<StateId>(model_.states.size());
      model_.states.push_back(std::move(state));
      context_.untyped.resize(model_.states.size());
      return;
    }
    State& state = model_.states[own.id];
    if (!is_alike(state, lent)) return;
    for (std::size_t i = 0; i < lent.arguments.size(); ++i) {
      state.arguments[i] = unite(state.arguments[i], lent.arguments[i]);
    }
    state.values = unite(state.values, lent.values);
    state.type = wider(state.type, lent.type);
  }

  // The value only gives the type, which is real if it is so in any run.
  void take_parameter(Declaration& own, Value lent) {
    std::vector<Value>& values = context_.borrowed_values;
    if (own.id == none) {
      own.id = static_cast<std::uint32_t>(values.size());
      values.push_back(value(lent));
    }
    if (lent.is(Kind::real)) values[own.id] = lent;
  }

  Value value(Value lent) { return translated(lent, theirs_.terms, model_.terms); }
  SortId unite(SortId own, SortId lent) { return context_.sorts.unite(own, sort(lent)); }

  SortId sort(SortId lent) {
    if (lent <= Sorts::anything) return lent;
    if (const auto known = sorts_.find(lent); known != sorts_.end()) return known->second;
    const SortId made = copy(theirs_.sorts[lent]);
    return sorts_[lent] = made;
  }

  SortId copy(const Sort& lent) {
    Sorts& sorts = model_.sorts;
    std::vector<SortId> parts = lent.shape == Sort::Shape::form ? lent.form.arguments : lent.parts;
    for (SortId& part : parts) part = sort(part);
    std::vector<Value> elements = lent.elements;
    for (Value& element : elements) element = value(element);
    switch (lent.shape) {
      case Sort::Shape::range:
        if (lent.size == 0) return sorts.range(lent.name, 1, 0);
        return sorts.range(lent.name, lent.first, lent[lent.size - 1].as_integer());
      case Sort::Shape::list: return sorts.list(lent.name, elements);
      case Sort::Shape::form: {
        const Symbol functor = model_.terms.symbol(theirs_.terms.spelling(lent.form.functor));
        return sorts.compounds(lent.name, {functor, parts}, model_.terms);
      }
      case Sort::Shape::either: return sorts.either(lent.name, parts);
      case Sort::Shape::both: return sorts.both(parts[0], parts[1], model_.terms);
      case Sort::Shape::integers: return Sorts::integers;
      case Sort::Shape::numbers: return Sorts::numbers;
      default: return Sorts::anything;
    }
  }

  Context& context_;
  Model& model_;
  const Context& lender_;
  const Model& theirs_;
  std::unordered_map<SortId, SortId> sorts_;
};

}  // namespace

bool is_alike(const State& a, const State& b) {
  return a.arguments.size() == b.arguments.size() &&
         (a.type == Type::truth) == (b.type == Type::truth);
}

Value translated(Value value, const Terms& from, Terms& to) {
  if (!value.is(Kind::term)) return value;
  std::vector<Value> arguments;
  for (const Value part : from.arguments(value)) arguments.push_back(translated(part, from, to));
  return to.make(to.symbol(from.spelling(from.functor(value))), arguments);
}

void borrow(Context& context, const std::vector<Outline*>& lenders) {
  if (lenders.empty()) return;
  Words mentioned;
  collect_names(context.program, {Tag::property, Tag::refuted, Tag::measure, Tag::function},
                mentioned);
  for (const Outline* lender : lenders) collect_names(lender->program, {Tag::function}, mentioned);
  for (Outline* lender : lenders) Loan(context, *lender).take(mentioned);
}

}  // namespace ensue::resolve
