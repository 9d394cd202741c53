#include "engine/native/lower/traits.hpp"

namespace ensue::native {

const Traits::Entry& Traits::operator[](ExprId id) {
  std::optional<Entry>& known = entries_[id];
  if (known) return *known;
  const Expr& node = plan_.model[id];
  Entry entry{.changes = variation_.has(node) || node.op == Op::time || node.op == Op::always ||
                         is_draw(node.op) || (reads_state(node.op) && !plan_.constant[node.ref]),
              .is_costly = is_draw(node.op) || binds_locals(node.op) || node.op == Op::call};
  if (node.op == Op::variable) entry.free.add(node.ref);
  for (const ExprId operand : node.operands) {
    const Entry& part = (*this)[operand];
    entry.free.add(part.free);
    entry.changes = entry.changes || part.changes;
    entry.is_costly = entry.is_costly || part.is_costly;
  }
  if (!node.locals.empty()) entry.free = entry.free.without(VariableSet(node.locals));
  return known.emplace(std::move(entry));
}

VariableSet Traits::free_in(std::span<const ExprId> expressions) {
  VariableSet all;
  for (const ExprId id : expressions) all.add((*this)[id].free);
  return all;
}

bool Traits::is_fixed(ExprId id, const Level& level) {
  const Entry& entry = (*this)[id];
  return !entry.changes && std::ranges::all_of(entry.free, [&](VariableId variable) {
    return level.column_of(variable) != nullptr;
  });
}

}  // namespace ensue::native
